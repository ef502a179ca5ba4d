"""Which design wins."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from railwright.studies.comparing import sentence
from railwright.studies.comparing.break_even import Contender, break_evens, rests_on_estimates
from railwright.studies.comparing.entrant import Entrant
from railwright.studies.comparing.result import Verdict
from railwright.studies.trials.spread import clearly_less

_By = Literal["money", "time", "cost"]


def judge(entrants: Sequence[Entrant]) -> tuple[Verdict, Entrant]:
    """Also the design that it puts first. One with an error wins only if all have errors."""
    priced, has_work = all(each.cost for each in entrants), bool(entrants[0].shared)
    if not priced and not has_work:
        words = "Nothing decides: the designs share no workload, and not all have a price."
        return Verdict(winner=None, tied=[], by=None, sentence=words), entrants[0]
    by: _By = "cost" if not has_work else "money" if priced else "time"
    scores = {each: _scores(each, by) for each in entrants}
    ranked = sorted(entrants, key=lambda each: fmean(scores[each]))
    first, *rivals = [each for each in ranked if not each.error] or ranked
    barred = [each for each in ranked if each is not first and each not in rivals]
    if tied := [rival for rival in rivals if not clearly_less(scores[first], scores[rival])]:
        words = sentence.tie([first, *tied], by, barred)
        return Verdict(winner=None, tied=[each.name for each in (first, *tied)], by=by, sentence=words), first
    if not rivals:
        return Verdict(winner=first.name, tied=[], by=by, sentence=sentence.walkover(first, barred)), first

    ratio = fmean(scores[first]) / fmean(scores[rivals[0]])
    words = sentence.win(
        first, rivals[0], by, ratio, [each for each in barred if ranked.index(each) < ranked.index(first)]
    )
    verdict = Verdict(winner=first.name, tied=[], by=by, sentence=words)
    if by != "time":
        winner, *others = (_contender(each, fmean(scores[each]), by) for each in (first, *rivals))
        prices = {"break_even": break_evens(winner, others), "rests_on_estimates": rests_on_estimates(winner, others)}
        verdict = verdict.model_copy(update=prices)
    return verdict, first


def _scores(entrant: Entrant, by: _By) -> list[float]:
    """Seed by seed. Less is better."""
    if by == "time":
        return entrant.times
    assert entrant.cost
    assert entrant.rate
    return [entrant.cost.cost_usd] if by == "cost" else [entrant.rate.usd_per_hour * time for time in entrant.times]


def _contender(entrant: Entrant, score: float, by: _By) -> Contender:
    assert entrant.rate
    if by == "cost":
        return Contender(entrant, score, 1, 0)
    return Contender(entrant, score, entrant.time / entrant.rate.life_hours, entrant.time * entrant.rate.gpus)
