"""Findings from what the packet engine recorded, and the flow engine's pointer to it."""

from collections.abc import Iterator, Mapping

import numpy as np

from railwright.arrays import Ints
from railwright.caller import setting
from railwright.engine.settings import Simulation
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Ideal, Roce, Uet
from railwright.results.findings.packets.marks import early_marks
from railwright.results.findings.packets.pairs import COSTLY, goes_back_after_reordering, poor_pairs
from railwright.results.findings.packets.pauses import lossless_drops, pauses
from railwright.results.findings.packets.stoppages import (
    head_of_line_blocking,
    pause_storm,
    pfc_deadlock,
    stormed_links,
)
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding, Remedy, Statistics, WorkloadResult
from railwright.results.traffic.network_run import NetworkRun, network_runs
from railwright.units import format_bytes, format_decimal_bytes, format_seconds

LONG_TAIL, VERY_LONG_TAIL = 3, 10
"""The 99th percentile over the median."""
LEAST_FLOWS_FOR_A_TAIL = 8


def packet_findings(
    simulation: Simulation, fabric: Fabric, workloads: Mapping[str, WorkloadResult]
) -> Iterator[Finding]:
    seen: set[int] = set()
    for name, result in workloads.items():
        own = [
            *_long_tail(fabric, result),
            *_unseen_incast(simulation, fabric, result),
            *_unsettled(simulation, result),
        ]
        # These rules trace what they see to the transport's settings, which misconfigured ports do not have.
        overridden = {each.network for each in fabric.faults.port_overrides}
        runs = [run for run in network_runs(fabric, result) if run.network.name not in overridden]
        own += (finding for run in runs for rule in (head_of_line_blocking, early_marks) for finding in rule(run))
        yield from (finding.model_copy(update={"workload": name}) for finding in own)
        # Concurrent jobs share one record, which no single job answers for.
        if result.packets and id(result.packets.links) not in seen:
            seen.add(id(result.packets.links))
            owner = {"workload": None if result.concurrency else name}
            causes = (pause_storm, pfc_deadlock, lossless_drops, pauses, _going_back_after_losses)
            for run in runs:
                for rule in (*causes, _timeouts, poor_pairs):
                    yield from (finding.model_copy(update=owner) for finding in rule(run))


def _timeouts(run: NetworkRun) -> Iterator[Finding]:
    count, transport, links = run.counters["timeouts"], run.transport, run.links
    elsewhere = run.counters["drops"] and not (links.drops.any() or links.lost.any())
    if not count or isinstance(transport, Ideal) or elsewhere:
        return
    cause, fix = _why_senders_waited(run)
    times = "once" if count == 1 else f"{count:,} times"
    message = f"Senders timed out {times}, after {format_seconds(transport.timeout or 0)} of waiting. {cause}"
    yield Finding(rule="timeouts", severity="warning", message=message, **advice(*fix))


def _why_senders_waited(run: NetworkRun) -> tuple[str, Fix]:
    """The cause, and its fix."""
    transport, links, drops, key = run.transport, run.links, run.queue_drops, f"{run.key}.transport"

    def most(counts: Ints) -> str:
        return run.network.graph.link_name(int(np.argmax(counts)))

    if links.lost.sum() > links.drops.sum():
        cause = f"Failures lost {links.lost.sum():,} packets, most of them on {most(links.lost)}."
        return cause, [f"Lower {key}.timeout, so that a loss that nothing reports is found sooner."]
    if run.deadlocks:
        return "Their packets were caught in the deadlock.", ["Prevent the deadlock."]
    if len(stormed_links(run)):
        return "A pause storm held packets up.", ["End the pause storm."]
    if links.drops.sum() > 2 * drops.sum():
        cause = f"The PFC watchdog dropped packets, most of them bound for {most(links.drops - drops)}."
        return cause, [f"Raise {key}.pfc.watchdog above the time for which congestion pauses a port."]
    if not drops.any():
        queued = f"{most(links.peak_queue_bytes)} queued {format_decimal_bytes(links.peak_queue_bytes.max())}"
        return f"Nothing was dropped, but {queued}.", [
            f"Raise {key}.timeout above the time that packets wait in queues."
        ]
    fix: Fix = [f"Lower {key}.timeout, or raise {run.key}.switch.buffer."]
    if run.counters["lossless_drops"]:
        fix = [f"Raise {key}.pfc.headroom, so that nothing is dropped."]
    elif isinstance(transport, Roce) and not transport.pfc:
        fix = ["Set ", {f"{key}.pfc": True}, f", or lower {key}.timeout."]
    elif isinstance(transport, Uet) and not transport.trimming:
        fix = ["Set ", {f"{key}.trimming": True}, ", which reports a loss at once."]
    return f"{most(drops)} dropped {drops.max():,} packets.", fix


