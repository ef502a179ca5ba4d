"""ECN thresholds so low that senders leave a link idle. `pauses` has those that are too high."""

from collections.abc import Iterator

from railwright.fabric.transports import Roce
from railwright.fabric.transports.roce import ECN_KMIN_S, highest_kmax
from railwright.results.records import Finding
from railwright.results.traffic.network_run import NetworkRun
from railwright.results.traffic.ports import ecn_of
from railwright.units import format_bytes

MANY_MARKS = 50
IDLE = 0.25
"""Of the time for which traffic waited to cross a link."""


def early_marks(run: NetworkRun) -> Iterator[Finding]:
    marked, roce, ecn = run.result.marked_link, run.transport, ecn_of(run.transport)
    if not (marked and marked.network == run.network.name and ecn and isinstance(roce, Roce)):
        return
    marks, kmin, kmax = run.links.ecn_marks[marked.link], ecn.kmin or 0, ecn.kmax or 0
    speed_bps, buffer_bytes = run.network.equipment.parts.link_bps, run.network.equipment.switch_of(1).buffer
    # DCQCN leaves links idle under sound thresholds too, and raising those would only bring pauses.
    low = kmin < ECN_KMIN_S * speed_bps / 8 and kmax <= highest_kmax(speed_bps, roce.mtu, buffer_bytes) / 2
    answered = roce.congestion_control.kind == "dcqcn" and not run.counters["timeouts"]
    if low and answered and marks >= MANY_MARKS and marked.idle_share >= IDLE:
        yield Finding(
            rule="ecn-too-early",
            severity="warning",
            message=f"{run.network.graph.link_name(marked.link)} marked {marks:,} packets, yet stood idle for "
            f"{marked.idle_share:.0%} of the time that traffic waited to cross it. Marks begin at "
            f"{format_bytes(kmin)} of queue, and are certain from {format_bytes(kmax)}.",
            fix=f"Raise {run.key}.transport.ecn.kmin and kmax, or leave them out to fit the link's speed.",
        )
