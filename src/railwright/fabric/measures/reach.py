"""How far a network reaches, for the defaults of its transport."""

import numpy as np

from railwright.arrays import Floats
from railwright.fabric.measures.paths import latency_to_hosts_s
from railwright.fabric.network import Network
from railwright.fabric.routing.shortest import forwarding_search
from railwright.fabric.transports.base import Reach


def reach_of(network: Network) -> Reach:
    graph, hardware = network.graph, network.bought
    # The host farthest from any other is an end of a longest path in a tree, and near enough elsewhere.
    search = forwarding_search(graph)
    far = int(np.argmax(latency_to_hosts_s(network, 0, search.distances(np.zeros(1, np.int32)))))
    hops = search.distances(np.array([far], np.int32))
    return Reach(
        speed_bps=hardware.parts.link_bps,
        nic_bps=float(graph.node_bps()[: graph.hosts].max()),
        nic_links=int(np.bincount(graph.link_src)[: graph.hosts].max()),
        slowest_bps=float(graph.cable_bps.min()),
        hops=max(int(hops[: graph.hosts].max()), 1),
        latency_s=float(latency_to_hosts_s(network, far, hops).max()) + network.host_latency_s,
        buffer_bytes=min(hardware.parts.leaf.buffer, hardware.parts.spine.buffer),
        reorders=network.balancer.per_packet,
    )


def scaled(size_bytes: int, network: Network, reach: Reach) -> Floats:
    """Per link, a size that is given for `link.speed`."""
    return network.graph.link_bps * (size_bytes / reach.speed_bps)
