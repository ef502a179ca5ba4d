"""Cuts traffic into the smallest parts that can run without the rest, and puts chosen parts together again."""

from dataclasses import dataclass, replace

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand
from railwright.fabric.network import NETWORK_ROLES, Fabric
from railwright.run.fidelity.traffic import Traffic, some_operations
from railwright.schedule import NO_JUNCTION, Overhead, Pattern, Transfers

SPANS = 4
"""A smaller all-to-all has its members in so many places, so that its traffic still crosses the fabric."""
PACE_STEP = 1.05
"""Loose transfers whose paces are within this factor go at one."""
DEEPEST = 64
"""How many transfers of a chain are followed back."""


@dataclass(frozen=True)
class Pieces:
    transfers: Transfers
    """A set for each."""
    operation: Ints
    row: Ints
    """Per piece, its operation and its first row in the traffic."""
    loose: Flags
    """Per operation: whether its transfers were parted from those that they wait for."""

    @classmethod
    def of(cls, traffic: Traffic, fabric: Fabric, whole_rings: bool) -> "Pieces":
        """Each group of an all-to-all is a piece. So is each ring and tree, or else each of their transfers."""
        transfers = traffic.transfers
        pattern = transfers.pattern
        forwards = np.isin(pattern, (Pattern.RING, Pattern.PIPELINE))
        loose = forwards & (not whole_rings)
        size = np.where(pattern == Pattern.PIPELINE, transfers.rows, transfers.group_size)
        size = np.where(loose | (pattern == Pattern.TOGETHER), 1, size)
        operation, place = expand(transfers.rows // size)
        pieces = transfers.taken(operation, np.arange(len(transfers.src)), size[operation])
        single = pieces.rows == 1
        cut = np.repeat(single, pieces.rows)
        pieces = replace(
            pieces,
            pattern=np.where(single, Pattern.TOGETHER, pieces.pattern).astype(np.int8),
            group_size=np.where(single, 1, pieces.group_size).astype(np.int32),
            waits=np.where(cut, NO_JUNCTION, pieces.waits).astype(np.int32),
            feeds=np.where(cut, NO_JUNCTION, pieces.feeds).astype(np.int32),
        )
        row = transfers.first[operation] + place * size[operation]
        return cls(pieces, operation, row, loose).only(np.flatnonzero(~single | _leaves_its_domain(pieces, fabric)))

    def __len__(self) -> int:
        return len(self.operation)

    def only(self, chosen: Ints) -> "Pieces":
        return replace(
            self, transfers=self.transfers.only(chosen), operation=self.operation[chosen], row=self.row[chosen]
        )

    def distance_to(self, rank: int) -> Ints:
        """Per piece, of its nearest end. Ranks with close numbers are close in the fabric."""
        transfers = self.transfers
        return np.minimum.reduceat(
            np.minimum(np.abs(transfers.src - rank), np.abs(transfers.dst - rank)), transfers.first[:-1]
        )

    def shrunk(self, share: Floats, rank: int, unit: int) -> "Pieces":
        """With about that share of each piece's rows, from near a rank and in whole units of ranks.

        A ring closes sooner. The members of an all-to-all send as much as before, to fewer peers.
        """
        transfers = self.transfers
        parts = [np.arange(first, last) for first, last in zip(transfers.first, transfers.first[1:], strict=False)]
        counts, dst, shares = transfers.rows.copy(), transfers.dst.copy(), transfers.share.copy()
        for piece in np.flatnonzero((share < 1) & (transfers.rows > SPANS * unit)):
            rows, pattern = parts[piece], transfers.pattern[piece]
            spans = SPANS if pattern == Pattern.ALL_TO_ALL else 1
            length = max(int(share[piece] * len(rows) / spans) // unit, SPANS // spans) * unit
            nearest = int(np.argmin(np.abs(transfers.src[rows] - rank))) // unit * unit
            starts = nearest + np.arange(spans) * (len(rows) // spans // unit * unit)
            kept = rows[(starts[:, None] + np.arange(length)).reshape(-1) % len(rows)]
            if pattern == Pattern.RING:
                dst[kept[-1]] = transfers.src[kept[0]]
            else:
                kept = np.unique(kept)
            if pattern == Pattern.ALL_TO_ALL:
                shares[kept] *= (len(rows) - 1) / (len(kept) - 1)
            parts[piece], counts[piece] = kept, len(kept)
        group_size = np.where(transfers.group_size > 1, counts, 1).astype(np.int32)
        changed = replace(transfers, dst=dst, share=shares, group_size=group_size)
        return replace(self, transfers=changed.taken(np.arange(len(self)), np.concatenate(parts), counts))

    def fed_s(self, traffic: Traffic, time_s: Floats) -> Floats:
        """Per loose piece, the least time in which those before it can feed it, if each piece takes `time_s`."""
        transfers = traffic.transfers
        own_s, fed_s = np.zeros((2, len(transfers.src)))
        own_s[self.row] = time_s
        for operation in np.intersect1d(np.flatnonzero(self.loose), self.operation):
            rows = slice(*transfers.first[operation : operation + 2])
            if transfers.pattern[operation] == Pattern.RING:
                size, steps = transfers.group_size[operation], traffic.operations.steps[operation]
                fed_s[rows] = _fed_in_rings(own_s[rows].reshape(-1, size), steps).reshape(-1)
            else:
                fed_s[rows] = _fed_in_tree(own_s[rows], transfers.waits[rows], transfers.feeds[rows])
        return fed_s[self.row]

    def joined(self, traffic: Traffic, fed_s: Floats) -> Traffic:
        """The traffic that is left with only these pieces.

        A loose transfer sends all its steps as one, over no less than its `fed_s`. Those of an operation that go at
        different paces become several operations.
        """
        level = np.floor(np.log(np.maximum(fed_s * self.loose[self.operation], 1e-12)) / np.log(PACE_STEP))
        order = np.lexsort((level, self.operation))
        operation, level, pieces = self.operation[order], level[order], self.transfers.only(order)
        first = np.flatnonzero(np.append(True, (np.diff(operation) != 0) | (np.diff(level) != 0)))
        transfers = pieces.taken(first, np.arange(len(pieces.src)), np.add.reduceat(pieces.rows, first))
        kept = operation[first]
        operations, loose = some_operations(traffic.operations, kept), self.loose[kept]

        size_bytes = operations.size_bytes * np.where(loose, operations.steps, 1)
        step_bytes = operations.size_bytes * np.maximum.reduceat(transfers.share, transfers.first[:-1])
        overhead, column = operations.overhead.copy(), Overhead._fields.index("s_per_byte")
        least_s = np.minimum.reduceat(fed_s[order], first)
        overhead[loose, column] = np.maximum(overhead[:, column], least_s / size_bytes)[loose]
        operations = replace(
            operations,
            size_bytes=size_bytes,
            slice_bytes=np.where(loose, np.minimum(operations.slice_bytes, step_bytes), operations.slice_bytes),
            steps=np.where(loose, 1, operations.steps).astype(np.int32),
            overhead=overhead,
        )
        return Traffic(transfers, operations, traffic.number[kept], traffic.left[kept], traffic.is_cut[kept])


def _fed_in_rings(time_s: Floats, steps: int) -> Floats:
    """A transfer can be a step ahead of the one before it, and so on average half a ring ahead of the slowest."""
    second_s, slowest_s = np.sort(time_s, axis=1)[:, -2:, None].transpose(1, 0, 2)
    lead = min(time_s.shape[1] / 2 / steps, 1)
    return np.asarray(np.where(time_s == slowest_s, second_s, slowest_s) * (1 - lead))


def _fed_in_tree(time_s: Floats, waits: Ints, feeds: Ints) -> Floats:
    fed_s = np.zeros(len(time_s))
    for _ in range(DEEPEST):
        junction_s = np.zeros(max(waits.max(), feeds.max()) + 2)
        np.maximum.at(junction_s, feeds, np.maximum(time_s, fed_s))
        junction_s[NO_JUNCTION] = 0
        if (junction_s[waits] == fed_s).all():
            break
        fed_s = junction_s[waits]
    return fed_s


def _leaves_its_domain(transfers: Transfers, fabric: Fabric) -> Flags:
    """Per set, by its first row."""
    src, dst = transfers.src[transfers.first[:-1]], transfers.dst[transfers.first[:-1]]
    leaves = np.zeros(len(transfers), bool)
    for role in np.unique(transfers.network):
        own = transfers.network == role
        leaves[own] = fabric.last_local_hop(src[own], dst[own], False, NETWORK_ROLES[role]) != dst[own]
    return leaves
