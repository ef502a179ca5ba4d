"""How `compare`, `sweep`, `recommend` and `tune` rank designs.

1. A design qualifies if every workload meets its requirements, on every seed.
2. Its time is the geometric mean of its workloads' times.
3. The least money for the same work wins: that time, multiplied by the cost of an hour.
4. A lead is a tie if seeds may explain it, or the part of the models' error that the two designs do not share.
"""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple, TypeVar, cast, get_args

from railwright.caller import argument, option
from railwright.design import Design
from railwright.errors import InputError, nearest
from railwright.planning.records import HOURS_PER_YEAR
from railwright.results.records import Unmet
from railwright.results.uncertainty.intervals import unshared
from railwright.results.uncertainty.records import ErrorBar
from railwright.studies.runs.result import Cost, RunResult
from railwright.studies.significance import clearly_less, gain

Objective = Literal["auto", "time", "mean", "p99"]
"""`auto` is `mean` for flows and requests that arrive over time, and `time` for all else."""

RESOLUTION = 0.005
"""A smaller share of a time is below what the models tell apart."""

_THE_WORK = {"model", "seq_len", "op", "sizes", "file", "pattern", "size", "size_distribution", "requests"}
_Key = TypeVar("_Key")


def changes_the_work(path: Sequence[str], workload: str) -> bool:
    """Whether the key says what the workload does, and not how."""
    return tuple(path[:2]) == ("workloads", workload) and not _THE_WORK.isdisjoint(path[2:3])


def unmet_requirement(runs: Sequence[RunResult]) -> Unmet | None:
    """What disqualifies a design, given its run on each seed. The reason names the workload."""
    missed = [(name, each.unmet) for run in runs for name, each in run.summaries.items() if each.unmet]
    if not missed:
        return None
    name, worst = max(missed, key=lambda pair: (not pair[1].depends_on_network, pair[1].shortfall))
    seeds = sum(other == name for other, _ in missed)
    how_often = f"on {seeds} of {len(runs)} seeds, " if seeds < len(runs) else ""
    return worst._replace(reason=f"{how_often}{name} {worst.reason}")


def unsettled_error(runs: Iterable[RunResult], workloads: Container[str] | None = None) -> float | None:
    """The default engine's largest error among the times that it did not settle, as a share. None if it settled all."""
    accuracies = (
        fields.get("engine_accuracy")
        for run in runs
        for name, fields in run.workloads.items()
        if workloads is None or name in workloads
    )
    return max((each["error"] for each in accuracies if each and not each["settled"]), default=None)


class Timing(NamedTuple):
    of: str
    """What is timed, such as `the step` or `the mean request`."""
    time_s: float
    measure: float
    """The time for each unit of work, which also ranks designs whose runs do unequal amounts of it."""
    work_s: float
    """The time for all the work that the run stands for."""


def objective_named(name: str) -> Objective:
    objectives = get_args(Objective)
    if name.lower() not in objectives:
        raise InputError(f"there is no objective {name!r}. {nearest(name, objectives)}", place=option("objective"))
    return cast(Objective, name.lower())


def check_objective(design: Design, objective: Objective) -> None:
    without = [key for key, workload in design.workloads.items() if not workload.reports_distribution]
    if objective in ("mean", "p99") and without:
        cause = f"{objective} is over flows or requests, and {without[0]} has none."
        raise InputError(f"{cause} Use time, or choose with {argument('workloads')}.", place=option("objective"))


def own_timing(run: RunResult, workload: str) -> Timing:
    """By the workload's own measure, as `simulate` compares its runs."""
    summary = run.summaries[workload]
    of, time_s = summary.timed
    work_s = summary.work_s if time_s == summary.time_s else time_s
    return Timing(of, time_s, run.measures[workload].value, work_s)


def timing(run: RunResult, workload: str, objective: Objective) -> Timing:
    summary, own = run.summaries[workload], own_timing(run, workload)
    if objective == "auto" and not summary.is_batch:
        return own
    if objective in ("auto", "time"):
        return (
            own if own.time_s == summary.time_s else Timing("the run", summary.time_s, summary.time_s, summary.work_s)
        )
    if summary.distribution is None:  # A sweep has varied the kind.
        return own
    time_s = summary.distribution.mean if objective == "mean" else summary.distribution.p99
    return Timing("the mean latency" if objective == "mean" else "the 99th percentile", time_s, time_s, time_s)


