"""The operations of a run that are kept for a trace file."""

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.engine.trace import Trace
from railwright.results.records import Activity
from railwright.schedule import COMPUTE, Schedule

MAX_OPERATIONS = 20_000


def activity_of(schedule: Schedule, trace: Trace, payload_bytes: Floats) -> Activity:
    kept, transfers = _kept(schedule.rank_group, trace.delivered_s - trace.start_s), schedule.transfers
    sets, rank_group = schedule.operations.transfer_set[kept], schedule.rank_group[kept]
    lone = (sets != COMPUTE) & (np.append(transfers.rows, 0)[sets] == 1)
    src, dst = np.full((2, len(kept)), -1)
    rows = transfers.first[sets[lone]]
    src[lone], dst[lone] = transfers.src[rows], transfers.dst[rows]
    return Activity(
        total=len(schedule.rank_group),
        labels=schedule.labels,
        number=kept,
        label=schedule.label[kept],
        rank_group=rank_group,
        start_s=trace.start_s[kept],
        end_s=trace.delivered_s[kept],
        size_bytes=payload_bytes[kept],
        src=src,
        dst=dst,
    )


def _kept(rank_group: Ints, time_s: Floats) -> Ints:
    """Whole rank groups while they fit, and then the longest operations of the next."""
    if len(rank_group) <= MAX_OPERATIONS:
        return np.arange(len(rank_group))
    last = np.searchsorted(np.cumsum(np.bincount(rank_group)), MAX_OPERATIONS, side="right")
    whole, rest = np.flatnonzero(rank_group < last), np.flatnonzero(rank_group == last)
    room = MAX_OPERATIONS - len(whole)
    return np.sort(np.append(whole, rest[np.argpartition(-time_s[rest], room)[:room]]))
