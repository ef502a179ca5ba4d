"""Groups of ranks, and the order in which each channel visits them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, first_alike
from railwright.fabric.servers import Servers

MAX_CHANNELS = 32  # NCCL searches for at most half of MAXCHANNELS, and then doubles them.


class Segments(NamedTuple):
    """The members that each group has in each domain."""

    ranks: Ints
    """Each group's row, domain by domain, in the order in which the group first meets them."""
    segment: Ints
    """For each of those."""
    starts: Ints
    sizes: Ints


class Channels(NamedTuple):
    """One row per channel of each group."""

    ranks: Ints
    """Domain by domain, each begun at the member beside the channel's NIC."""
    opens_domain: Flags
    number: Ints
    """Within its group, as a column."""
    share: Floats
    """Of its group's data, as a column."""


@dataclass(frozen=True)
class Groups:
    """Groups of one size that run the same collective at the same time."""

    servers: Servers
    ranks: Ints
    """One row per group."""
    torus: tuple[int, ...] = ()
    """The sides of the backend network, if it is a torus."""

    @property
    def size(self) -> int:
        return int(self.ranks.shape[1])

    @cached_property
    def sides(self) -> tuple[int, ...]:
        """Those above 1, if every group takes all combinations of equally many places along each side of the torus."""
        if not self.torus or self.servers.server.nics < self.servers.server.gpus:
            return ()
        places = np.unravel_index(self.ranks, self.torus)
        counts = np.array([_changes(np.sort(place, axis=1)).sum(axis=1) for place in places])
        is_block = np.all(counts == counts[:, :1]) and counts[:, 0].prod() == self.size
        return tuple(side for side in counts[:, 0].tolist() if side > 1) if is_block else ()

    @cached_property
    def segments(self) -> Segments:
        ranks, gpus = self.ranks.reshape(-1), self.servers.gpus
        ordered, domains = self.ranks, self.servers.domain(self.ranks)
        if not ((ordered[:, 1:] > ordered[:, :-1]).all() or (domains[:, 1:] < domains[:, :-1]).all()):
            met = first_alike(np.arange(len(ranks)) // self.size * gpus + domains.reshape(-1)).astype(np.int64)
            ordered = ranks[np.argsort(met * gpus + ranks, kind="stable")].reshape(self.ranks.shape)
        opens = _changes(self.servers.domain(ordered))
        starts, segment = np.flatnonzero(opens), np.cumsum(opens, dtype=np.int32).reshape(opens.shape) - 1
        return Segments(ordered, segment, starts, np.diff(starts, append=len(ranks)))

    @cached_property
    def nic_counts(self) -> Ints:
        """Of each segment."""
        beside_nic, first_nic = self._nics
        return np.diff(first_nic, append=len(beside_nic))

    @cached_property
    def channel_counts(self) -> Ints:
        """A group has a channel for each NIC that it holds in every domain, so that each channel keeps to its rails."""
        segment, nics = self.segments.segment, np.minimum(self.nic_counts, MAX_CHANNELS)
        return np.where(segment[:, 0] == segment[:, -1], 1, nics[segment].min(axis=1))

    @cached_property
    def channels(self) -> Channels:
        return self._channels(turn_back=False)

    @cached_property
    def rings(self) -> Channels:
        """Every second domain is visited backwards, so that a ring enters on the rail on which it left the last."""
        rings, sizes, scale_up = self._channels(turn_back=True), self.segments.sizes, self.servers.server.scale_up
        members, domains = int(sizes[0]), self.size // int(sizes[0])
        is_odd = domains > 1 and domains % 2 == 1 and members % 4 == 0 and np.all(sizes == members)
        if not (scale_up and scale_up.mesh and is_odd):
            return rings
        # An odd ring would end on another rail, and a mesh has no link left for a relay. Like RCCL's ringTail1 and
        # ringTail2, other paths through the last two domains bring it back.
        ranks = rings.ranks.reshape(-1, domains, members).copy()
        by_place = self.segments.ranks.reshape(-1, domains, members)[expand(self.channel_counts)[0]]
        head = np.argmax(by_place[:, 0] == ranks[:, 0, :1], axis=1)
        for domain, places in zip((-2, -1), _tail_paths(members), strict=True):
            ranks[:, domain] = np.take_along_axis(by_place[:, domain], places[head], axis=1)
        return rings._replace(ranks=ranks.reshape(rings.ranks.shape))

    @cached_property
    def _nics(self) -> tuple[Ints, Ints]:
        """The first member beside each NIC, and the first such of each segment."""
        beside_nic = np.flatnonzero(_changes(self.servers.nic(self.segments.ranks)))
        return beside_nic, np.searchsorted(beside_nic, self.segments.starts)

    def _channels(self, turn_back: bool) -> Channels:
        (ranks, segment, starts, sizes), (beside_nic, first_nic) = self.segments, self._nics
        place = np.arange(ranks.size).reshape(ranks.shape) - starts[segment]
        step = np.where(turn_back & ((segment - segment[:, :1]) % 2 == 1), sizes[segment] - 1 - place, place)
        offset = _zigzag(step) - starts[segment]

        group, number = expand(self.channel_counts)
        segment = segment[group]
        at = (beside_nic[first_nic[segment] + number[:, None]] + offset[group]) % sizes[segment] + starts[segment]
        share = 1 / self.channel_counts[group, None]
        return Channels(ranks.reshape(-1)[at], (place == 0)[group], number[:, None], share)


def _zigzag(step: Ints) -> Ints:
    """Paths 0, 1, -1, 2, ... from different heads share no link, which matters where a domain is a mesh."""
    return np.where(step % 2, (step + 1) // 2, -(step // 2))


def _tail_paths(members: int) -> tuple[Ints, Ints]:
    """For two domains, the places in order, by a channel's head. They lead from half-way round back to that head.

    Number the quarters of a domain 0 to 3. A zigzag ends in its first quarter XOR 2; with the quarters renamed, in
    that XOR 1 or XOR 3. The three together change nothing.
    """
    place = np.arange(members)
    quarter, within = np.divmod(place, members // 4)

    def paths(entry_xor: int, names: list[int]) -> Ints:
        renamed = np.array(names)[quarter] * (members // 4) + within  # It is its own inverse.
        entry = (quarter ^ entry_xor) * (members // 4) + within
        return np.asarray(renamed[(renamed[entry][:, None] + _zigzag(place)) % members])

    return paths(2, [0, 2, 1, 3]), paths(3, [0, 1, 3, 2])


def _changes(values: Ints) -> Flags:
    """Where a row begins, or differs from its value before."""
    changes = np.ones(values.shape, bool)
    np.not_equal(values[:, 1:], values[:, :-1], out=changes[:, 1:])
    return changes
