"""What lost links and paths take from a switch's bandwidth."""

from typing import NamedTuple

from railwright.devices.audit.reachability.analysis import Reachability
from railwright.devices.audit.reachability.outcome import Fault
from railwright.units import format_speed
from railwright.wording import counted, inflected


class _Share(NamedTuple):
    share: float
    node: int
    lost: list[int]
    alike: list[int]
    """All its edges to the same tier."""


def capacity_text(reach: Reachability, fault: Fault) -> str:
    """For the switch that loses the most. A link counts against its end that is nearer to the hosts."""
    graph, tiers, hub = reach.graph, reach.tiers, reach.topology.hub
    by_node: dict[tuple[int, int], set[int]] = {}
    for edge in fault.down | fault.avoided:
        ends = [each for each in (edge, int(graph.back[edge])) if graph.tail[each] < hub]
        own = reach.topology.switches
        edge = min(ends, key=lambda each: (tiers[graph.tail[each]], own[graph.tail[each]] is not fault.cause.switch))
        by_node.setdefault((int(graph.tail[edge]), int(tiers[graph.head[edge]])), set()).add(edge)
    shares = []
    for (node, tier), lost in by_node.items():
        alike = [edge for edge in range(graph.first[node], graph.first[node + 1]) if tiers[graph.head[edge]] == tier]
        shares.append(_Share(len(lost) / len(alike), node, sorted(lost), alike))
    _, node, edges, alike = max(shares, key=lambda each: (each.share, -each.node))

    noun = "uplink" if tiers[graph.head[edges[0]]] > tiers[node] else "link"
    text = f"{reach.topology.switches[node].name} loses {len(edges):,} of its {counted(len(alike), noun)}"
    speeds = {edge: end.speed_bps if (end := graph.end(edge)) else 0 for edge in alike}
    if all(speeds.values()):
        lost_bps, all_bps = sum(speeds[edge] for edge in edges), sum(speeds.values())
        text += f", {format_speed(lost_bps)} of {format_speed(all_bps)} ({lost_bps / all_bps:.0%})"
    else:
        text += f" ({len(edges) / len(alike):.0%})"
    if not fault.down and (hosts := int(reach.outcome.missed_hosts[list(fault.avoided)].max())):
        text += f", for traffic to {counted(hosts, 'host')}"
    others = len({each.node for each in shares}) - 1
    return f"{text}." + (
        f" {counted(others, 'other switch', 'other switches')} {inflected(others, 'loses', 'lose')} paths too."
        if others
        else ""
    )
