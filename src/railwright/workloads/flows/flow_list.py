"""A list of flows, and the schedule that runs it."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, Ints, Ragged
from railwright.schedule import DEFAULT_PRIORITY, Operations, Pattern, Schedule, Transfers


class FlowList(NamedTuple):
    src: Ints
    dst: Ints
    size_bytes: Floats
    start_s: Floats
    priority: Ints | int = DEFAULT_PRIORITY

    def schedule(self, ranks: int) -> Schedule:
        """Operation n is flow n, on a connection of its own."""
        count = len(self.src)
        each, zeros = np.arange(count, dtype=np.int32), np.zeros(count, np.int32)
        operations = Operations(
            release_s=self.start_s,
            duration_s=np.zeros(count),
            transfer_set=each,
            size_bytes=self.size_bytes,
            slice_bytes=np.full(count, np.inf),
            steps=zeros + 1,
            needs=zeros,
            before=each[:0],
            after=each[:0],
        )
        transfers = Transfers.of(
            Pattern.TOGETHER, self.src, self.dst, sets=count, connection=each, priority=self.priority
        )
        return Schedule(transfers, operations, Ragged.of([np.arange(ranks)]), zeros, ("flows",), zeros)
