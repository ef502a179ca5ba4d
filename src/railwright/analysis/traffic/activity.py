"""The operations of a run that are kept for a trace file."""

import numpy as np

from railwright.analysis.records import Activity
from railwright.arrays import Floats, Ints
from railwright.engine.trace import Trace
from railwright.schedule import COMPUTE, Schedule

MAX_OPERATIONS = 20_000


def activity_of(schedule: Schedule, trace: Trace, payload_bytes: Floats) -> Activity:
    kept, transfers = _kept(schedule.lane, trace.delivered_s - trace.start_s), schedule.transfers
    sets, lane = schedule.operations.transfer_set[kept], schedule.lane[kept]
    lone = (sets != COMPUTE) & (np.append(transfers.rows, 0)[sets] == 1)
    src, dst = np.full((2, len(kept)), -1)
    rows = transfers.first[sets[lone]]
    src[lone], dst[lone] = transfers.src[rows], transfers.dst[rows]
    return Activity(
        total=len(schedule.lane),
        labels=schedule.labels,
        number=kept,
        label=schedule.label[kept],
        lane=lane,
        start_s=trace.start_s[kept],
        end_s=trace.delivered_s[kept],
        size_bytes=payload_bytes[kept],
        src=src,
        dst=dst,
    )


def _kept(lane: Ints, time_s: Floats) -> Ints:
    """Whole lanes while they fit, and then the longest operations of the next."""
    if len(lane) <= MAX_OPERATIONS:
        return np.arange(len(lane))
    last = np.searchsorted(np.cumsum(np.bincount(lane)), MAX_OPERATIONS, side="right")
    whole, rest = np.flatnonzero(lane < last), np.flatnonzero(lane == last)
    room = MAX_OPERATIONS - len(whole)
    return np.sort(np.append(whole, rest[np.argpartition(-time_s[rest], room)[:room]]))
