"""The verdict in one sentence."""

from collections.abc import Mapping, Sequence
from math import expm1, isclose, log
from operator import itemgetter
from statistics import fmean
from typing import Any

from railwright.studies.comparing.alternative import Alternative
from railwright.studies.comparing.result import Criterion
from railwright.studies.ranking import RESOLUTION, Score
from railwright.studies.significance import ROUNDING, clearly_less
from railwright.units import format_seconds
from railwright.wording import listed

_LEAST_SHOWN = 0.001


def win(
    winner: Alternative,
    rival: Alternative,
    by: Criterion,
    ratio: float,
    excluded: Sequence[Alternative],
    is_same_work: bool,
) -> str:
    """`ratio` is of the winner's score to that of the next best."""
    if by == "cost":
        saved = f"its network costs {_saving(winner, rival)} than that of {rival.name}"
        return f"{winner.name} wins on cost alone: {saved}{_exclusions(excluded)}."
    if by == "time":
        saved = f"it takes {_share(1 - ratio)} less than {rival.name}"
        return f"{winner.name} wins on time alone: {saved}{_cause(winner, rival)}{_exclusions(excluded)}."
    work = "the same work" if is_same_work else "its own, different work"
    saved = f"it does {work} for {_share(1 - ratio)} less money than {rival.name}, GPUs included"
    return f"{winner.name} wins: {saved}, because {_reason(winner, rival)}{_exclusions(excluded)}."


def tie(tied: Mapping[Alternative, Score], by: Criterion, excluded: Sequence[Alternative], is_same_work: bool) -> str:
    """The first has the least score."""
    names = listed(each.name for each in tied)
    first, *others = tied.values()
    work = "the same work" if is_same_work else "their different work"
    what = {"money": f"the money that they need for {work}", "time": "their time", "cost": "their cost"}[by]
    if all(other.mean <= first.mean * (1 + ROUNDING) for other in others):
        words = f"{names} tie: {what} is the same"
    elif within := [other for other in others if first.is_within_error_of(other)]:
        lead, margin = within[0].mean / first.mean - 1, expm1(first.margin(within[0]))
        why = f"{what} differs by {_share(lead)}, and the error that they do not share is {_share(margin)}"
        words = f"There is no clear winner between {names}: {why}"
    elif any(clearly_less(first.money, other.money) for other in others):
        why = f"their times differ by less than the models resolve, which is {RESOLUTION:.1%}"
        if not all(clearly_less(first.money, other.money) for other in others):
            why += ", or than chance explains"
        words = f"There is no clear winner between {names}: {why}"
    else:
        why = f"{what} differs by less than chance explains, on {max(len(each.times) for each in tied)} seeds"
        words = f"There is no clear winner between {names}: {why}"
    if by == "money":
        cheapest, following, *_ = sorted(tied, key=_cost_usd)
        if _cost_usd(cheapest) < _cost_usd(following):
            words += f"; the network of {cheapest.name} costs {_saving(cheapest, following)}"
    return f"{words}{_exclusions(excluded)}."


def only_one_left(winner: Alternative, excluded: Sequence[Alternative]) -> str:
    return f"{winner.name} wins as the only design that is not ruled out{_exclusions(excluded)}."


def none_qualifies(excluded: Sequence[Alternative]) -> str:
    return f"No design qualifies{_exclusions(excluded)}."


def undecided(excluded: Sequence[Alternative]) -> str:
    return f"Nothing decides: the designs share no workload, and not all have a price{_exclusions(excluded)}."


def _reason(winner: Alternative, rival: Alternative) -> str:
    assert winner.hourly
    assert rival.hourly
    cheaper = winner.hourly.usd < rival.hourly.usd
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


def _price(winner: Alternative, rival: Alternative) -> str:
    """What makes an hour of the winner cheaper or costlier."""
    ours, theirs = winner.hourly, rival.hourly
    assert ours
    assert theirs
    if ours.usd == theirs.usd:
        return ""
    cheaper = ours.usd < theirs.usd
    same_gpus = ours.gpus_usd == theirs.gpus_usd
    if same_gpus and _cost_usd(winner) != _cost_usd(rival) and cheaper == (_cost_usd(winner) < _cost_usd(rival)):
        return f"its network costs {_saving(winner, rival)}"
    share = _share(abs(ours.usd / theirs.usd - 1))
    return f"an hour of it costs {share} {'less' if cheaper else 'more'}"


def _cause(fast: Alternative, slow: Alternative) -> str:
    """What holds the slower design back, in the workload where it loses most."""
    name = max(fast.shared, key=lambda name: log(slow.spread[name].measure / fast.spread[name].measure))
    ours, theirs = fast.runs[0].workloads[name], slow.runs[0].workloads[name]
    where = f"{name} on {slow.name}"
    if ours.get("gpus") != theirs.get("gpus"):
        return f" ({where} has {theirs['gpus']:,} GPUs against {ours['gpus']:,})"
    if lost := _part_that_loses_most(fast, slow, name):
        return f" ({where} spends {format_seconds(lost[1])} more {lost[0]})"
    ours_worst, worst = _worst_link(ours), _worst_link(theirs)
    if worst and worst["share_of_line_rate"] < (ours_worst["share_of_line_rate"] if ours_worst else 1):
        return f" ({where} is held to {worst['share_of_line_rate']:.0%} of line rate by {worst['tier']} links)"
    slower, faster = (each.spread[name].mean_text for each in (slow, fast))
    return f" (in {where}, {slow.spread[name].of} takes {slower} against {faster})"


def _worst_link(workload: dict[str, Any]) -> dict[str, Any] | None:
    in_fabric = (each for each in workload["bottlenecks"] if each["between_switches"])
    return min(in_fabric, key=lambda each: each["share_of_line_rate"], default=None)


def _part_that_loses_most(fast: Alternative, slow: Alternative, workload: str) -> tuple[str, float] | None:
    """Of the workload's breakdown. Parts compare only between runs that do the same amount of work."""

    def spent_s(alternative: Alternative, part: str) -> float:
        return fmean(run.summaries[workload].breakdown.get(part, 0) for run in alternative.runs)

    if not isclose(*(each.spread[workload].mean_s / each.spread[workload].measure for each in (fast, slow))):
        return None
    lost_s = {part: spent_s(slow, part) - spent_s(fast, part) for part in slow.runs[0].summaries[workload].breakdown}
    return max(((part, time_s) for part, time_s in lost_s.items() if time_s > 0), key=itemgetter(1), default=None)


def _cost_usd(alternative: Alternative) -> float:
    return alternative.cost.cost_usd if alternative.cost else 0


def _saving(ours: Alternative, theirs: Alternative) -> str:
    more = _cost_usd(ours) - _cost_usd(theirs)
    return f"${float(f'{abs(more):.3g}'):,.0f} {'more' if more > 0 else 'less'}"


def _exclusions(excluded: Sequence[Alternative]) -> str:
    clauses = [f"; {each.name} is ruled out, as {each.unmet.reason}" for each in excluded if each.unmet]
    if errors := [f"{each.name} ({each.error})" for each in excluded if not each.unmet]:
        clauses.append(f"; an error rules out {listed(errors)}")
    return "".join(clauses)


def _share(share: float) -> str:
    if share < _LEAST_SHOWN:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 or 0.99 < share < 1 else f"{share:,.0%}"
