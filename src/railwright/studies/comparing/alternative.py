"""One design of a comparison, with its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from railwright.design import Design
from railwright.results.records import Unmet
from railwright.results.uncertainty.records import ErrorBar
from railwright.studies.ranking import HourlyCost, Objective, overall, unmet_requirement, unsettled_error
from railwright.studies.records import findings_of
from railwright.studies.runs.result import Cost, RunResult
from railwright.studies.spread import Spread


@dataclass(frozen=True, eq=False)
class Alternative:
    name: str
    design: Design
    runs: Sequence[RunResult]
    """One for each seed."""
    shared: Sequence[str]
    """The workloads that all designs have."""
    objective: Objective

    @property
    def cost(self) -> Cost | None:
        return self.runs[0].cost

    @cached_property
    def hourly(self) -> HourlyCost | None:
        return HourlyCost.of(self.design, self.cost) if self.cost else None

    @cached_property
    def spread(self) -> dict[str, Spread]:
        return {name: Spread.over(self.runs, name, self.objective) for name in self.runs[0].workloads}

    @cached_property
    def times(self) -> list[float]:
        """Seed by seed, for the shared workloads."""
        if not self.shared:
            return [1.0]
        return [overall(run, self.objective, self.shared).measure for run in self.runs]

    @property
    def time(self) -> float:
        return fmean(self.times)

    @property
    def error_bars(self) -> list[ErrorBar | None]:
        return [self.runs[0].summaries[name].error_bar for name in self.shared]

    @property
    def unsettled(self) -> float | None:
        return unsettled_error(self.runs, self.shared)

    @cached_property
    def unmet(self) -> Unmet | None:
        return unmet_requirement(self.runs)

    @cached_property
    def error(self) -> str | None:
        """The rule of its first finding that is an error."""
        found = (each for run in self.runs for each in findings_of(run))
        return next((each.rule for each in found if each.severity == "error"), None)
