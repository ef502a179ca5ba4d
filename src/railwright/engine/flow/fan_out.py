"""Spreads traffic from many sources to many destinations, in time that grows with the links and not with the pairs.

Destinations that share their senders form a class. They are sorted by class and then by address, so those behind one
routing entry are adjacent. Traffic moves as pieces: `node` holds `mass` bytes for each destination from `low` up to
`high`. At each hop the pieces at a node are summed, split at the bounds of its routing entries, and forwarded.
"""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, Ints, expand, run_starts, sum_by
from railwright.engine.flow.router import NetworkRouter

ROUNDING = 1e-9


class Pieces(NamedTuple):
    node: Ints
    low: Ints
    high: Ints
    mass: Floats


class Destinations:
    def __init__(self, router: NetworkRouter, dst_class: Ints, host: Ints) -> None:
        self._router = router
        routes = router.forwarding.routes
        self._stride = int(max(routes.address.max(), routes.entries.values.max())) + 1
        keys = dst_class.astype(np.int64) * self._stride + routes.address[host]
        order = np.argsort(keys)
        self.place = np.argsort(order)
        """Of each given destination in the list."""
        self._keys, self._host = keys[order], host[order]
        self._entries = expand(routes.entries.lengths)[0] * self._stride + routes.entries.values

    def span(self, dst_class: Ints) -> tuple[Ints, Ints]:
        """The `low` and `high` that cover whole classes."""
        low = dst_class.astype(np.int64) * self._stride
        return np.searchsorted(self._keys, low), np.searchsorted(self._keys, low + self._stride)

    def link_loads(self, pieces: Pieces) -> Floats:
        """Masses may be negative, to take destinations out of a wider piece."""
        forwarding = self._router.forwarding
        loads = np.zeros(len(forwarding.bundle))
        while len(pieces.node):
            (_, low, high, mass), group = self._cut(self._add_up(pieces))
            piece, branch = expand(forwarding.branches.lengths[group])
            branch = branch + forwarding.branches.first[group][piece]
            link = forwarding.branches.values[branch]
            mass = mass[piece] * forwarding.branch_share[branch]
            pieces = Pieces(forwarding.link_next[link], low[piece], high[piece], mass)
            loads += sum_by(link, mass * (pieces.high - pieces.low), len(loads))
        return loads * forwarding.link_fraction

    def _add_up(self, pieces: Pieces) -> Pieces:
        """The fewest pieces that say the same, none overlapping."""
        stride = len(self._keys) + 1
        at_node = pieces.node.astype(np.int64) * stride
        edges, which = np.unique(np.concatenate((at_node + pieces.low, at_node + pieces.high)), return_inverse=True)
        step = sum_by(which, np.concatenate((pieces.mass, -pieces.mass)))
        node, place = np.divmod(edges, stride)
        opens_class = np.isin(place, run_starts(self._keys // self._stride))
        kept = (np.abs(step) > ROUNDING) | opens_class
        node = node[kept]
        place = place[kept]
        mass = np.cumsum(step[kept])
        real = np.flatnonzero((mass[:-1] > ROUNDING) & (node[:-1] == node[1:]))
        return Pieces(node[real], place[real], place[real + 1], mass[real])

    def _cut(self, pieces: Pieces) -> tuple[Pieces, Ints]:
        """Pieces that each lie within one table entry and have yet to arrive, with that entry's group."""
        routes = self._router.forwarding.routes
        stride = self._stride
        first, last = (
            np.searchsorted(self._entries, pieces.node * stride + self._keys[end] % stride, side="right") - 1
            for end in (pieces.low, pieces.high - 1)
        )
        piece, further = expand(last - first + 1)
        entry = first[piece] + further
        dst_class = self._keys[pieces.low[piece]] // stride * stride
        low = np.maximum(np.searchsorted(self._keys, dst_class + routes.entries.values[entry]), pieces.low[piece])
        high = np.where(entry == last[piece], pieces.high[piece], np.roll(low, -1))

        kept = np.flatnonzero(low < high)
        node = pieces.node[piece[kept]]
        kept = kept[(self._host[low[kept]] != node) | (self._host[high[kept] - 1] != node)]
        cut = Pieces(pieces.node[piece[kept]], low[kept], high[kept], pieces.mass[piece[kept]])
        group = routes.entry_group[entry[kept]]
        if np.any(group < 0):
            stuck = int(np.argmin(group))
            raise self._router.no_route(int(cut.node[stuck]), int(self._host[cut.low[stuck]]))
        return cut, group
