"""Whether a difference between two designs is more than their seeds explain: a t-test, paired by seed."""

import math
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean, stdev

ROUNDING = 1e-9
_STUDENT_95 = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)
"""Two-sided, from one degree of freedom. With more than are listed, the last errs on the safe side."""


def clearly_less(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    saved, margin = gain(theirs, ours)
    return saved > margin + ROUNDING


def gain(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The share that is saved, and the half-width of its 95% interval. A lone value stands for every seed."""
    pairs = islice(zip(cycle(before), cycle(after)), max(len(before), len(after), 2))
    saved = [old - new for old, new in pairs]
    standard_error = stdev(saved) / math.sqrt(len(saved))
    student_t = _STUDENT_95[min(len(saved) - 1, len(_STUDENT_95)) - 1]
    scale = fmean(before) or math.inf
    return fmean(saved) / scale, student_t * standard_error / scale
