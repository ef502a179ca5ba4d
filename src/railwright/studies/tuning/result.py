"""Everything that tuning gives. The fields are the keys of the JSON document."""

from typing import Any, Literal

from railwright.results.records import Finding, Record
from railwright.studies.ranking import Objective
from railwright.studies.records import StudyRun
from railwright.workloads.layouts import Setting

Conclusion = Literal["faster", "lossless", "meets-target", "within-noise", "no-gain", "drops", "disqualified"]
NO_ANSWER: tuple[Conclusion, ...] = ("drops", "disqualified")


class Trial(Record):
    number: int
    set: dict[str, Setting]
    time_s: float | None
    """On the design's own seed. None if the run failed."""
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    pause_frames: int
    rejected: str | None
    """Why it cannot be chosen."""


class ConfirmedSettings(Record):
    """Settings, as they did on seeds that took no part in choosing them."""

    set: dict[str, Setting]
    time_s: float
    times_s: list[float]
    """One for each seed."""
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    disqualified: str | None
    """Why they cannot win: a workload misses its target, or does not fit in memory."""
    counters: dict[str, float]
    """The mean over the seeds, of the sum over the workloads."""
    design: dict[str, Any]
    """A whole design file with these settings, and with the workloads and engine that were given."""

    @property
    def lossless_drops(self) -> float:
        return self.counters["lossless_drops"] + self.counters["watchdog_drops"]


class SearchedSetting(Record):
    """One setting, in words."""

    key: str
    low: str
    high: str
    baseline: str
    best: str


class TuningRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    network: str
    transport: str
    objective: Objective
    workload_names: list[str]
    conclusion: Conclusion
    gain: float
    """The share of the baseline's time that `best` saves."""
    gain_margin: float
    """The half-width of its 95% interval."""
    baseline: ConfirmedSettings
    best: ConfirmedSettings
    settings: list[SearchedSetting]
    trials: list[Trial]
    search_seeds: list[int]
    confirmation_seeds: list[int]
    cannot_see: list[str]
    design: dict[str, Any]
    run: StudyRun
