"""The latency of each set of transfers on an idle fabric."""

from dataclasses import dataclass

import numpy as np

from railwright.arrays import Flags, Floats, Ints, offsets
from railwright.engine.flow._chain import slowest_chain
from railwright.schedule import Pattern, Transfers


@dataclass(frozen=True)
class Timing:
    """One value per set."""

    step_s: Floats
    """The mean hop of the slowest ring, the slowest chain of a pipeline, or else the slowest transfer."""
    step_s_per_byte: Floats
    """What switches add to that by storing each packet before they forward it."""
    depth: Ints
    """The number of transfers in that chain."""
    network_hops: Floats
    """How many of them leave their scale-up domain; in a ring, what share."""
    tail_s: Floats
    """The slowest single transfer, and the way back for its acknowledgement."""
    is_ring: Flags


def timing_of(transfers: Transfers, latency_s: Floats, s_per_byte: Floats, crosses_network: Flags) -> Timing:
    """From the same figures for each row."""
    first = offsets(transfers.rows)
    columns = latency_s, s_per_byte, crosses_network.astype(float)
    tail_s, step_s_per_byte, network_hops = (np.maximum.reduceat(column, first[:-1]) for column in columns)
    step_s = tail_s.copy()
    depth = np.ones(len(transfers), np.int32)

    is_ring = transfers.pattern == Pattern.RING
    for at in np.flatnonzero(is_ring):
        rows = slice(first[at], first[at + 1])
        shape = (-1, transfers.group_size[at])
        means = (column[rows].reshape(shape).mean(axis=1).max() for column in columns)
        step_s[at], step_s_per_byte[at], network_hops[at] = means
    for at in np.flatnonzero(transfers.pattern == Pattern.PIPELINE):
        rows = slice(first[at], first[at + 1])
        chain = slowest_chain(transfers.waits[rows], transfers.feeds[rows], *(column[rows] for column in columns))
        step_s[at], step_s_per_byte[at], network_hops[at], depth[at] = chain
    return Timing(step_s, step_s_per_byte, depth, network_hops, tail_s, is_ring)
