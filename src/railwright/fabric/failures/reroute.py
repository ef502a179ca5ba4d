"""Routes after links go down, found as a routing protocol finds them.

A node that loses its last link to some addresses withdraws them, and its neighbours stop sending them its way. Only
what a failure reaches is touched. If that leaves hosts without routes, the nodes that withdrew take the shortest paths
that are left, which may turn down and up again. Where there is none, they keep their old routes, which lead nowhere.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Ragged, expand, offsets
from railwright.fabric.graph import Graph
from railwright.fabric.routing.routes import NO_ROUTE, Routes
from railwright.fabric.routing.shortest import shortest_routes_without

END = 2**31 - 1


class _Hop(NamedTuple):
    links: tuple[int, ...] = ()
    lane: int = 0


class _Entry(NamedTuple):
    direct: _Hop
    detour: _Hop


class _RouteTable:
    """One node's routes, in a form that can be edited."""

    def __init__(self, routes: Routes, node: int) -> None:
        def hop(group: int) -> _Hop:
            if group == NO_ROUTE:
                return _Hop()
            return _Hop(
                tuple(routes.groups[group].tolist()), 0 if routes.group_lane is None else routes.group_lane[group]
            )

        own = range(*routes.entries.first[node : node + 2])
        detours = routes.entry_detour
        self.begins: list[int] = routes.entries[node].tolist()
        self.entries = [
            _Entry(hop(routes.entry_group[at]), hop(NO_ROUTE if detours is None else detours[at])) for at in own
        ]

    def within(self, low: int, high: int) -> Iterator[tuple[int, int, int]]:
        """The place and the range of each entry that overlaps the range, cut to it."""
        first = bisect_right(self.begins, low) - 1
        for at in range(first, bisect_right(self.begins, high - 1)):
            yield at, max(self.begins[at], low), min(self.begins[at + 1] if at + 1 < len(self.begins) else END, high)

    def put(self, low: int, high: int, entry: _Entry) -> None:
        """The range lies within one entry."""
        for edge in (low, high):
            at = bisect_right(self.begins, edge) - 1
            if self.begins[at] != edge and edge != END:
                self.begins.insert(at + 1, edge)
                self.entries.insert(at + 1, self.entries[at])
        self.entries[bisect_right(self.begins, low) - 1] = entry

    def remove(self, links: set[int], low: int, high: int) -> list[tuple[int, int]]:
        """Returns the ranges that this leaves without a route."""
        emptied = []
        for at, begin, end in reversed(list(self.within(low, high))):
            old = self.entries[at]
            if not (links.isdisjoint(old.direct.links) and links.isdisjoint(old.detour.links)):
                new = _Entry(*(_Hop(tuple([link for link in hop.links if link not in links]), hop.lane) for hop in old))
                self.put(begin, end, new)
                if old.direct.links and not new.direct.links:
                    emptied.append((begin, end))
        return emptied


def routes_around(graph: Graph, down: Flags) -> Routes:
    """`down` is per cable."""
    routes, tables = graph.routes, dict[int, _RouteTable]()
    inward = Ragged(offsets(np.bincount(graph.link_dst)), np.argsort(graph.link_dst, kind="stable"))
    withdrawn: list[tuple[int, int, int]] = []

    # Taking out all that a node loses for one range at once keeps the work near the number of nodes reached.
    dead = np.flatnonzero(np.repeat(down, 2))
    pending: dict[tuple[int, int, int], set[int]] = {}
    for link, node in zip(dead.tolist(), graph.link_src[dead].tolist(), strict=True):
        pending.setdefault((node, 0, END), set()).add(link)
    while pending:
        updates, pending = pending, {}
        for (node, low, high), links in updates.items():
            table = tables.get(node) or tables.setdefault(node, _RouteTable(routes, node))
            for begin, end in table.remove(links, low, high):
                withdrawn.append((node, begin, end))
                if node >= graph.first_forwarder:
                    for link, neighbour in zip(
                        inward[node].tolist(), graph.link_src[inward[node]].tolist(), strict=True
                    ):
                        pending.setdefault((neighbour, begin, end), set()).add(link)

    fallback = shortest_routes_without(graph, down) if _strands_hosts(graph, down, withdrawn) else routes
    for node, low, high in withdrawn:
        new = _RouteTable(fallback, node)
        old = _RouteTable(routes, node)
        for at, begin, end in new.within(low, high):
            entry = new.entries[at] if new.entries[at].direct.links else old.entries[next(old.within(begin, end))[0]]
            tables[node].put(begin, end, entry)
    return _with_tables(routes, tables)


def _strands_hosts(graph: Graph, down: Flags, withdrawn: list[tuple[int, int, int]]) -> bool:
    """Whether a host with a working link has lost its route to another such."""
    linked = np.bincount(graph.cable_ends[~down].reshape(-1), minlength=graph.nodes)[: graph.hosts] > 0
    addresses = np.sort(graph.routes.address[linked])
    host, low, high = np.array([each for each in withdrawn if each[0] < graph.hosts], int).reshape(-1, 3).T
    return bool(np.any(linked[host] & (np.searchsorted(addresses, high) > np.searchsorted(addresses, low))))


def _with_tables(routes: Routes, tables: dict[int, _RouteTable]) -> Routes:
    """New groups follow the old ones, and each belongs to one node."""
    hops: dict[_Hop, int] = {}
    rows = np.array(
        [
            (
                node,
                begin,
                *(hops.setdefault(hop, len(routes.groups) + len(hops)) if hop.links else NO_ROUTE for hop in entry),
            )
            for node, table in tables.items()
            for begin, entry in zip(table.begins, table.entries, strict=True)
        ]
    )
    node = expand(routes.entries.lengths)[0]
    detour = np.full(len(node), NO_ROUTE) if routes.entry_detour is None else routes.entry_detour
    old = np.stack((node, routes.entries.values, routes.entry_group, detour), axis=1)
    rows = np.concatenate((old[~np.isin(node, list(tables))], rows))
    node, begins, group, detour = rows[np.argsort(rows[:, 0], kind="stable")].T.astype(np.int32, order="C")

    sizes = np.array([len(hop.links) for hop in hops], np.int64)
    links = np.fromiter((link for hop in hops for link in hop.links), np.int32)
    lanes = np.array([hop.lane for hop in hops], np.int8)
    return Routes(
        routes.address,
        Ragged(offsets(np.bincount(node)), begins),
        group,
        Ragged(offsets(np.append(routes.groups.lengths, sizes)), np.append(routes.groups.values, links)),
        None if routes.group_lane is None else np.append(routes.group_lane, lanes),
        None if routes.entry_detour is None else detour,
    )
