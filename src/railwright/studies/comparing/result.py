"""Everything that a comparison gives."""

from typing import Literal

from pydantic import Field

from railwright.results.records import Finding, Record
from railwright.studies.comparing.differences import Difference
from railwright.studies.ranking import Objective
from railwright.studies.records import DesignFigures, StudyRun
from railwright.studies.spread import Spread

Criterion = Literal["money", "time", "cost"]
"""Money for the same work. Time if a design has no price, and the network's cost if there is no work."""


class ComparedDesign(DesignFigures):
    """Its `workloads` are those of its first seed."""

    name: str
    seeds: list[int]
    disqualified: str | None = None
    """Why it cannot win: a workload misses its target, or does not fit in memory."""
    spread: dict[str, Spread]
    usd_per_hour: float | None
    """Of the whole cluster: its GPUs, and the purchase and energy of its networks."""
    relative_time: float | None
    relative_money: float | None
    """For the workloads that all designs have, over the figure of the design that the verdict puts first."""


class BreakEven(Record):
    """A price at which another design does the work for as little as the winner, if all other prices stay."""

    kind: Literal["part", "gpu_hour", "network"]
    of: str
    """The part, or the winner for the price of its whole network or of its GPU hour."""
    now_usd: float
    usd: float
    then: str
    """The design that comes first beyond it."""
    range_usd: tuple[float, float] | None
    """Of the catalog's estimate."""

    @property
    def within_range(self) -> bool:
        return bool(self.range_usd and self.range_usd[0] <= self.usd <= self.range_usd[1])


class Verdict(Record):
    winner: str | None
    tied: list[str]
    """Without a winner: the designs that cannot be told apart."""
    by: Criterion | None
    """None if nothing decides, or no design qualifies."""
    sentence: str
    break_even: list[BreakEven] = Field(default_factory=list)
    rests_on_estimates: bool = False
    """Whether some prices within the catalog's ranges would change the winner."""


class ComparisonRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    """About the comparison. Each design has its own."""
    objective: Objective = "auto"
    verdict: Verdict
    designs: list[ComparedDesign]
    differences: list[Difference]
    cannot_see: list[str]
    run: StudyRun
