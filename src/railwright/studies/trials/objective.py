"""What a study is asked: the workloads that count, and the time that they are judged by."""

from collections.abc import Sequence
from typing import Literal, cast, get_args

from railwright.caller import argument, option
from railwright.design import Design
from railwright.design.origin import locating
from railwright.errors import InputError, nearest
from railwright.studies.runs.result import RunResult

Objective = Literal["time", "mean", "p99"]

_DISTRIBUTIONS = {"flows": "fct_s", "inference": "latency_s"}


def narrowed(design: Design, workloads: str | Sequence[str]) -> Design:
    """With the named workloads alone, and the training jobs that they serve. Without names it stays whole."""
    names = [workloads] if isinstance(workloads, str) else workloads
    if not names:
        return design
    _check_has_work(design)
    for name in names:
        if name not in design.workloads:
            raise InputError(
                f"there is no workload {name!r}. {nearest(name, design.workloads)}", place=option("workloads")
            )
    kept = {*names, *(design.workloads[name].serves for name in names)}
    return design.changed({"workloads": {name: None for name in design.workloads if name not in kept}})


def for_search(design: Design, workloads: str | Sequence[str]) -> Design:
    """Narrowed, and without the reruns that `simulate` adds."""
    _check_has_work(design)
    return narrowed(design, workloads).changed({"simulation.what_if": False, "simulation.rank_failures": None})


def _check_has_work(design: Design) -> None:
    with locating(design, "workloads"):
        if not design.workloads:
            raise InputError("a study needs one to judge by. Add one, such as `workloads: {train: training}`.")


def objective_for(design: Design, name: str) -> Objective:
    if name.lower() not in get_args(Objective):
        raise InputError(
            f"there is no objective {name!r}. {nearest(name, get_args(Objective))}", place=option("objective")
        )
    others = [key for key, workload in design.workloads.items() if workload.kind not in _DISTRIBUTIONS]
    if name.lower() != "time" and others:
        cause = f"{name} is over flows or requests, and {others[0]} has none."
        cause += f" Use time, or choose with {argument('workloads')}."
        raise InputError(cause, place=option("objective"))
    return cast(Objective, name.lower())


def seconds(run: RunResult, objective: Objective) -> float:
    """Summed over the workloads."""
    if objective == "time":
        return run.time_s
    return float(sum(each[_DISTRIBUTIONS[each["kind"]]][objective] for each in run.workloads.values()))


def check_count(count: int, least: int, most: int, place: str) -> None:
    if not least <= count <= most:
        raise InputError(f"must be from {least} to {most:,}, not {count}", place=place)