def _going_back_after_losses(run: NetworkRun) -> Iterator[Finding]:
    lost, resent, roce = run.links.lost.sum(), run.counters["retransmits"], run.transport
    goes_back = isinstance(roce, Roce) and roce.recovery == "go_back_n" and not goes_back_after_reordering(run.network)
    share = resent / max(run.counters["packets"], 1)
    if goes_back and lost > run.links.drops.sum() and resent > 2 * run.counters["drops"] and share >= COSTLY:
        yield Finding(
            rule="go-back-n",
            severity="warning",
            message=f"Failures lost {lost:,} packets, and go-back-N sent {resent:,} again: {share:.0%} on top of the "
            "data.",
            **advice("Set ", {f"{run.key}.transport.recovery": "selective"}, " if the NICs can."),
        )


def _long_tail(fabric: Fabric, result: WorkloadResult) -> Iterator[Finding]:
    """Among flows within a factor of two in size, and by slowdown, so that longer paths do not count."""
    if not (each_flow := result.each_flow) or not result.busiest_ports:
        return
    octave = np.log2(np.maximum(each_flow.size_bytes, 1)).astype(int)
    alike = [octave == each for each in np.flatnonzero(np.bincount(octave) >= LEAST_FLOWS_FOR_A_TAIL)]
    spreads = [(Statistics.of(each_flow.slowdowns[flows]), flows) for flows in alike]
    if not spreads:
        return
    slowdown, flows = max(spreads, key=lambda each: each[0].p99 / each[0].p50)
    if (ratio := slowdown.p99 / slowdown.p50) < LONG_TAIL:
        return
    low, high = (format_bytes(size) for size in (each_flow.size_bytes[flows].min(), each_flow.size_bytes[flows].max()))
    port = result.busiest_ports[0]
    yield Finding(
        rule="long-tail",
        severity="warning" if ratio >= VERY_LONG_TAIL else "info",
        message=f"Among {flows.sum():,} flows of {low if low == high else f'{low} to {high}'}, the median takes "
        f"{slowdown.p50:,.1f} times as long as on an idle fabric and the 99th percentile {slowdown.p99:,.1f} times. "
        f"The deepest queue was {format_decimal_bytes(port.peak_queue_bytes)}, on {port.link}.",
        **advice(*_shorter_tail(fabric, result, each_flow.size_classes, f"networks.{port.network}")),
    )


def _shorter_tail(fabric: Fabric, result: WorkloadResult, size_classes: int, key: str) -> Fix:
    assert result.counters is not None
    if result.blocked and result.blocked.slowdown >= LONG_TAIL:
        return ["Some flows were held up by the pauses of others. Prevent that first."]
    if result.counters["timeouts"]:
        return [f"Some flows waited for {key}.transport.timeout. Prevent their losses first."]
    if not fabric.backend.balancer.per_packet and any(each.collided for each in result.bottlenecks):
        return ["Set ", {f"{key}.load_balancing": "spray"}, ", so that flows do not collide."]
    if size_classes > 1 and result.counters["ecn_marks"]:
        return [
            f"Lower {key}.transport.ecn.kmin and kmax for shorter queues, or give short flows a priority of their own."
        ]
    if result.counters["ecn_marks"]:
        return [f"Try lower {key}.transport.ecn.kmin and kmax, or another {key}.transport.congestion_control."]
    return [f"Lower the load, or try another {key}.transport."]


def _unseen_incast(simulation: Simulation, fabric: Fabric, result: WorkloadResult) -> Iterator[Finding]:
    incast = result.incast
    if incast and simulation.engine == "flow" and not isinstance(fabric.roles[incast.network].transport, Ideal):
        yield Finding(
            rule="incast",
            severity="info",
            message=f"{incast.senders:,} senders converge on {incast.link}. The flow engine shares it perfectly, and "
            "cannot see the queue, pauses or losses that real senders cause there.",
            fix=f"Use {setting('simulation.engine', 'auto')}, the default, which sees them.",
            remedies=(Remedy.of({"simulation.engine": "auto"}),),
        )


def _unsettled(simulation: Simulation, result: WorkloadResult) -> Iterator[Finding]:
    if not (accuracy := result.engine_accuracy) or accuracy.settled:
        return
    what, time_s = result.timed
    more = min(10 * simulation.budget, 10 ** len(str(accuracy.packet_hops)))
    yield Finding(
        rule="unsettled",
        severity="warning",
        message=f"The time of {what} is known only roughly: {accuracy.around(time_s)}.",
        fix=f"Use {setting('simulation.budget', more)} for longer samples." if result.sampled else accuracy.summary,
        remedies=(Remedy.of({"simulation.budget": more}),) if result.sampled else (),
    )