def overall(run: RunResult, objective: Objective, workloads: Iterable[str] | None = None) -> Timing:
    """Of the named workloads, or of all. Each counts alike, however long a sample of it was simulated."""
    timings = [timing(run, name, objective) for name in (run.summaries if workloads is None else workloads)]
    if len(timings) == 1:
        return timings[0]
    return Timing(
        of="the geometric mean",
        time_s=_geometric_mean([each.time_s for each in timings]),
        measure=_geometric_mean([each.measure for each in timings]),
        work_s=sum(each.work_s for each in timings),
    )


def _geometric_mean(values: Sequence[float]) -> float:
    """Leaves out work that takes no time, which would make every design's mean zero."""
    positive = [value for value in values if value > 0]
    return math.prod(value ** (1 / len(positive)) for value in positive)


def resolved(objective: Objective, run: RunResult) -> Objective:
    """The objective that `auto` comes to for all the run's workloads, if there is one."""
    if objective != "auto" or not run.summaries:
        return objective
    times = [(timing(run, name, "auto").time_s, summary) for name, summary in run.summaries.items()]
    if all(time_s == summary.time_s for time_s, summary in times):
        return "time"
    if all(summary.distribution and time_s == summary.distribution.mean for time_s, summary in times):
        return "mean"
    return "auto"


class HourlyCost(NamedTuple):
    """Of the whole cluster."""

    gpus: int
    gpu_hour_usd: float
    life_hours: float
    """Those over which the networks are paid off."""
    network_usd: float
    energy_usd: float

    @classmethod
    def of(cls, design: Design, cost: Cost) -> "HourlyCost":
        life_hours = design.costing.years * HOURS_PER_YEAR
        energy_usd = cost.energy_usd_per_year / HOURS_PER_YEAR
        network_usd = cost.cost_usd / life_hours + cost.upkeep_usd_per_year / HOURS_PER_YEAR
        return cls(cost.gpus, design.costing.gpu_hour_usd, life_hours, network_usd, energy_usd)

    @property
    def gpus_usd(self) -> float:
        return self.gpus * self.gpu_hour_usd

    @property
    def usd(self) -> float:
        return self.gpus_usd + (self.network_usd + self.energy_usd)


class Score(NamedTuple):
    times: Sequence[float]
    """One for each seed, or just one if seeds change nothing."""
    price: float = 1
    """Of an hour. Designs that share their hardware need none."""
    error_bars: Sequence[ErrorBar | None] = ()
    """One for each workload in its times."""
    unsettled: float | None = None
    """As `unsettled_error` gives it."""

    @property
    def money(self) -> list[float]:
        return [self.price * time for time in self.times]

    @property
    def mean(self) -> float:
        return fmean(self.money)

    def is_faster_than(self, other: "Score") -> bool:
        saved, margin = gain(other.times, self.times)
        return saved > max(margin, RESOLUTION)

    def beats(self, other: "Score") -> bool:
        is_resolved = self.price < other.price or self.is_faster_than(other)
        return is_resolved and clearly_less(self.money, other.money) and not self.is_within_error_of(other)

    def is_within_error_of(self, other: "Score") -> bool:
        return bool(margin := self.margin(other)) and abs(math.log(self.mean / other.mean)) < margin

    def margin(self, other: "Score") -> float:
        """The half-width of the 80% interval of the logarithm of their ratio. The error that both share cancels."""
        if not (self.mean and other.mean):
            return 0
        # Each design has its own samples, so their error does not cancel.
        of_samples = math.log1p(max(self.unsettled or 0, other.unsettled or 0))
        if not (self.error_bars and other.error_bars):
            return of_samples
        apart = math.log(fmean(self.times) / fmean(other.times))
        pairs = zip(self.error_bars, other.error_bars, strict=True)
        of_models = fmean(unshared(ours, theirs, apart) if ours and theirs else 0 for ours, theirs in pairs)
        return max(of_models, of_samples)


def rank(scores: Mapping[_Key, Score]) -> tuple[list[_Key], list[_Key]]:
    """All by their money, the least first, and those of the others that the first does not beat."""
    order = sorted(scores, key=lambda key: scores[key].mean)
    return order, [key for key in order[1:] if not scores[order[0]].beats(scores[key])]
