"""Findings about PFC: drops that it should have prevented, and why it paused."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.measures.headroom import headroom_bytes
from railwright.fabric.transports import Roce
from railwright.fabric.transports.roce import Pfc
from railwright.results.findings.packets.stoppages import stormed_links
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding, Value
from railwright.results.traffic.network_run import NetworkRun
from railwright.results.traffic.ports import ecn_of, size_scale
from railwright.units import format_bytes, format_seconds

LONG_PAUSE = 0.10
"""Of the run."""


class _Onset(NamedTuple):
    """Where a switch began to pause of its own accord, and not because it was paused itself."""

    link: int
    """Its deepest queue."""
    pause_s: float
    mark_s: float


def lossless_drops(run: NetworkRun) -> Iterator[Finding]:
    roce, count = run.transport, run.counters["lossless_drops"]
    if not (count and run.queue_drops.any() and isinstance(roce, Roce) and roce.pfc):
        return
    link, graph = int(np.argmax(run.queue_drops)), run.network.graph
    ports = np.flatnonzero(graph.link_src == graph.link_src[link])
    per_link = headroom_bytes(run.network)
    needed = max(per_link[port] / size_scale(run.network, port) for port in ports.tolist())
    given = roce.pfc.headroom
    if given is not None and given < needed:
        cause = f" Its headroom of {format_bytes(given)} cannot hold what arrives while a pause travels."
        enough = {f"{run.key}.transport.pfc.headroom": _kilobytes(needed + 999)}
        fix = advice("Set ", enough, ", or leave it out to fit each cable.")
    else:
        cause, fix = "", advice(f"Raise {run.key}.transport.pfc.headroom above {_kilobytes(given or needed)}.")
    yield Finding(
        rule="lossless-drops",
        severity="error",
        message=f"Switches dropped {count:,} packets of a lossless priority, most of them bound for "
        f"{graph.link_name(link)}.{cause}",
        **fix,
    )


def pauses(run: NetworkRun) -> Iterator[Finding]:
    roce = run.transport
    if run.deadlocks or len(stormed_links(run)):
        return  # Their own findings name the cause.
    if not (isinstance(roce, Roce) and roce.pfc and run.links.pause_frames.any() and (onsets := _onsets(run))):
        return
    ecn, graph, control = ecn_of(roce), run.network.graph, roce.congestion_control.kind
    if control == "rtt":  # It takes no notice of marks.
        yield _pause_despite_control(run, onsets[0], "their delay could slow them")
        return
    if ecn is None or control == "none":
        missing: dict[str, Value] = {}
        if ecn is None:
            missing[f"{run.key}.transport.ecn"] = True
        if control == "none":
            missing[f"{run.key}.transport.congestion_control"] = "dcqcn"
        yield Finding(
            rule="pfc-only",
            severity="warning",
            message=f"Only pauses slow the senders into {graph.link_name(onsets[0].link)}. {_spread(run)}",
            **advice("Set ", missing, "."),
        )
        return
    early = next((onset for onset in onsets if onset.pause_s < onset.mark_s), None)
    # A large incast can outrun thresholds that are sound, and lowering them would not help.
    if early and not (run.result.incast and (ecn.kmax or 0) <= _lone_pause_bytes(run, roce.pfc, early.link)):
        yield _pause_before_ecn(run, roce.pfc, early, ecn.kmin or 0)
    else:
        first = onsets[0]
        marked = f", although marks began at {format_seconds(first.mark_s)}" if first.mark_s <= first.pause_s else ""
        yield _pause_despite_control(run, first, f"DCQCN could slow them{marked}")


def _pause_before_ecn(run: NetworkRun, pfc: Pfc, onset: _Onset, kmin: int) -> Finding:
    graph, peak = run.network.graph, run.links.peak_queue_bytes[onset.link]
    marked = "never marked" if onset.mark_s == np.inf else f"first marked at {format_seconds(onset.mark_s)}"
    kmax = min(peak / size_scale(run.network, onset.link), _lone_pause_bytes(run, pfc, onset.link), 2 * kmin) / 2
    lower = {f"{run.key}.transport.ecn": f"{{kmin: {_kilobytes(kmax / 8)}, kmax: {_kilobytes(kmax)}}}"}
    opening: Fix = ["Set ", lower, ", or raise"] if kmax >= 8000 else ["Raise"]
    return Finding(
        rule="pause-before-ecn",
        severity="warning",
        message=f"{graph.name(int(graph.link_src[onset.link]))} sent its first pause at "
        f"{format_seconds(onset.pause_s)} and {marked}. Marks begin at {format_bytes(kmin)}, and the queue of "
        f"{graph.link_name(onset.link)} peaked at {format_bytes(peak)}. {_spread(run)}",
        **advice(*opening, f" {run.key}.transport.pfc.alpha, which is {pfc.alpha:g}."),
    )


def _pause_despite_control(run: NetworkRun, onset: _Onset, too_late: str) -> Finding:
    graph, incast = run.network.graph, run.result.incast
    where = (
        f"{incast.senders:,} senders into {incast.link}" if incast else f"Senders into {graph.link_name(onset.link)}"
    )
    between_switches = graph.link_src >= graph.hosts
    spreads = run.links.paused_s[between_switches].max(initial=0) >= LONG_PAUSE * run.span_s
    return Finding(
        rule="pfc-pauses",
        severity="warning" if spreads else "info",
        message=f"{where} reached the pause threshold before {too_late}. {_spread(run)}",
        **advice(
            f"Let fewer send at once, raise {run.key}.switch.buffer, or try ",
            {f"{run.key}.transport": "uet"},
            ", which does not pause.",
        ),
    )


def _onsets(run: NetworkRun) -> list[_Onset]:
    """The first switch to pause, and the first of those that paused before they marked."""
    graph, links = run.network.graph, run.links

    def earliest(node: Ints, time_s: Floats) -> Floats:
        first = np.full(graph.nodes, np.inf)
        np.minimum.at(first, node, time_s)
        return first

    pause_s, mark_s = earliest(graph.link_dst, links.first_pause_s), earliest(graph.link_src, links.first_mark_s)
    roots = np.flatnonzero(pause_s < earliest(graph.link_src, links.first_pause_s))
    roots = roots[np.argsort(pause_s[roots], kind="stable")]
    return [
        _Onset(int(np.argmax(links.peak_queue_bytes * (graph.link_src == node))), pause_s[node], mark_s[node])
        for node in (*roots[:1], *roots[pause_s[roots] < mark_s[roots]][:1])
    ]


def _lone_pause_bytes(run: NetworkRun, pfc: Pfc, link: int) -> float:
    """About the queue at which the link's switch pauses a single sender, for a port of `link.speed`."""
    graph, hardware = run.network.graph, run.network.equipment
    switch = hardware.switch_of(max(int(graph.tier[graph.link_src[link]]), 1))
    return switch.buffer * pfc.alpha / (1 + pfc.alpha) / size_scale(run.network, link)


def _spread(run: NetworkRun) -> str:
    paused_s, graph = run.links.paused_s, run.network.graph
    link, count = int(np.argmax(paused_s)), np.count_nonzero(paused_s)
    longest = f"{graph.link_name(link)} for {format_seconds(paused_s[link])}"
    whole_port = isinstance(run.transport, Roce) and run.transport.pfc and run.transport.pfc.scope == "port"
    traffic = "all traffic" if whole_port else "all traffic of that priority"
    if count == 1:
        return f"Pauses stopped {longest}, with {traffic} on it."
    return f"Pauses stopped {count:,} links, {longest}, with {traffic} on them."


def _kilobytes(size_bytes: float) -> str:
    return f"{size_bytes // 1000:.0f}kB"
