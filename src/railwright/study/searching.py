"""What studies share: the workloads that count, the time that they are judged by, and its noise."""

import math
import statistics
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Literal, cast, get_args

from railwright.errors import InputError, nearest
from railwright.spec import Design
from railwright.study.runs import RunResult

Objective = Literal["time", "mean", "p99"]
Setting = str | int | float | bool

MAX_SEEDS = 100
_DISTRIBUTIONS = {"flows": "fct_s", "inference": "latency_s"}
_STUDENT_95 = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)
"""Two-sided, from one degree of freedom. With more than are listed, the last errs on the safe side."""


def narrowed(design: Design, workloads: str | Sequence[str]) -> Design:
    """With the named workloads alone, or all, and without the reruns that `simulate` adds."""
    with design.locating("workloads"):
        if not design.workloads:
            raise InputError("a study needs one to judge by. Add one, such as `workloads: {train: training}`.")
    workloads = [workloads] if isinstance(workloads, str) else workloads
    for name in workloads:
        if name not in design.workloads:
            raise InputError(f"there is no workload {name!r}. {nearest(name, design.workloads)}", place="--workload")
    kept = {*workloads, *(design.workloads[name].serves for name in workloads)} or set(design.workloads)
    dropped = {name: None for name in design.workloads if name not in kept}
    return design.changed({"workloads": dropped, "simulation.what_if": False, "simulation.rank_failures": None})


def objective_for(design: Design, name: str) -> Objective:
    if name.lower() not in get_args(Objective):
        raise InputError(f"there is no objective {name!r}. {nearest(name, get_args(Objective))}", place="--objective")
    others = [key for key, workload in design.workloads.items() if workload.kind not in _DISTRIBUTIONS]
    if name.lower() != "time" and others:
        cause = f"{name} is over flows or requests, and {others[0]} has none. Use time, or choose with --workload."
        raise InputError(cause, place="--objective")
    return cast(Objective, name.lower())


def seconds(run: RunResult, objective: Objective) -> float:
    """Summed over the workloads."""
    if objective == "time":
        return run.time_s
    return float(sum(each[_DISTRIBUTIONS[each["kind"]]][objective] for each in run.workloads.values()))


def unseen(run: RunResult) -> list[str]:
    """What it cannot see, without advice on options that only `simulate` has."""
    return [sentence for sentence in run.cannot_see if "--engine" not in sentence]


def check_count(count: int, least: int, most: int, place: str) -> None:
    if not least <= count <= most:
        raise InputError(f"must be from {least} to {most:,}, not {count}", place=place)


def seeds_after(design: Design, skipped: int, count: int) -> list[int]:
    """Counted on from the design's own."""
    return [(design.simulation.seed + at) % 2**63 for at in range(skipped, skipped + count)]


def gain(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The share of the time that is saved, and the half-width of its 95% interval.

    Runs are paired by seed, and a lone value stands for every seed.
    """
    pairs = islice(zip(cycle(before), cycle(after)), max(len(before), len(after), 2))
    saved, usual = [old - new for old, new in pairs], statistics.fmean(before) or math.inf
    error = statistics.stdev(saved) / math.sqrt(len(saved))
    return statistics.fmean(saved) / usual, _STUDENT_95[min(len(saved) - 1, len(_STUDENT_95)) - 1] * error / usual
