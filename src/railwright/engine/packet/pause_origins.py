"""Finds the victims of PFC spreading, and the congested links where their pauses began."""

import numpy as np

from railwright.arrays import Ints
from railwright.engine.flow.router import Loads
from railwright.engine.trace import NO_LINK, LinkCounters
from railwright.fabric.network import Fabric

SLIGHTLY_PAUSED = 0.1
"""Of the time for which a switch paused its neighbours."""


def pause_origin(fabric: Fabric, loads: Loads, bundle: Ints, links: LinkCounters, sets: int) -> Ints:
    """Per set, the link where pauses began, if the set crossed a paused link but no origin. Otherwise NO_LINK.

    An origin is a port that queued deeply at a switch that paused its neighbours, while hardly paused itself, or one
    that a NIC's storm held. Each paused link is traced to one through the deepest queue of each switch on the way.
    """
    origin = np.full(fabric.links, NO_LINK)
    is_origin = np.zeros(fabric.links, bool)
    for network in fabric.scale_out:
        own, graph = fabric.links_of(network), network.graph
        paused_s = links.paused_s[own]
        depth = links.peak_queue_bytes[own]
        if not paused_s.any():
            continue
        held_s = np.zeros(graph.nodes)
        deepest = np.zeros(graph.nodes, np.int64)
        np.maximum.at(held_s, graph.link_dst, paused_s)
        order = np.argsort(depth, kind="stable")
        deepest[graph.link_src[order]] = order
        deep = (depth >= depth[deepest[graph.link_src]] / 2) & (held_s[graph.link_src] > 0)
        stormed = (graph.link_dst < graph.first_forwarder) & (paused_s > 0)
        is_origin[own] = stormed | (deep & (paused_s < SLIGHTLY_PAUSED * held_s[graph.link_src]))

        onward = np.where(is_origin[own], np.arange(graph.links), deepest[graph.link_dst])
        for _ in range(graph.links.bit_length()):
            onward = onward[onward]
        origin[own] = np.where((paused_s > 0) & is_origin[own][onward], onward + own.start, NO_LINK)

    # A link that stands for a bundle counts as paused, or as an origin, if any of the bundle is.
    found = np.full(sets, NO_LINK)
    if is_origin.any():
        reached_s = links.paused_s * (origin != NO_LINK)
        longest = np.arange(fabric.links)
        longest[bundle[np.argsort(reached_s, kind="stable")]] = np.argsort(reached_s, kind="stable")
        used = longest[loads.link]
        order = np.argsort(reached_s[used], kind="stable")
        found[loads.owner[order]] = origin[used[order]]
        found[loads.owner[np.isin(loads.link, bundle[is_origin])]] = NO_LINK
    return found
