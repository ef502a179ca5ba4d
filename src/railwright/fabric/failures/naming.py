"""From the names in a failure to nodes and cables."""

import numpy as np

from railwright.arrays import Ints
from railwright.errors import InputError, nearest
from railwright.fabric.graph import Graph


def node_named(graph: Graph, name: str, among: range, key: str) -> int:
    for node in among:
        if graph.name(node).casefold() == name.casefold():
            return node
    hint = nearest(name, map(graph.name, among[:5000])) if among else ""
    raise InputError(
        f"there is no {key if key in ('switch', 'host') else 'device'} {name!r}. {hint}".rstrip(), key=(key,)
    )


def cables_of(graph: Graph, node: int) -> Ints:
    return np.flatnonzero(graph.link_src == node) // 2


def cables_between(graph: Graph, ends: list[str]) -> Ints:
    one, other = (node_named(graph, name, range(graph.nodes)[::-1], "link") for name in ends)
    links = np.flatnonzero(graph.link_src == one)
    if other not in graph.link_dst[links]:
        neighbours = [graph.name(int(node)) for node in graph.link_dst[links]]
        raise InputError(f"no link joins {ends[0]} and {ends[1]}. {nearest(ends[1], neighbours)}", key=("link",))
    return np.asarray(links[graph.link_dst[links] == other] // 2)


def nodes_named(graph: Graph, names: list[str], among: range, key: str) -> list[int]:
    known = {graph.name(node).casefold(): node for node in among}
    return [
        known[name.casefold()] if name.casefold() in known else node_named(graph, name, among, key) for name in names
    ]
