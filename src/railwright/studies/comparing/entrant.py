"""One design of a comparison, with its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

from railwright.design import Design
from railwright.studies.runs.result import Cost, RunResult
from railwright.studies.trials.money import Rate, rate_of
from railwright.studies.trials.records import findings_of
from railwright.studies.trials.spread import Spread


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    design: Design
    results: Sequence[RunResult]
    """One for each seed."""
    shared: Sequence[str]
    """The workloads that all designs have."""

    @property
    def cost(self) -> Cost | None:
        return self.results[0].cost

    @cached_property
    def rate(self) -> Rate | None:
        return rate_of(self.design, self.cost) if self.cost else None

    @cached_property
    def spread(self) -> dict[str, Spread]:
        return {name: Spread.over(self.results, name) for name in self.results[0].workloads}

    @cached_property
    def times(self) -> list[float]:
        """Seed by seed, the geometric mean over the shared workloads, so that each counts alike whatever its length."""
        each_seed = zip(*(self.spread[name].measures() for name in self.shared), strict=True)
        return [geometric_mean(measures) for measures in each_seed] or [1.0]

    @property
    def time(self) -> float:
        return fmean(self.times)

    @cached_property
    def error(self) -> str | None:
        """The rule of its first finding that is an error."""
        found = (each for result in self.results for each in findings_of(result))
        return next((each.rule for each in found if each.severity == "error"), None)
