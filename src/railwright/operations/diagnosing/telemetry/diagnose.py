"""From files of counters to a diagnosis."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats
from railwright.errors import InputError
from railwright.files import display
from railwright.files.text import start_of
from railwright.formats.counters import formats_of, read_counters
from railwright.formats.counters.base import Capture
from railwright.formats.counters.gauges import survey_of
from railwright.formats.counters.metrics import meaning_of
from railwright.operations.diagnosing.base import Diagnosis, DiagnosisRequest
from railwright.operations.diagnosing.link_health.diagnose import assess
from railwright.operations.diagnosing.link_health.result import HealthDiagnosis
from railwright.operations.diagnosing.telemetry import cables, load, losses, nics, pauses, unplaced
from railwright.operations.diagnosing.telemetry.counts import LinkCounts, worst_first
from railwright.operations.diagnosing.telemetry.coverage import (
    blind_spots,
    coverage_of,
    covers_every_cable,
    unread_metrics,
    what_is_clean,
)
from railwright.operations.diagnosing.telemetry.findings import located, one_for_each_cable, with_costs, worst_of_each
from railwright.operations.diagnosing.telemetry.links import Links
from railwright.operations.diagnosing.telemetry.matching import counters_in, match, without_design
from railwright.operations.diagnosing.telemetry.result import (
    BusyLink,
    Drawing,
    Event,
    History,
    NetworkSummary,
    TelemetryDiagnosis,
)
from railwright.operations.diagnosing.telemetry.time_grid import periods
from railwright.results.records import by_severity
from railwright.wording import listed

_CABLE_RULES: list[Callable[[LinkCounts], Iterator[Event]]] = [cables.flaps, cables.errors, cables.corrected_bits]
_NIC_RULES: list[Callable[[LinkCounts], Iterator[Event]]] = [
    nics.silent_nics,
    nics.credit_waits,
    nics.retransmits,
    nics.congestion_notices,
    nics.netdev_only,
]
RULES: list[Callable[[Links], Iterator[Event]]] = [
    pauses.nic_pauses,
    *_CABLE_RULES,
    pauses.ignored_pauses,
    losses.drops,
    load.silent_links,
    load.slow_links,
    load.shunned_links,
    pauses.switch_pauses,
    nics.unused_nics,
    *_NIC_RULES,
    load.uneven_links,
    load.hot_links,
]
"""Causes come before their effects. Each rule yields its worst event first."""
RULES_WITHOUT_DESIGN = [*_CABLE_RULES, unplaced.pauses, unplaced.drops, *_NIC_RULES]
BUSIEST = 5
DRAWN_PER_EVENT = 5


def events_of(links: Links) -> list[Event]:
    return by_severity([event for rule in RULES for event in rule(links)])


def diagnose_counters(request: DiagnosisRequest, paths: Sequence[Path]) -> Diagnosis:
    request.progress("Reading counters", 0)
    capture = _read(request, paths)
    health = assess(survey_of(capture), request)
    notes = [*capture.notes, *unread_metrics(capture)]
    counters = [samples for key, samples in capture.series.items() if meaning_of(key.metric)]
    if len(counters) < len(capture.series) and not any(len(set(samples.times_ns)) > 1 for samples in counters):
        if counters:
            notes.append("The counters have one sample each, which shows nothing. Only the gauges were judged.")
        return health.model_copy(update={"cannot_see": [*notes, *health.cannot_see]})
    main, *others = (_diagnose_period(each, health, request, paths[0]) for each in periods(capture))
    notes += main.diagnosis.cannot_see
    for other in others:
        files = listed(other.files, most=3)
        notes.append(f"The counters of {files} are of another time, and were judged apart from the rest.")
        notes += [f"In {files}: {note}" for note in other.diagnosis.cannot_see]
    every = [main, *others]
    return main.diagnosis.model_copy(
        update={
            "findings": one_for_each_cable([each for period in every for each in period.shown], health.findings),
            "events": [event for period in every for event in period.diagnosis.events],
            "clean": " and ".join(filter(None, (*(each.diagnosis.clean for each in every), health.clean))) or None,
            "clears_network": health.clears_network or any(each.diagnosis.clears_network for each in every),
            "cannot_see": [*notes, *(health.cannot_see if health.clean else ())],
            "samples": sum(period.diagnosis.samples for period in every),
            "unmatched_devices": [name for period in every for name in period.diagnosis.unmatched_devices],
            "unmatched_ports": [name for period in every for name in period.diagnosis.unmatched_ports],
        }
    )


def _read(request: DiagnosisRequest, paths: Sequence[Path]) -> Capture:
    """A file that is refused may have added some of its samples, so the others are then read again."""
    capture = Capture()
    for path in paths:
        with request.reading(path):
            read_counters([(path, next(formats_of(start_of(path))))], capture)
    readable = [path for path in paths if path not in request.unread]
    if not readable:
        raise request.unread[paths[0]]
    return capture if len(readable) == len(paths) else _read(request, readable)


class _Period(NamedTuple):
    files: list[str]
    shown: list[Event]
    diagnosis: TelemetryDiagnosis


def _diagnose_period(capture: Capture, health: HealthDiagnosis, request: DiagnosisRequest, first: Path) -> _Period:
    resolver = request.locator.names
    files = list(dict.fromkeys(display(capture.files[key]) for key in capture.series))
    notes: list[str] = []
    try:
        series = counters_in(capture)
        matched = match(series, resolver) if resolver else without_design(series)
    except InputError as error:
        raise InputError(error.cause, place=error.place or next(iter(files), display(first))) from None
    request.progress("Analysing counters", 0)
    events = []
    shown = []
    networks = {}
    for links in matched.networks:
        own = events_of(links)
        events += own
        shown += (worst := list(worst_of_each(own)))
        networks[links.network.name] = _summary(links, worst)
    if matched.ports:
        events = by_severity([event for rule in RULES_WITHOUT_DESIGN for event in rule(matched.ports)])
        shown = list(worst_of_each(events))
    shown = list(with_costs([located(event, matched, capture, request) for event in shown], request, notes))
    absent = [name for name in resolver.networks if name not in networks] if resolver else []
    grid = matched.grid
    diagnosis = TelemetryDiagnosis(
        findings=[],
        clean=what_is_clean(matched),
        clears_network=bool(resolver) and covers_every_cable(matched, request.fabric.backend.name),
        events=events,
        cannot_see=[*notes, *blind_spots(matched, absent)],
        start=grid.date(0),
        duration_s=grid.duration_s,
        interval_s=grid.interval_s,
        samples=sum(len(increase.times_ns) for increase in matched.increases),
        networks=networks,
        unmatched_devices=matched.unmatched_devices,
        unmatched_ports=matched.unmatched_ports,
        unread_metrics=sorted(capture.skipped),
        ports=health.ports,
    )
    return _Period(files, shown, diagnosis)


def _summary(links: Links, events: list[Event]) -> NetworkSummary:
    load = np.nan_to_num(links.load)
    lengths_s = links.grid.lengths_s
    kinds = coverage_of(links)
    mean = load @ lengths_s / links.grid.duration_s
    counts = {"pauses": links.pause_frames, "marks": links["marks"], "drops": links.drops, "errors": links["errors"]}

    def total(kind: str, link: int) -> int | None:
        return round(counts[kind][link].sum()) if kind in kinds and kinds[kind].known[link] else None

    def history(link: int) -> History:
        panels: dict[str, Floats] = {"load (%)": 100 * load[link], "paused (%)": 100 * links.paused_share[link]}
        titles = ("pause frames", "ECN marks", "drops", "errors")
        panels |= {title: each[link] for title, each in zip(titles, counts.values(), strict=True)}
        return History(links.label(link), panels)

    busiest = worst_first(mean)[:BUSIEST]
    drawn = [*busiest, *(link for event in events for link in event.links[:DRAWN_PER_EVENT])]
    return NetworkSummary(
        links=links.graph.links,
        covered={kind: int(coverage.known.sum()) for kind, coverage in kinds.items()},
        busiest=[
            BusyLink(
                link=links.graph.link_name(link),
                port=links.port(link),
                mean_load=min(mean[link], 1),
                peak_load=min(load[link].max(), 1),
                pause_frames=total("pauses", link),
                ecn_marks=total("marks", link),
                drops=total("drops", link),
                errors=total("errors", link),
            )
            for link in busiest
        ],
        drawing=Drawing(
            links.graph, np.minimum(mean, 1), links.grid.edges_s, {at: history(at) for at in drawn}, busiest
        ),
    )
