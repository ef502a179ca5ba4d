"""Finds the switches and links that are equivalent for sprayed traffic.

In a healthy fat tree a sprayed flow loads a thousand links, but in only six distinct ways. Switches are alike if they
have the same number of links of each speed to each class of neighbour (an equitable partition). Links between two
classes then all carry the same load, so one of them can stand for its bundle, exactly.
"""

import numpy as np

from railwright.arrays import Ints, first_alike
from railwright.fabric.graph import Graph
from railwright.kernel.hashing import combined


def representatives(graph: Graph) -> tuple[Ints, Ints]:
    """For each node, and for each link, the first one that is like it."""
    hosts = graph.hosts
    speed = graph.link_bps.view(np.uint64)
    from_switch = np.flatnonzero(graph.link_src >= hosts)
    switch = graph.link_src[from_switch] - hosts
    neighbour = graph.link_dst[from_switch]
    switch_speed = speed[from_switch]

    node = np.minimum(np.arange(graph.nodes), hosts).astype(np.uint64)
    while True:
        surroundings = node[hosts:].copy()
        np.add.at(surroundings, switch, combined(node[neighbour], switch_speed))
        refined = hosts + first_alike(surroundings)
        if np.array_equal(refined, node[hosts:]):
            break
        node[hosts:] = refined

    ends = node[graph.link_src] << np.uint64(32) | node[graph.link_dst]
    return node.astype(np.int32), first_alike(combined(ends, speed))
