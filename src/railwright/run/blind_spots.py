"""What a result cannot see."""

from collections.abc import Iterator

from railwright.caller import setting
from railwright.design.design import Design
from railwright.engine.flow.forwarding import makes_detours
from railwright.fabric.transports import Transport
from railwright.results.findings.evidence import Evidence
from railwright.results.findings.packets.pairs import doubt_about
from railwright.units import format_speed
from railwright.workloads.kinds import kind_named


def blind_spots(design: Design, evidence: Evidence) -> list[str]:
    own, unchecked = list[str](), list[str]()
    for name, result in evidence.workloads.items():
        kind, arguments = kind_named(result.kind), (design.workloads[name], result, evidence.fabric)
        own += kind.limits(*arguments)
        if not result.uncertainty:
            unchecked.append(f"{name} has no error bars: we have no measured cases of its kind.")
    own = list(dict.fromkeys(own))
    if not any(kind_named(result.kind).job for result in evidence.workloads.values()):
        return [*own, *unchecked]
    engine = _of_the_flow_engine if evidence.simulation.engine == "flow" else _of_packets
    return [*engine(evidence), *own, *_of_the_fabric(evidence), *unchecked]


def _of_the_fabric(evidence: Evidence) -> list[str]:
    results, on_flows, spots = evidence.workloads.values(), evidence.simulation.engine == "flow", []
    if any(result.engine != "packet" for result in results) and makes_detours(evidence.fabric.backend):
        spots.append("Each kind of traffic makes detours by its own load alone. Lone flows all make them alike.")
    if any(result.concurrency for result in results):
        spots.append("Jobs share links, but not their GPUs' time. A collective slows as a whole for its busiest link.")
    if on_flows and evidence.fabric.faults.port_overrides:
        auto = setting("simulation.engine", "auto")
        spots.append(f"The flow engine has no queues, so misconfigured ports cost nothing on it. Use {auto}.")
    if evidence.fabric.faults.cables:
        spots.append("After a failure all routes change at one moment, and no job gives up, however long it waits.")
        if on_flows:
            spots.append("The flow engine adds no timeouts for outages or loss, and cannot see a pause storm spread.")
    spots += dict.fromkeys(
        filter(None, (_of_a_transport(each.transport, on_flows) for each in evidence.fabric.scale_out))
    )
    return spots


def _of_a_transport(transport: Transport, on_flows: bool) -> str | None:
    if transport.kind == "tcp":
        return (
            f"TCP moves at most {format_speed(transport.core_rate)} on a connection, whatever its links could carry. "
            "Each has a core to itself, and only storage traffic can run out of cores."
        )
    if on_flows:
        return None
    if transport.kind == "scheduled":
        return "Whole packets stand in for cells. Virtual output queues show only as pauses of their hosts."
    if transport.kind == "srd" or (transport.kind == "roce" and transport.congestion_control.kind == "rtt"):
        return "Congestion control by round-trip time stands in for vendors' algorithms, which are unpublished."
    return None


def _of_the_flow_engine(evidence: Evidence) -> Iterator[str]:
    results = evidence.workloads.values()
    yield (
        "The flow engine shares links fairly and at once. It cannot see queues, congestion control, PFC pauses, "
        "packet loss or reordering, so a badly tuned fabric will be slower than this."
    )
    if any(result.packet_hops for result in results):
        reasons = "; ".join(dict.fromkeys(_reasons_for_packets(evidence)))
        when = f"Packets may change this result: {reasons}. " if reasons else ""
        yield f"{when}Use {setting('simulation.engine', 'auto')}, the default, to run packets where they matter."


def _reasons_for_packets(evidence: Evidence) -> Iterator[str]:
    for name, result in evidence.workloads.items():
        if result.incast:
            yield f"{result.incast.senders:,} senders converge on {result.incast.link}"
        yield from result.reasons_for_packets(name)
    yield from filter(None, map(doubt_about, dict.fromkeys(evidence.fabric.roles.values())))


def _of_packets(evidence: Evidence) -> Iterator[str]:
    results, simulation = evidence.workloads.values(), evidence.simulation
    if not any(result.packets for result in results):
        return
    yield (
        "Switches store and forward, and queue at their outputs. A pause lasts until it is lifted. "
        "Each operation starts with fresh congestion state, where a real connection remembers its rate."
    )
    if evidence.fabric.scale_up:
        yield "Collectives inside a scale-up domain take the flow engine's time."
    if any(result.sampled for result in results):
        yield (
            "Counters and ports cover only the samples that ran as packets, and charts the first. Delays that "
            "are too rare to occur in a sample are missing."
        )
    if any(result.concurrency for result in results):
        yield "Counters and ports cover all concurrent jobs together."
    if simulation.what_if and simulation.runs_every_packet:
        yield "Suggested changes are not rerun on packets, so their gains are not measured."
