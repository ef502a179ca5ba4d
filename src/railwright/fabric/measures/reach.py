"""How far a network reaches, for the defaults of its transport."""

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.network import Network
from railwright.fabric.routing.shortest import hops_from
from railwright.fabric.transports.base import Reach


def reach_of(network: Network) -> Reach:
    graph, hardware = network.graph, network.bought
    # The host farthest from any other is an end of a longest path in a tree, and near enough elsewhere.
    hops, latency_s = _from_host(network, 0)
    hops, latency_s = _from_host(network, int(np.argmax(latency_s)))
    return Reach(
        speed_bps=hardware.parts.link_bps,
        nic_bps=float(graph.node_bps()[: graph.hosts].max()),
        nic_links=int(np.bincount(graph.link_src)[: graph.hosts].max()),
        slowest_bps=float(graph.cable_bps.min()),
        hops=max(int(hops.max()), 1),
        latency_s=float(latency_s.max()) + network.host_latency_s,
        buffer_bytes=min(hardware.parts.leaf.buffer, hardware.parts.spine.buffer),
        reorders=network.balancer.per_packet,
    )


def scaled(size_bytes: int, network: Network, reach: Reach) -> Floats:
    """Per link, a size that is given for `link.speed`."""
    return network.graph.link_bps * (size_bytes / reach.speed_bps)


def _from_host(network: Network, host: int) -> tuple[Ints, Floats]:
    """To each host: the links on a shortest path, and the latency of the slowest such path."""
    graph, link_latency_s = network.graph, network.link_latency_s
    hops, latency_s = hops_from(np.array([host]), graph.nodes, graph.cable_ends), np.zeros(graph.nodes)
    onward = np.flatnonzero(hops[graph.link_dst] == hops[graph.link_src] + 1)
    onward = onward[np.argsort(hops[graph.link_src[onward]], kind="stable")]
    for links in np.split(onward, np.flatnonzero(np.diff(hops[graph.link_src[onward]])) + 1):
        np.maximum.at(latency_s, graph.link_dst[links], latency_s[graph.link_src[links]] + link_latency_s[links])
    return hops[: graph.hosts], latency_s[: graph.hosts]
