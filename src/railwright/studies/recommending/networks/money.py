"""What the work costs from start to end, GPUs included."""

import math
from collections.abc import Sequence
from statistics import fmean

from railwright.design import Design
from railwright.planning.records import HOURS_PER_YEAR
from railwright.results.records import Record
from railwright.studies.runs.result import Cost, RunResult
from railwright.studies.trials.money import rate_of
from railwright.studies.trials.objective import Objective, seconds


class Bill(Record):
    duration_s: float
    gpus_usd: float
    network_usd: float
    """The share of its price that is written off in that time."""
    energy_usd: float
    """For the network."""
    total_usd: float


def bill_for(design: Design, cost: Cost, runs: Sequence[RunResult], objective: Objective) -> Bill:
    rate, hours = rate_of(design, cost), fmean(_work_s(run, objective) for run in runs if not run.failure) / 3600
    return Bill(
        duration_s=hours * 3600,
        gpus_usd=rate.gpus * rate.gpu_hour_usd * hours,
        network_usd=cost.cost_usd / rate.life_hours * hours,
        energy_usd=cost.energy_usd_per_year / HOURS_PER_YEAR * hours,
        total_usd=rate.usd_per_hour * hours,
    )


def holding_range(chosen: Bill, others: Sequence[Bill], gpus: int) -> tuple[float, float | None]:
    """The prices of a GPU-hour between which the chosen one stays the cheapest. None is no upper end."""
    low, high = 0.0, math.inf
    for other in others:
        dearer_usd = other.network_usd + other.energy_usd - chosen.network_usd - chosen.energy_usd
        if saved_hours := gpus * (chosen.duration_s - other.duration_s) / 3600:
            even = dearer_usd / saved_hours
            low, high = (low, min(high, even)) if saved_hours > 0 else (max(low, even), high)
    return low, None if math.isinf(high) else high


def _work_s(run: RunResult, objective: Objective) -> float:
    """A training job runs until its `tokens` are done, and any other workload once."""
    if objective != "time":
        return seconds(run, objective)
    return float(sum(each.get("time_to_train_s", each["time_s"]) for each in run.workloads.values()))
