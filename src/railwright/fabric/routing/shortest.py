"""Shortest-path routes for graphs whose structure is not known."""

import numpy as np

from railwright.arrays import Flags, Ints, Ragged, offsets
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.routing._search import Search
from railwright.fabric.routing.routes import Routes

MAX_SEARCH_STEPS = 10**10


def _search(nodes: int, cable_ends: Ints, first_forwarder: int) -> Search:
    src = cable_ends.reshape(-1)
    dst = cable_ends[:, ::-1].reshape(-1)
    links = np.argsort(src, kind="stable").astype(np.int32)
    return Search(offsets(np.bincount(src, minlength=nodes)), links, dst[links].astype(np.int32), first_forwarder)


def hops_from(sources: Ints, nodes: int, cable_ends: Ints) -> Ints:
    """Each node's distance from the nearest source, or -1."""
    return _search(nodes, cable_ends, 0).distances(sources.astype(np.int32))


def forwarding_search(graph: Graph) -> Search:
    return _search(graph.nodes, graph.cable_ends, graph.first_forwarder)


def shortest_routes(graph: Graph) -> Routes:
    """Every shortest path. Hosts that hang on the same switches get adjacent addresses."""
    lowest, highest = _neighbours(graph, graph.cable_ends)
    return _routes(graph, np.arange(len(graph.cable_ends)), np.lexsort((highest, lowest)))


def shortest_routes_without(graph: Graph, down: Flags) -> Routes:
    """Every shortest path that avoids the cables that are down, to the addresses that the hosts have."""
    return _routes(graph, np.flatnonzero(~down), np.argsort(graph.routes.address))


def _neighbours(graph: Graph, cable_ends: Ints) -> tuple[Ints, Ints]:
    """Each host's lowest and highest."""
    src = cable_ends.reshape(-1)
    dst = cable_ends[:, ::-1].reshape(-1)
    lowest = np.full(graph.nodes, graph.nodes, np.int32)
    highest = np.zeros(graph.nodes, np.int32)
    np.minimum.at(lowest, src, dst)
    np.maximum.at(highest, src, dst)
    return lowest[: graph.hosts], highest[: graph.hosts]


def _routes(graph: Graph, cables: Ints, by_address: Ints) -> Routes:
    # One search serves all the hosts that hang on one switch.
    lowest, highest = _neighbours(graph, graph.cable_ends[cables])
    only_switch = np.where((lowest == highest) & (lowest >= graph.hosts), lowest, -1).astype(np.int32)
    searches = len(np.unique(only_switch)) + np.count_nonzero(only_switch < 0)
    if searches * graph.links > MAX_SEARCH_STEPS:
        raise InputError(
            f"the fabric is too large to route by search: {searches:,} leaves and multi-homed hosts times "
            f"{graph.links:,} links is over the limit of {MAX_SEARCH_STEPS:,}. Use a built-in topology at this size, "
            "and failures that leave it its normal paths."
        )

    search = _search(graph.nodes, graph.cable_ends[cables], graph.first_forwarder)
    node, begins, sizes, links = search.tables(by_address.astype(np.int32), only_switch)
    address = graph.routes.address if len(cables) < len(graph.cable_ends) else np.argsort(by_address).astype(np.int32)
    order = np.argsort(node, kind="stable")
    first = offsets(np.bincount(node, minlength=graph.nodes))
    begins = np.sort(address)[begins[order]]
    begins[first[:-1]] = 0
    entry_group = np.where(sizes > 0, np.cumsum(sizes > 0) - 1, -1)[order].astype(np.int32)
    groups = Ragged(offsets(sizes[sizes > 0]), (2 * cables[links // 2] + links % 2).astype(np.int32))
    return Routes(address, Ragged(first, begins), entry_group, groups)
