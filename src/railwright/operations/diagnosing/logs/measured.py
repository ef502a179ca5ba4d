"""What a logged test ran, which most versions leave unsaid, and how long each size took."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.servers import MAX_GPUS
from railwright.formats.nccl.log import LoggedTest, Row
from railwright.workloads.collectives.operations import Op

MOST_SIZES = 40
OPS: dict[str, Op] = {
    "all_reduce": "all_reduce",
    "all_gather": "all_gather",
    "reduce_scatter": "reduce_scatter",
    "alltoall": "all_to_all",
    "broadcast": "broadcast",
    "reduce": "reduce",
    "sendrecv": "send_recv",
}
"""By the names of the programs."""
_NOT_MODELLED = ("gather", "scatter", "hypercube", "alltoallv")
_TYPE_BYTES = {"char": 1, "half": 2, "int": 4, "float": 4, "double": 8}
_BANDWIDTH_ROUNDING = 0.0051


@dataclass(frozen=True)
class Measured:
    program: str
    could_be: list[str]
    """Other programs whose rows would look the same."""
    rank_range: tuple[int, int]
    """The sizes of one group that the rows allow."""
    sizes: Ints
    time_s: Floats
    """Of each row the faster run, and of repeated rows the median."""

    @classmethod
    def of(cls, test: LoggedTest, file_name: str) -> Self:
        times = defaultdict(list)
        for row in test.rows:
            times[row.size_bytes].append(min(timing.time_s for timing in row.timings))
        sizes = sorted(times)
        if len(sizes) > MOST_SIZES:
            sizes = [sizes[at] for at in np.linspace(0, len(sizes) - 1, MOST_SIZES).round().astype(int)]
        largest = max(reversed(test.rows), key=lambda row: row.size_bytes)
        program, *others = _programs(test, largest, file_name)
        time_s = np.array([median(times[size]) for size in sizes])
        return cls(program, others, _rank_range(test, largest, program), np.array(sizes), time_s)

    @property
    def largest(self) -> Ints:
        """The places of the sizes at which bandwidth is judged: up to three, within a quarter of the last."""
        return np.flatnonzero(self.sizes >= self.sizes[-1] / 4.01)[-3:]

    def against(self, time_s: Floats) -> float:
        """Measured bandwidth as a share of that of a curve, at the largest sizes."""
        return float(np.median(time_s[self.largest] / self.time_s[self.largest]))


def _parts(row: Row) -> float:
    """The size over the count, which is of one rank's part where ranks hold different data."""
    bits = re.search(r"\d+", row.type)
    return row.size_bytes / max(row.elements * (_TYPE_BYTES.get(row.type) or (int(bits[0]) / 8 if bits else 4)), 1)


def _programs(test: LoggedTest, row: Row, file_name: str) -> list[str]:
    """Those that print such a row, the likeliest first."""
    if test.program and test.program in (*OPS, *_NOT_MODELLED):
        return [test.program]
    checked = [timing.check != "N/A" for timing in row.timings]
    # alltoall and sendrecv check their results only out of place.
    sends, may_send = checked == [True, False], checked != [True, True]
    if _parts(row) > 1.5:
        if row.reduces or row.root >= 0:
            return ["reduce_scatter"] if row.reduces else ["gather", "scatter"]
        programs = ["all_gather"] * (not sends) + ["alltoall"] * may_send
    elif row.root >= 0:
        return ["reduce" if row.reduces else "broadcast"]
    else:
        low, high = _bus_factor_range(test)
        pair = len(test.ranks) <= 2 or any(rank.group for rank in test.ranks.values())
        sums = row.reduces and not sends and (pair or not low <= 1 <= high)
        programs = ["all_reduce"] * sums + ["sendrecv"] * (not sums or (may_send and low <= 1 <= high))
    letters = re.sub("[^a-z]", "", file_name.lower())
    return [each for each in programs if each.replace("_", "") in letters] or programs


def _bus_factor_range(test: LoggedTest) -> tuple[float, float]:
    """busbw over algbw, as closely as the digits of all rows tell."""
    low, high = 0.0, math.inf
    for row in test.rows:
        for time_s, rounding_s, busbw, _ in row.timings:
            slack = _BANDWIDTH_ROUNDING * (10 if busbw >= 1000 else 1)
            low = max(low, (busbw - slack) * 1e9 * (time_s - rounding_s) / row.size_bytes)
            high = min(high, (busbw + slack) * 1e9 * (time_s + rounding_s) / row.size_bytes)
    return (low, high) if low <= high else (0.0, math.inf)


def _rank_range(test: LoggedTest, row: Row, program: str) -> tuple[int, int]:
    if program in ("all_gather", "reduce_scatter", "alltoall") and (parts := _parts(row)).is_integer():
        return int(parts), int(parts)
    if program == "all_reduce":  # Its factor is 2 (n - 1) / n.
        least, most = (2 / max(2 - factor, 2 / MAX_GPUS) for factor in _bus_factor_range(test))
        if math.ceil(least) <= most and least < MAX_GPUS:
            return math.ceil(least), math.floor(most)
    return 1, MAX_GPUS
