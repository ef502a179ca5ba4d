"""The verdict in one sentence."""

from collections.abc import Sequence
from math import log
from statistics import fmean
from typing import Any

from railwright.results.workloads.training import TRAFFIC
from railwright.studies.comparing.entrant import Entrant
from railwright.studies.trials.spread import clearly_less
from railwright.units import format_seconds
from railwright.wording import listed

_LEAST_SHOWN = 0.001
_STEP_PARTS = {key: f"waiting for {name} traffic" for key, name in TRAFFIC.items()} | {
    "compute": "computing",
    "bubble": "in the pipeline bubble",
    "overlap": "slowed by traffic beside its compute",
    "imbalance": "waiting for the busiest experts",
}


def win(winner: Entrant, rival: Entrant, by: str, ratio: float, barred: Sequence[Entrant]) -> str:
    """`ratio` is of the winner's score to that of the next best."""
    if by == "cost":
        saved = f"its network costs {_saving(winner, rival)} than that of {rival.name}"
        return f"{winner.name} wins on cost alone: {saved}{_barred(barred)}."
    if by == "time":
        saved = f"it takes {_share(1 - ratio)} less than {rival.name}"
        return f"{winner.name} wins on time alone: {saved}{_cause(winner, rival)}{_barred(barred)}."
    saved = f"it does the same work for {_share(1 - ratio)} less money than {rival.name}, GPUs included"
    return f"{winner.name} wins: {saved}, because {_reason(winner, rival)}{_barred(barred)}."


def tie(tied: Sequence[Entrant], by: str, barred: Sequence[Entrant]) -> str:
    names, seeds = listed(each.name for each in tied), max(len(each.times) for each in tied)
    what = {"money": "the money that they need for the same work", "time": "their time", "cost": "their cost"}[by]
    if any(each.times != tied[0].times for each in tied) and any(min(each.times) < max(each.times) for each in tied):
        words = (
            f"There is no clear winner between {names}: {what} differs by less than chance explains, on {seeds} seeds"
        )
    else:
        words = f"{names} tie: {what} is the same"
    if by == "money":
        cheapest, following, *_ = sorted(tied, key=_cost_usd)
        if _cost_usd(cheapest) < _cost_usd(following):
            words += f"; the network of {cheapest.name} costs {_saving(cheapest, following)}"
    return f"{words}{_barred(barred)}."


def walkover(winner: Entrant, barred: Sequence[Entrant]) -> str:
    return f"{winner.name} wins as the only design without an error{_barred(barred)}."


def _reason(winner: Entrant, rival: Entrant) -> str:
    assert winner.rate
    assert rival.rate
    cheaper = winner.rate.usd_per_hour < rival.rate.usd_per_hour
    price = _price(winner, rival)
    apart = abs(winner.time / rival.time - 1)
    if cheaper and apart < _LEAST_SHOWN:
        return f"{price} and its time is {'the same' if apart < 1e-9 else 'within 0.1%'}"
    if clearly_less(winner.times, rival.times):
        faster = f"it takes {_share(1 - winner.time / rival.time)} less time{_cause(winner, rival)}"
        return f"{faster}{' and' if cheaper else ', although'} {price}" if price else faster
    if clearly_less(rival.times, winner.times):
        return f"{price}, although it takes {_share(winner.time / rival.time - 1)} more time{_cause(rival, winner)}"
    return f"{price} and its time is no different beyond chance" if price else "it is slightly faster"


def _price(winner: Entrant, rival: Entrant) -> str:
    """What makes an hour of the winner cheaper or dearer."""
    ours, theirs = winner.rate, rival.rate
    assert ours
    assert theirs
    if ours.usd_per_hour == theirs.usd_per_hour:
        return ""
    cheaper = ours.usd_per_hour < theirs.usd_per_hour
    same_gpus = ours.gpus * ours.gpu_hour_usd == theirs.gpus * theirs.gpu_hour_usd
    if same_gpus and _cost_usd(winner) != _cost_usd(rival) and cheaper == (_cost_usd(winner) < _cost_usd(rival)):
        return f"its network costs {_saving(winner, rival)}"
    share = _share(abs(ours.usd_per_hour / theirs.usd_per_hour - 1))
    return f"an hour of it costs {share} {'less' if cheaper else 'more'}"


def _cause(fast: Entrant, slow: Entrant) -> str:
    """What holds the slower design back, in the workload where it loses most."""
    name = max(fast.shared, key=lambda name: log(slow.spread[name].measure / fast.spread[name].measure))
    ours, theirs = fast.results[0].workloads[name], slow.results[0].workloads[name]
    where = f"{name} on {slow.name}"
    if ours.get("gpus") != theirs.get("gpus"):
        return f" ({where} has {theirs['gpus']:,} GPUs against {ours['gpus']:,})"
    if ours["kind"] == "training" and ours["global_batch"] == theirs["global_batch"]:
        lost_s = {part: _spent_s(slow, name, part) - _spent_s(fast, name, part) for part in theirs["breakdown_s"]}
        part = max(lost_s, key=lost_s.__getitem__)
        if lost_s[part] > 0:
            doing = _STEP_PARTS.get(part, f"on {part}")
            return f" ({where} spends {format_seconds(lost_s[part])} more of each step {doing})"
    ours_worst, worst = _worst_link(ours), _worst_link(theirs)
    if worst and worst["share_of_line_rate"] < (ours_worst["share_of_line_rate"] if ours_worst else 1):
        return f" ({where} is held to {worst['share_of_line_rate']:.0%} of line rate by {worst['tier']} links)"
    slower, faster = (format_seconds(each.spread[name].mean_s) for each in (slow, fast))
    return f" (in {where}, {slow.spread[name].of} takes {slower} against {faster})"


def _worst_link(workload: dict[str, Any]) -> dict[str, Any] | None:
    in_fabric = (each for each in workload["bottlenecks"] if each["between_switches"])
    return min(in_fabric, key=lambda each: each["share_of_line_rate"], default=None)


def _spent_s(entrant: Entrant, workload: str, part: str) -> float:
    return fmean(result.workloads[workload]["breakdown_s"].get(part, 0) for result in entrant.results)


def _cost_usd(entrant: Entrant) -> float:
    return entrant.cost.cost_usd if entrant.cost else 0


def _saving(ours: Entrant, theirs: Entrant) -> str:
    more = _cost_usd(ours) - _cost_usd(theirs)
    return f"${float(f'{abs(more):.3g}'):,.0f} {'more' if more > 0 else 'less'}"


def _barred(barred: Sequence[Entrant]) -> str:
    errors = [f"{each.name} ({each.error})" for each in barred]
    return f"; an error rules out {listed(errors)}" if errors else ""


def _share(share: float) -> str:
    if share < _LEAST_SHOWN:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 or 0.99 < share < 1 else f"{share:,.0%}"
