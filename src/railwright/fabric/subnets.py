"""The InfiniBand subnets of a graph, and the addresses (LIDs) that each needs."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints, components
from railwright.catalog import Switch
from railwright.fabric.graph import Graph

UNICAST_LIDS = 0xBFFF  # IB_LID_UCAST_END_HO in OpenSM's ib_types.h.
FLOATING_LIDS = 1792
"""They stand for the leaves of all routed subnets, so each keeps them free. OSM_MAX_NUMBER_GLOBAL_FLIDS in NVIDIA's
OpenSM."""
MAX_ROUTED_LEAVES = 4 * FLOATING_LIDS  # OSM_FLID_COMPRESSION_MAX leaves share one.


class SubnetSizes(NamedTuple):
    """One value per subnet, which is 0 for one that a later phase brings."""

    host_ports: Ints
    switches: Ints
    """Without the routers."""
    routers: Ints
    lids: Ints


def switch_lids(switch: Switch, is_router: bool = False) -> int:
    """In each subnet that it is part of, and for each chip: its own, its SHARP aggregation node's, and its router's."""
    return switch.chips * (1 + switch.reduces + is_router)


def cable_subnets(graph: Graph) -> Ints:
    """Per cable, numbered from 0. Planes and rails that no switch joins are subnets of their own.

    A link between two sites belongs to the first one's subnet, so that every path is routed only once.
    """
    lower, upper = graph.cable_ends.T
    key = components(graph.nodes, graph.cable_ends[lower >= graph.first_forwarder])[upper]
    if graph.subnet is not None:
        key = key * (int(graph.subnet.max()) + 1) + graph.subnet[lower]
    return np.asarray((np.cumsum(np.bincount(key) > 0) - 1)[key])


def subnet_sizes(graph: Graph, of_cable: Ints, leaf: Switch, spine: Switch) -> SubnetSizes:
    count = int(of_cable.max()) + 1
    node, subnet = graph.link_src, np.repeat(of_cable, 2)
    host_ports = np.bincount(subnet[node < graph.hosts], minlength=count)

    of_node = np.zeros(graph.nodes, np.int64)
    of_node[node] = subnet
    leaves, above = (
        np.bincount(of_node[tiers & ~graph.is_router], minlength=count) for tiers in (graph.tier == 1, graph.tier > 1)
    )
    at_router = graph.is_router[node]
    pairs = np.unique(node[at_router].astype(np.int64) * count + subnet[at_router])
    routers = np.bincount(pairs % count, minlength=count)

    lids = host_ports + leaves * switch_lids(leaf) + above * switch_lids(spine)
    lids += routers * switch_lids(spine, is_router=True) + FLOATING_LIDS * (routers > 0)
    return SubnetSizes(host_ports, leaves + above, routers, lids)
