"""Which links carried the load, and which ones limited the traffic."""

from itertools import product
from typing import Any

import numpy as np

from railwright.arrays import Floats
from railwright.engine.trace import NO_LINK, Trace
from railwright.fabric.balancers import hashed_queue_pairs
from railwright.fabric.network import Fabric, Network
from railwright.results.records import Bottleneck, FabricLoad, MarkedLink, TierLoad
from railwright.results.traffic.accuracy import accuracy_of
from railwright.results.traffic.activity import activity_of
from railwright.results.traffic.incast import heaviest_incast
from railwright.results.traffic.packet_hops import packet_hops
from railwright.results.traffic.ports import packet_fields
from railwright.results.traffic.victims import blocked_by_pauses
from railwright.schedule import Schedule

HELD_BACK = 0.10
"""The share of an operation's time for which its link must be paused to count as not the cause."""


def common_fields(
    fabric: Fabric, schedule: Schedule, trace: Trace, time_s: float, role: str = "backend"
) -> dict[str, Any]:
    """The fields of `WorkloadResult`."""
    utilisation = trace.link_bytes / fabric.link_payload_bytes_per_s / time_s
    per_network = [(network, utilisation[fabric.links_of(network)]) for network in fabric.networks]
    payload_bytes, shown = schedule.payload_bytes, fabric.network(role)
    own = fabric.links_of(shown)
    queues = trace.packets.links.of(own) if trace.packets else None
    faults = tuple(each for each in fabric.faults.cables if each.network == shown.name)
    return {
        "engine": trace.engine,
        "engine_accuracy": accuracy_of(trace, time_s),
        "time_s": time_s,
        "bytes": round(payload_bytes.sum()),
        **packet_fields(fabric, schedule, trace.packets),
        "incast": heaviest_incast(fabric, schedule, trace),
        "blocked": blocked_by_pauses(fabric, schedule, trace),
        "marked_link": _most_marked_link(fabric, trace),
        "packet_hops": packet_hops(fabric, schedule, trace),
        "activity": activity_of(schedule, trace, payload_bytes),
        "bottlenecks": bottlenecks(fabric, schedule, trace),
        "link_load": [load for network, links in per_network for load in _tier_loads(network, links)],
        "fabric_load": FabricLoad(shown.graph, utilisation[own], shown.name, queues, faults),
    }


def bottlenecks(fabric: Fabric, schedule: Schedule, trace: Trace) -> list[Bottleneck]:
    """For each kind of traffic, the link between switches and the port on which an operation lost most time."""
    bottlenecks, found = trace.bottlenecks, []
    counted = trace.packets.links if trace.packets and not trace.packets.samples else None
    # The packet engine's time includes the way there, which is no loss.
    latency_s = (bottlenecks.idle_s - bottlenecks.line_rate_s) / 2 if counted else 0
    moving_s = (
        np.maximum(bottlenecks.moving_s - latency_s, bottlenecks.line_rate_s) if counted else bottlenecks.moving_s
    )
    lost_s, total_s = moving_s - bottlenecks.line_rate_s * (1 - 1e-6), np.nansum(trace.delivered_s - trace.start_s)
    moved, at_port = (bottlenecks.link != NO_LINK) & (moving_s > 0), fabric.link_at_port[bottlenecks.link]
    for (label, traffic), between_switches in product(enumerate(schedule.labels), (True, False)):
        limited = np.flatnonzero((schedule.label == label) & moved & (at_port != between_switches))
        if not len(limited):
            continue
        worst = limited[np.argmax(lost_s[limited])]
        limit = int(bottlenecks.link[worst])
        (network, link), flows = fabric.locate(limit), bottlenecks.flows[worst]
        if counted and network is fabric.scale_up:
            continue  # No packets ran there.
        channels = schedule.transfers.channels[schedule.operations.transfer_set[worst]]
        queue_pairs = hashed_queue_pairs(network.balancer, channels) if between_switches else 1
        found.append(
            Bottleneck(
                traffic=traffic,
                network=network.name,
                link=network.graph.link_name(link),
                tier=_tier_name(network, link),
                between_switches=between_switches,
                flows=max(round(flows * queue_pairs), 1),
                share_of_line_rate=min(round(bottlenecks.line_rate_s[worst] / moving_s[worst], 6), 1),
                lost_share=lost_s[limited].sum() / total_s,
                imbalance=_imbalance(fabric, trace, limit) if between_switches else 1,
                paused=counted is not None and counted.paused_s[limit] > HELD_BACK * moving_s[worst],
            )
        )
    return sorted(found, key=lambda each: each.share_of_line_rate)


