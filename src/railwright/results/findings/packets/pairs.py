"""Transports and load balancers that suit each other badly."""

from collections.abc import Iterator

import numpy as np

from railwright.fabric.balancers import Flowlet, OnePath, Reps
from railwright.fabric.network import Network
from railwright.fabric.transports import Ideal, Roce, Uet
from railwright.results.fixes import Part, advice
from railwright.results.records import Bottleneck, Finding, Severity
from railwright.results.traffic.network_run import NetworkRun
from railwright.results.traffic.ports import ecn_of
from railwright.units import format_decimal_bytes, format_seconds

COSTLY = 0.02
"""Of the packets, or of the time."""


def has_many_paths(network: Network) -> bool:
    return bool(network.graph.routes.groups.lengths.max() > 1)


def goes_back_after_reordering(network: Network) -> bool:
    go_back_n = getattr(network.transport, "recovery", None) == "go_back_n"
    return go_back_n and network.balancer.per_packet and has_many_paths(network)


def doubt_about(network: Network) -> str | None:
    """What only packets can show of this network's pair, if its settings give a reason to look."""
    transport, balancer = network.transport, network.balancer
    if isinstance(transport, Ideal):
        return None
    if goes_back_after_reordering(network):
        return f"go-back-N resends whatever {balancer.kind} reorders"
    if isinstance(balancer, Reps) and not ecn_of(transport) and has_many_paths(network):
        return "REPS has no ECN marks to learn from"
    if isinstance(balancer, Flowlet) and has_many_paths(network):
        return "flowlets change path only in gaps between packets"
    if _uses_rccc(network):
        return "RCCC guards only the last link"
    return None


def poor_pairs(run: NetworkRun) -> Iterator[Finding]:
    if not run.links.sent_bytes.any():
        return
    for rule in (_go_back_n, _blind_reps, _steady_flowlets, _uet_on_one_path, _rccc):
        yield from rule(run)


def _finding(costly: bool, message: str, *fix: Part) -> Finding:
    severity: Severity = "warning" if costly else "info"
    return Finding(rule="poor-pair", severity=severity, message=message, **advice(*fix))


def _go_back_n(run: NetworkRun) -> Iterator[Finding]:
    resent, late, drops = (run.counters[key] for key in ("retransmits", "out_of_order", "drops"))
    flowlets = isinstance(run.network.balancer, Flowlet) and getattr(run.transport, "recovery", None) == "go_back_n"
    if goes_back_after_reordering(run.network) or (flowlets and late and resent and not drops):
        losses = f" {drops:,} real losses caused some of that." if drops else ""
        share = resent / max(run.counters["packets"], 1)
        yield _finding(
            share >= COSTLY,
            f"Go-back-N takes a packet that {run.network.balancer.kind} reorders for a loss. {late:,} packets arrived "
            f"out of order, and {resent:,} were sent again: {share:.0%} on top of the data.{losses}",
            "Set ",
            {f"{run.key}.transport.recovery": "selective"},
            " if the NICs can, or else ",
            {f"{run.key}.load_balancing": "ecmp"},
            ".",
        )


def _blind_reps(run: NetworkRun) -> Iterator[Finding]:
    if isinstance(run.network.balancer, Reps) and not ecn_of(run.transport) and has_many_paths(run.network):
        link = _deepest_between_switches(run)
        can_mark = isinstance(run.transport, Roce | Uet)
        yield _finding(
            True,
            "REPS leaves a path when its packets are marked, but these switches do not mark. It keeps its first paths "
            f"even where they are crowded: {run.network.graph.link_name(link)} queued "
            f"{format_decimal_bytes(run.links.peak_queue_bytes[link])}.",
            "Set ",
            {f"{run.key}.transport.ecn": True} if can_mark else {f"{run.key}.load_balancing": "adaptive"},
            ".",
        )


def _steady_flowlets(run: NetworkRun) -> Iterator[Finding]:
    balancer = run.network.balancer
    if isinstance(balancer, Flowlet) and has_many_paths(run.network) and (crowded := _crowded(run)):
        yield _finding(
            crowded.lost_share >= COSTLY,
            f"A flowlet changes path only after {format_seconds(balancer.gap)} of silence, which steady RDMA traffic "
            f"seldom leaves. {crowded.flows:,} flows stayed on {crowded.link}.",
            "Set ",
            {f"{run.key}.load_balancing": "adaptive"},
            ", which chooses for each packet.",
        )


def _uet_on_one_path(run: NetworkRun) -> Iterator[Finding]:
    balancer = run.network.balancer
    if isinstance(run.transport, Uet) and isinstance(balancer, OnePath) and has_many_paths(run.network):
        crowded = _crowded(run)
        if crowded and isinstance(balancer, Flowlet):
            return  # The finding on flowlets says it.
        cost = f"{crowded.flows:,} flows met on {crowded.link}" if crowded else "Here that slowed no flow"
        yield _finding(
            crowded is not None and crowded.lost_share >= COSTLY,
            f"Ultra Ethernet takes packets in any order, but {balancer.kind} keeps each flow on one path. {cost}.",
            "Set ",
            {f"{run.key}.load_balancing": "spray"},
            ", or reps.",
        )


def _rccc(run: NetworkRun) -> Iterator[Finding]:
    if not _uses_rccc(run.network):
        return
    graph, lost = run.network.graph, run.links.trims + run.links.drops
    inside = np.where(graph.link_dst >= graph.hosts, lost, 0)
    if inside.sum() > lost.sum() / 2:
        yield _finding(
            inside.sum() >= COSTLY * run.counters["packets"],
            f"RCCC guards only the last link, but {inside.sum():,} of {lost.sum():,} trims and drops were before it, "
            f"most on {graph.link_name(int(np.argmax(inside)))}.",
            "Set ",
            {f"{run.key}.transport.congestion_control": "nscc"},
            ".",
        )


def _uses_rccc(network: Network) -> bool:
    return isinstance(network.transport, Uet) and network.transport.congestion_control.kind == "rccc"


def _crowded(run: NetworkRun) -> Bottleneck | None:
    """A link that flows shared while its equals had room."""
    own = (each for each in run.result.bottlenecks if each.network == run.network.name)
    found = (each for each in own if each.collided and each.imbalance > 1 + COSTLY)
    return max(found, key=lambda each: each.lost_share, default=None)


def _deepest_between_switches(run: NetworkRun) -> int:
    graph = run.network.graph
    between = graph.between_switches
    return int(np.argmax(np.where(between, run.links.peak_queue_bytes, -1)))
