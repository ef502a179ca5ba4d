"""From what ports report to the links to clean or replace, the worst first."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from railwright.caller import argument
from railwright.cancellation import checkpoint
from railwright.formats.link_health import read_link_health
from railwright.formats.link_health.record import Quantity, Survey
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding, Evidence, gravity
from railwright.operations.diagnosing.link_health.cost import cost_in_words, costs_of
from railwright.operations.diagnosing.link_health.errors import effective_ber, error_faults, fec_bins, raw_ber_history
from railwright.operations.diagnosing.link_health.firmware import firmware_findings
from railwright.operations.diagnosing.link_health.light import DARK_DBM, is_dark, light_faults, lit_lanes
from railwright.operations.diagnosing.link_health.placing import confirming_command, place_ports
from railwright.operations.diagnosing.link_health.ports import ACTIONS, Fault, Port
from railwright.operations.diagnosing.link_health.result import Cost, HealthDiagnosis, PortHealth
from railwright.operations.diagnosing.link_health.states import flaps_of, state_faults
from railwright.results.records import Severity
from railwright.wording import counted, listed

RULES = (
    *("weak-laser", "no-light", "low-light", "fading-light", "module-alarm", "link-down", "slow-link", "link-flaps"),
    *("link-errors", "high-ber", "fec-margin", "drops", "rdma-retransmits"),
)
"""Causes come before their effects. The first that a link has names its finding."""
MOST_FINDINGS = 20
MOST_NOTES = 3
"""Of those that are only info."""
_LATENT = ("weak-laser", "low-light", "fading-light", "module-alarm", "high-ber", "fec-margin")
_EFFECTS = ("drops", "rdma-retransmits")
_ERRORS: tuple[Quantity, ...] = ("raw_ber", "effective_ber", "symbol_ber", "errors", "fec_bin", "corrected_bits")
_NAMED = 4

Faults = list[tuple[Port, Fault]]


def diagnose_link_health(request: DiagnosisRequest, paths: Sequence[Path]) -> HealthDiagnosis:
    survey = Survey()
    for at, path in enumerate(paths):
        request.progress("Reading link health", at / len(paths))
        with request.reading(path):
            read_link_health(path, survey)
    return assess(survey, request)


def assess(survey: Survey, request: DiagnosisRequest) -> HealthDiagnosis:
    ports = [Port(record) for record in survey.ports.values()]
    place_ports(ports, request.locator)
    by_cable: dict[Hashable, Faults] = defaultdict(list)
    for rule in (light_faults, error_faults, state_faults):
        for port, fault in rule(ports):
            checkpoint()
            by_cable[(port.link[0], port.link[1] // 2) if port.link else port].append((port, fault))
    cables = sorted((sorted(faults, key=_rank) for faults in by_cable.values()), key=_urgency)
    notes: list[str] = []
    costs = _costs(cables, request, notes)
    if costs:
        cables.sort(key=lambda faults: (_gravity(faults), -_loss(costs.get(faults[0][0]))))
    rows = {port: _row(port, faults, costs.get(faults[0][0])) for faults in cables for port, _ in faults}
    sound = [_row(port, [], None) for port in ports if port not in rows]
    sound.sort(key=lambda row: (row.margin_db is None, row.margin_db, -(row.raw_ber or 0)))
    judged = [port for port in ports if not port.is_idle and not is_dark(port) and port.state != "down"]
    measured = [port for port in judged if lit_lanes(port) or _has_errors(port)]
    backend = request.fabric.backend if request.design else None
    seen = {port.link[1] // 2 for port in measured if backend and port.link and port.link[0] == backend.name}
    return HealthDiagnosis(
        findings=[*_findings(cables, costs), *firmware_findings(ports), *_not_in_use(ports, rows)],
        ports=[*rows.values(), *sound],
        cannot_see=[*notes, *_blind_spots(ports, judged, request)] if ports else [],
        clean=f"the light or the errors of {counted(len(measured), 'port')} are within limits" if measured else None,
        clears_network=backend is not None and 2 * len(seen) == backend.graph.links,
    )


def _rank(each: tuple[Port, Fault]) -> tuple[bool, int]:
    return each[1].severity == "info", RULES.index(each[1].rule)


def _gravity(faults: Faults) -> int:
    return min(gravity(fault.severity) for _, fault in faults)


def _urgency(faults: Faults) -> tuple[int, bool, int]:
    return _gravity(faults), faults[0][1].rule in _EFFECTS, -len(faults)


def _loss(cost: Cost | None) -> float:
    if cost is None:
        return 0
    return float("inf") if cost.stops else round(cost.slowdown or 0, 3)


def _costs(cables: list[Faults], request: DiagnosisRequest, notes: list[str]) -> dict[Port, Cost]:
    failing = [
        faults[0][0] for faults in cables if faults[0][1].severity != "info" and faults[0][1].rule not in _EFFECTS
    ]
    links = {port: port.link for port in failing if port.link}
    costs = costs_of(list(links.values()), request, notes)
    return {port: costs[link] for port, link in links.items() if link in costs}


def _findings(cables: list[Faults], costs: dict[Port, Cost]) -> Iterator[DiagnosisFinding]:
    for is_note, most in ((False, MOST_FINDINGS), (True, MOST_NOTES)):
        alike = [faults for faults in cables if (faults[0][1].severity == "info") == is_note]
        for at, faults in enumerate(alike[:most], 1):
            more = len(alike) - most if at == most else 0
            yield _finding(faults, costs.get(faults[0][0]), more)


def _finding(faults: Faults, cost: Cost | None, more: int) -> DiagnosisFinding:
    first, lead = faults[0]
    sentences = []
    named = None
    for port, fault in faults:
        sentences.append(f"{'It' if port is named else port.name} {fault.what}.")
        named = port
    if cost:
        sentences.append(cost_in_words(cost))
    if more > 0:
        sentences.append(f"{counted(more, 'more link')} to look at: {argument('to_dict()')} lists them in `ports`.")
    sources = dict.fromkeys(source for _, fault in faults for source in fault.sources)
    times = [source.time_s for source in lead.sources if source.time_s]
    return DiagnosisFinding(
        rule=lead.rule,
        severity=get_args(Severity)[_gravity(faults)],
        layer={"drops": "fabric", "rdma-retransmits": "transport"}.get(lead.rule, "link"),
        message=" ".join(sentences),
        fix=ACTIONS[lead.action],
        places=[first.place],
        evidence=[Evidence.at(source.path, source.line, source.text) for source in sources],
        confirm=confirming_command(first),
        is_latent=all(fault.rule in _LATENT or fault.severity == "info" for _, fault in faults),
        last_seen_s=max(times, default=None),
        since=f"after {datetime.fromtimestamp(times[0], UTC):%Y-%m-%d %H:%M:%S} UTC" if len(set(times)) > 1 else None,
    )


def _not_in_use(ports: Sequence[Port], faulty: dict[Port, PortHealth]) -> Iterator[DiagnosisFinding]:
    unused = [port for port in ports if port not in faulty and (port.is_idle or is_dark(port) or port.state == "down")]
    if unused:
        cabled = [port.name for port in unused if port.link]
        designed = f" The design has a cable at {listed(cabled, most=_NAMED)}." if cabled else ""
        yield DiagnosisFinding(
            rule="ports-not-in-use",
            severity="info",
            message=f"{counted(len(unused), 'port is', 'ports are')} shut, empty, down or dark, and not judged: "
            f"{listed((port.name for port in unused), most=_NAMED)}.{designed}",
            fix="If one of them should be up, look at it first.",
        )


def _has_errors(port: Port) -> bool:
    return any(map(port.histories, _ERRORS))


def _row(port: Port, faults: Faults, cost: Cost | None) -> PortHealth:
    own = [fault for each, fault in faults if each is port]
    lane, weakest = min(lit_lanes(port).items(), key=lambda each: each[1].value, default=(0, None))
    alarm = port.limits("rx_dbm").get("low_alarm")
    raw, effective, downs = raw_ber_history(port), effective_ber(port), flaps_of(port)
    history = port.histories("rx_dbm").get(lane, []) if own else []
    return PortHealth(
        device=port.record.device[0],
        port=port.record.port,
        cable=port.place.cable,
        state="dark" if port.state is None and is_dark(port) else port.state,
        severity=get_args(Severity)[_gravity([(port, fault) for fault in own])] if own else None,
        rules=list(dict.fromkeys(fault.rule for fault in own)),
        action=own[0].action if own else None,
        rx_dbm=weakest.value if weakest else None,
        margin_db=round(weakest.value - alarm, 3) if weakest and alarm is not None else None,
        tx_dbm=min((each.value for each in port.latest("tx_dbm").values() if each.value > DARK_DBM), default=None),
        temperature_c=port.value("temperature_c"),
        raw_ber=raw[-1].value if raw else None,
        effective_ber=effective.value if effective else None,
        highest_fec_bin=max(fec_bins(port), default=None),
        link_downs=round(downs.total) if downs else None,
        part=port.word("part"),
        serial=port.word("serial"),
        cost=cost,
        light=[(each.source.time_s, each.value) for each in history if each.source.time_s],
    )


def _blind_spots(ports: Sequence[Port], judged: Sequence[Port], request: DiagnosisRequest) -> Iterator[str]:
    def some(lacking: list[Port]) -> str:
        return f"{len(lacking):,} of {counted(len(judged), 'port')} in use, such as {lacking[0].name}"

    if lacking := [port for port in judged if not lit_lanes(port)]:
        yield f"No light level is known of {some(lacking)}. A copper cable has none."
    if lacking := [port for port in judged if lit_lanes(port) and not port.limits("rx_dbm")]:
        yield f"The module's own limits are not known of {some(lacking)}, so only very weak or odd light shows."
    if lacking := [port for port in judged if not _has_errors(port)]:
        yield f"No error rate or count is known of {some(lacking)}. A link can have good light and still lose packets."
    if not any(len(history) > 1 for port in ports for history in port.record.readings.values()):
        yield "There is one snapshot of each port, so no trend shows, and a count may be of long ago."
    if not request.design:
        yield f"Without {argument('design')}, a dark port passes for a spare one, and no cost of a failure is known."
    elif unplaced := [port.name for port in judged if not port.link]:
        yield (
            f"Ports that were not found in the design, and were judged without it: {listed(unplaced, most=_NAMED)}. "
            "Name devices and interfaces under site.names."
        )
