"""Which design wins."""

from collections.abc import Sequence

from railwright.studies.comparing import sentence
from railwright.studies.comparing.alternative import Alternative
from railwright.studies.comparing.break_even import Outlay, break_evens, rests_on_estimates
from railwright.studies.comparing.result import Criterion, Verdict
from railwright.studies.ranking import Score, rank


def eligible(alternatives: Sequence[Alternative]) -> list[Alternative]:
    """Those that may win. They qualify, and have an error only if all that qualify have one."""
    qualified = [each for each in alternatives if not each.unmet]
    return [each for each in qualified if not each.error] or qualified


def decide(alternatives: Sequence[Alternative], is_same_work: bool) -> tuple[Verdict, Alternative]:
    """Also the design that the verdict puts first."""
    running = eligible(alternatives)
    excluded = [each for each in alternatives if each not in running]
    if not running:
        return Verdict(winner=None, tied=[], by=None, sentence=sentence.none_qualifies(excluded)), alternatives[0]
    by = _criterion(alternatives)
    if by is None:
        return Verdict(winner=None, tied=[], by=None, sentence=sentence.undecided(excluded)), running[0]

    scores = {each: _score(each, by) for each in running}
    (first, *rivals), tied = rank(scores)
    if tied:
        words = sentence.tie({each: scores[each] for each in (first, *tied)}, by, excluded, is_same_work)
        verdict = Verdict(winner=None, tied=[each.name for each in (first, *tied)], by=by, sentence=words)
    elif rivals:
        words = sentence.win(first, rivals[0], by, scores[first].mean / scores[rivals[0]].mean, excluded, is_same_work)
        verdict = Verdict(winner=first.name, tied=[], by=by, sentence=words)
    else:
        return Verdict(winner=first.name, tied=[], by=by, sentence=sentence.only_one_left(first, excluded)), first

    # A lead inside the models' error still has prices at which it ends. One that is chance has none.
    if by != "time" and all(scores[first].is_within_error_of(scores[each]) for each in tied):
        winner, *others = (_outlay(each, scores[each].mean, by) for each in (first, *rivals))
        prices = {"break_even": break_evens(winner, others), "rests_on_estimates": rests_on_estimates(winner, others)}
        verdict = verdict.model_copy(update=prices)
    return verdict, first


def _criterion(alternatives: Sequence[Alternative]) -> Criterion | None:
    priced = all(each.cost for each in alternatives)
    if alternatives[0].shared:
        return "money" if priced else "time"
    return "cost" if priced else None


def _score(alternative: Alternative, by: Criterion) -> Score:
    if by == "time":
        return Score(alternative.times, error_bars=alternative.error_bars, unsettled=alternative.unsettled)
    assert alternative.cost
    assert alternative.hourly
    price = alternative.cost.cost_usd if by == "cost" else alternative.hourly.usd
    return Score(alternative.times, price, alternative.error_bars, alternative.unsettled)


def _outlay(alternative: Alternative, money: float, by: Criterion) -> Outlay:
    if by == "cost":
        return Outlay(alternative, money, network_weight=1, gpu_weight=0)
    hourly, time = alternative.hourly, alternative.time
    assert hourly
    return Outlay(alternative, money, network_weight=time / hourly.life_hours, gpu_weight=time * hourly.gpus)
