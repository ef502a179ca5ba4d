"""How a workload's time varies with the seed, and whether a difference is more than that."""

import math
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean, stdev
from typing import Self

from railwright.results.records import Record
from railwright.studies.runs.result import RunResult
from railwright.studies.trials.records import findings_of

_ROUNDING = 1e-9
_STUDENT_95 = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)
"""Two-sided, from one degree of freedom. With more than are listed, the last errs on the safe side."""


class Spread(Record):
    """One workload on one design, over its seeds."""

    of: str
    """What is timed, such as `a step` or `the mean request`."""
    mean_s: float
    min_s: float
    max_s: float
    times_s: list[float]
    measure: float
    """The mean of the figure by which designs are ranked. For training it is per token, so that batches may differ."""
    error: str | None
    """The rule of a finding that is an error, such as `gpu-memory`. The times may then be out of reach."""

    @classmethod
    def over(cls, results: Sequence[RunResult], workload: str) -> Self:
        first, measures = results[0].workloads[workload], [result.measures[workload] for result in results]
        of, times_s = measures[0].of, [measure.value for measure in measures]
        if first["kind"] == "training":
            of, times_s = "a step", [result.workloads[workload]["step_s"] for result in results]
        errors = (each for result in results for each in findings_of(result) if each.severity == "error")
        return cls(
            of=of,
            mean_s=fmean(times_s),
            min_s=min(times_s),
            max_s=max(times_s),
            times_s=times_s,
            measure=fmean(measure.value for measure in measures),
            error=next((each.rule for each in errors if each.workload in (None, workload)), None),
        )

    def measures(self) -> list[float]:
        """Seed by seed."""
        return [time_s * self.measure / self.mean_s for time_s in self.times_s]


def clearly_less(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    """By a paired t-test on the values of each seed. A lone value stands for every seed."""
    saved, margin = gain(theirs, ours)
    return saved > margin + _ROUNDING


def gain(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The share of the time that is saved, and the half-width of its 95% interval.

    Runs are paired by seed, and a lone value stands for every seed.
    """
    pairs = islice(zip(cycle(before), cycle(after)), max(len(before), len(after), 2))
    saved, usual = [old - new for old, new in pairs], fmean(before) or math.inf
    error = stdev(saved) / math.sqrt(len(saved))
    return fmean(saved) / usual, _STUDENT_95[min(len(saved) - 1, len(_STUDENT_95)) - 1] * error / usual