def _most_marked_link(fabric: Fabric, trace: Trace) -> MarkedLink | None:
    """If it set an operation's pace. A failed link can look idle while it is full."""
    packets, limit = trace.packets, trace.bottlenecks.link
    if packets is None or fabric.faults.cables:
        return None
    links = packets.links
    link = int(np.argmax(links.ecn_marks))
    # The same flows may fill several links in a row, of which only the first queues.
    as_loaded = limit[(limit != NO_LINK) & (trace.link_bytes[limit] == trace.link_bytes[link])]
    if not (links.ecn_marks[link] and len(as_loaded)):
        return None
    own = np.flatnonzero(limit == (link if link in as_loaded else as_loaded[0]))
    own = own[np.argsort(trace.start_s[own])]
    end_s = np.maximum.accumulate(trace.delivered_s[own])
    wanted_s = (end_s - np.maximum(trace.start_s[own], np.append(0, end_s[:-1]))).sum()
    paused_s = links.paused_s[link] * trace.link_bytes[link] / links.sent_bytes[link]  # Samples hold only a part.
    used_s = trace.link_bytes[link] / fabric.link_payload_bytes_per_s[link] + paused_s
    network, link = fabric.locate(link)
    return MarkedLink(network.name, link, float(1 - used_s / wanted_s))


def _imbalance(fabric: Fabric, trace: Trace, link: int) -> float:
    """A link's equals join the same lower switch to the same tier, in the same direction."""
    network, link = fabric.locate(link)
    link_bytes = trace.link_bytes[fabric.links_of(network)]
    graph, (cable, downward) = network.graph, divmod(link, 2)
    lower, upper = graph.cable_ends.T
    cables = np.flatnonzero(lower == lower[cable])
    equals = 2 * cables[graph.tier[upper[cables]] == graph.tier[upper[cable]]] + downward
    mean = link_bytes[equals].sum() / graph.link_bps[equals].sum()
    return float(link_bytes[link] / graph.link_bps[link] / mean) if mean else 1.0


def _tier_loads(network: Network, utilisation: Floats) -> list[TierLoad]:
    graph, loads = network.graph, []
    tiers = graph.tier.astype(np.int32)
    lower, upper = (tiers[graph.cable_ends[:, end]] for end in (0, 1))
    kind = lower + upper  # Cables join equal or adjacent tiers, so the sum tells them apart.
    for cables in (np.flatnonzero(kind == each) for each in np.flatnonzero(np.bincount(kind))):
        links = np.concatenate((2 * cables, 2 * cables + 1))
        level = lower[cables[0]] == upper[cables[0]]
        for direction in [links] if level else np.split(links, 2):
            busiest = int(direction[np.argmax(utilisation[direction])])
            loads.append(
                TierLoad(
                    tier=_tier_name(network, busiest),
                    links=len(direction),
                    mean_utilisation=utilisation[direction].mean(),
                    max_utilisation=utilisation[busiest],
                    busiest=graph.link_name(busiest),
                )
            )
    return loads


def _tier_name(network: Network, link: int) -> str:
    graph = network.graph
    return " → ".join(graph.role(int(graph.tier[end[link]])) for end in (graph.link_src, graph.link_dst))
