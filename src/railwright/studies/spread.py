"""How a workload's time varies with the seed."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Self

from railwright.results.records import Record
from railwright.results.words import time_or_range
from railwright.studies.ranking import Objective, timing, unsettled_error
from railwright.studies.records import findings_of
from railwright.studies.runs.result import RunResult


class Spread(Record):
    """One workload on one design, over its seeds."""

    of: str
    """What is timed, such as `the step` or `the mean request`."""
    mean_s: float
    min_s: float
    max_s: float
    times_s: list[float]
    measure: float
    """The mean of the figure by which designs are ranked. For training it is per token, so that batches may differ."""
    factor: float | None = None
    """The 80% interval reaches from the mean over this to the mean times this."""
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    error: str | None
    """The rule of a finding that is an error, such as `gpu-memory`. The times may then be out of reach."""

    @classmethod
    def over(cls, runs: Sequence[RunResult], workload: str, objective: Objective) -> Self:
        timings = [timing(run, workload, objective) for run in runs]
        times_s = [each.time_s for each in timings]
        errors = (each for run in runs for each in findings_of(run) if each.severity == "error")
        return cls(
            of=timings[0].of,
            mean_s=fmean(times_s),
            min_s=min(times_s),
            max_s=max(times_s),
            times_s=times_s,
            measure=fmean(each.measure for each in timings),
            factor=math.exp(bar.half_width) if (bar := runs[0].summaries[workload].error_bar) else None,
            unsettled=unsettled_error(runs, [workload]),
            error=next((each.rule for each in errors if each.workload in (None, workload)), None),
        )

    @property
    def range_s(self) -> tuple[float, float]:
        """The 80% interval, or that of the seeds where they reach further."""
        factor = self.factor or 1
        return min(self.min_s, self.mean_s / factor), max(self.max_s, self.mean_s * factor)

    @property
    def mean_text(self) -> str:
        return time_or_range(self.mean_s, self.unsettled)

    def measures(self) -> list[float]:
        """Seed by seed."""
        return [time_s * self.measure / self.mean_s for time_s in self.times_s]
