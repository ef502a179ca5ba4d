"""From the names in a failure to nodes and cables."""

import numpy as np

from railwright.arrays import Ints
from railwright.errors import InputError, nearest
from railwright.fabric.graph import Graph

MAX_NAMES_SEARCHED = 5000
"""Names that are searched for one like a wrong one."""


def node_named(graph: Graph, name: str, key: str) -> int:
    """The keys `switch` and `host` take only their own kind of node."""
    # Switches come first, as a large fabric's hosts take long to name.
    if key != "host" and name.casefold() in graph.switch_by_name:
        return graph.switch_by_name[name.casefold()]
    if key != "switch" and name.casefold() in graph.host_by_name:
        return graph.host_by_name[name.casefold()]
    switches = range(graph.hosts, graph.nodes)
    hosts = range(graph.hosts)
    kind, among = {"switch": (key, switches), "host": (key, hosts)}.get(key, ("device", range(graph.nodes)[::-1]))
    hint = nearest(name, map(graph.name, among[:MAX_NAMES_SEARCHED])) if among else ""
    raise InputError(f"there is no {kind} {name!r}. {hint}".rstrip(), key=(key,))


def cables_of(graph: Graph, node: int) -> Ints:
    return np.flatnonzero(graph.link_src == node) // 2


def cables_between(graph: Graph, ends: list[str]) -> Ints:
    one, other = (node_named(graph, name, "link") for name in ends)
    links = np.flatnonzero(graph.link_src == one)
    if other not in graph.link_dst[links]:
        neighbours = [graph.name(int(node)) for node in graph.link_dst[links]]
        raise InputError(f"no link joins {ends[0]} and {ends[1]}. {nearest(ends[1], neighbours)}", key=("link",))
    return np.asarray(links[graph.link_dst[links] == other] // 2)
