"""Everything that a sweep gives."""

from typing import Any, Literal

from railwright.results.records import Finding, Record
from railwright.studies.records import DesignFigures, StudyRun
from railwright.studies.spread import Spread


class SweepRun(DesignFigures):
    set: dict[str, Any]
    why_failed: str | None
    """The cause, if the run failed. It then has no workloads and no price."""


class Case(Record):
    """The runs that differ only in their seed, without those that failed."""

    set: dict[str, Any]
    cost_usd: float | None
    power_w: float | None
    spread: dict[str, Spread]
    disqualified: str | None
    """The requirement that one of its workloads misses, on any seed."""


class SweepRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    """About the sweep. Each run has its own."""
    vary: dict[str, list[Any]]
    runs: list[SweepRun]
    """In the order of the product, whatever the order in which they ended."""
    cases: list[Case]
    reused: int
    failed: int
    cannot_see: list[str]
    design: dict[str, Any]
    """Before any key is varied."""
    run: StudyRun
