"""How far a network reaches, for the defaults of its transport."""

import numpy as np

from railwright.arrays import Floats
from railwright.fabric.measures.paths import slowest_path
from railwright.fabric.network import Network
from railwright.fabric.routing.shortest import forwarding_search
from railwright.fabric.transports.base import PathProperties


def reach_of(network: Network) -> PathProperties:
    graph, hardware = network.graph, network.bought
    search = forwarding_search(graph)
    hops, latency_s = slowest_path(network, search, 0, search.distances(np.zeros(1, np.int32)))
    return PathProperties(
        speed_bps=hardware.parts.link_bps,
        nic_bps=float(graph.node_bps()[: graph.hosts].max()),
        nic_links=int(np.bincount(graph.link_src)[: graph.hosts].max()),
        slowest_bps=float(graph.cable_bps.min()),
        hops=max(int(hops[: graph.hosts].max()), 1),
        latency_s=latency_s,
        buffer_bytes=min(hardware.parts.leaf.buffer, hardware.parts.spine.buffer),
        reorders=network.balancer.per_packet,
    )


def scaled(size_bytes: int, network: Network, reach: PathProperties) -> Floats:
    """Per link, a size that is given for `link.speed`."""
    return network.graph.link_bps * (size_bytes / reach.speed_bps)
