"""Going through candidates from the cheapest up, and keeping each that qualifies and is faster than all before it.

A candidate waits at the least that it can cost, and is priced only if the frontier gets that far and it may still win.
Then it waits again, at its price, to be simulated.
"""

import heapq
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import NamedTuple

from railwright.run.workload import ProgressCallback
from railwright.studies.ranking import RESOLUTION
from railwright.studies.recommending.networks.candidate import Candidate
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.pricing import PricedNetwork, Pricer
from railwright.studies.recommending.networks.trials import SimulatedNetwork, Trials, class_of
from railwright.studies.runs.lookahead import GetRuns, Lookahead, NotRunYet, Task

SECOND_SEED_WITHIN = 1.1
"""A candidate gets a second seed if its first is within this factor of the time to beat."""


class _Waiting(NamedTuple):
    """These sort by their first three fields, which no two share."""

    usd: int
    power_w: float
    """Below zero until it is priced, so that all which may cost the same are priced first."""
    position: int
    candidate: Candidate | None
    priced: PricedNetwork | None = None

    @classmethod
    def at_its_price(cls, priced: PricedNetwork, position: int) -> "_Waiting":
        return cls(round(priced.cost.cost_usd), priced.cost.power_w, position, priced.candidate, priced)


@dataclass
class Search:
    """How far it has come."""

    waiting: list[_Waiting]
    """A heap."""
    steps: list[SimulatedNetwork] = field(default_factory=list)
    wirings: set[Hashable] = field(default_factory=set)
    priced: list[Candidate] = field(default_factory=list)
    qualified: list[SimulatedNetwork] = field(default_factory=list)
    disqualified: list[SimulatedNetwork] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def frontier(self) -> list[SimulatedNetwork]:
        return _without_false_savings(self.steps)

    def fork(self) -> "Search":
        """With all that later decisions depend on."""
        return Search(list(self.waiting), list(self.steps), set(self.wirings))


class FrontierSearch:
    def __init__(self, pricer: Pricer, trials: Trials, limits: Limits, runs: Lookahead, exhaustive: bool) -> None:
        self._pricer, self._trials, self._limits, self._runs = pricer, trials, limits, runs
        self._exhaustive = exhaustive
        self._bounds_s: dict[Hashable, float] = {}

    def run(
        self, floors_usd: Mapping[Candidate, float], own: PricedNetwork | None, progress: ProgressCallback
    ) -> Search:
        """`own` is the design's network, if that competes."""
        floors_usd = {each: usd for each, usd in floors_usd.items() if usd <= (self._limits.budget_usd or math.inf)}
        if not self._exhaustive:
            self._bounds_s = self._trials.lower_bounds_s(floors_usd, self._runs.results)
        waiting = [_Waiting(math.floor(usd), -1, at, each) for at, (each, usd) in enumerate(floors_usd.items())]
        if own and self._limits.met_by(own.cost):
            waiting.append(_Waiting.at_its_price(own, -1))
        search = Search(sorted(waiting))
        while search.waiting:
            progress("Simulating", 1 - len(search.waiting) / len(waiting))
            first = heapq.heappop(search.waiting)
            self._take(first, search, partial(self._runs.results, expected=partial(self._expected, first, search)))
        return search

    def _expected(self, first: _Waiting, search: Search) -> Iterator[Task]:
        """What the search goes on to need, if the runs that it waits for bring no surprise."""
        guess = search.fork()
        heapq.heappush(guess.waiting, first)
        while guess.waiting:
            each = heapq.heappop(guess.waiting)
            try:
                self._take(each, guess, self._runs.known)
            except NotRunYet as pending:
                yield from pending.tasks
                if each.priced:
                    self._presume(each.priced, guess)

    def _presume(self, priced: PricedNetwork, guess: Search) -> None:
        """That its first run on flows, if that has ended, stands for all others."""
        with suppress(NotRunYet):
            first = self._trials.screened(priced, 1, self._runs.known)
            if not (first.error or first.unmet) and first.time_s < _time_to_beat(guess.steps):
                guess.steps.append(first)

    def _take(self, each: _Waiting, search: Search, get: GetRuns) -> None:
        """It changes `search` only after its last call of `get`."""
        if self._bounds_s.get(class_of(each.candidate), 0) >= _time_to_beat(search.steps):
            return
        if each.priced:
            self._simulate(each.priced, search, get)
            return
        assert each.candidate is not None
        (run,) = get([self._pricer.task(each.candidate)])
        search.priced.append(each.candidate)
        if (priced := self._pricer.priced(each.candidate, run)) and priced.wiring not in search.wirings:
            search.wirings.add(priced.wiring)
            if self._limits.met_by(priced.cost):
                heapq.heappush(search.waiting, _Waiting.at_its_price(priced, each.position))

    def _simulate(self, priced: PricedNetwork, search: Search, get: GetRuns) -> None:
        steps = search.steps
        simulated = self._screened(priced, _time_to_beat(steps), get)
        is_finalist = (
            not (simulated.error or simulated.unmet)
            and len(simulated.runs) == len(self._trials.seeds_of(priced))
            and (not steps or simulated.score.is_faster_than(steps[-1].to_beat))
        )
        if is_finalist:
            simulated = self._trials.confirmed(simulated, get)
        if error := simulated.error:
            search.errors.append(error)
        elif unmet := simulated.unmet:
            search.disqualified.append(simulated)
            if not unmet.depends_on_network:
                search.waiting.clear()
        else:
            search.qualified.append(simulated)
            if is_finalist and (not steps or simulated.score.is_faster_than(steps[-1].score)):
                steps.append(simulated)

    def _screened(self, priced: PricedNetwork, to_beat_s: float, get: GetRuns) -> SimulatedNetwork:
        """On one seed, on two if an unlucky one may have kept it behind, and on all if either was fast enough."""
        simulated = self._trials.screened(priced, 1, get)
        if simulated.error or simulated.unmet:
            return simulated
        if not self._exhaustive:
            if to_beat_s <= simulated.time_s < to_beat_s * SECOND_SEED_WITHIN:
                simulated = self._trials.screened(priced, 2, get)
            if min(simulated.times_s) >= to_beat_s:
                return simulated
        return self._trials.screened(priced, len(self._trials.seeds), get)


def _time_to_beat(frontier: Sequence[SimulatedNetwork]) -> float:
    """For one of a candidate's first two runs. Their seeds may be slow ones for all designs."""
    if not frontier:
        return float("inf")
    times_s = frontier[-1].to_beat.times
    return max(fmean(times_s), *times_s[:2]) * (1 - RESOLUTION)


def _without_false_savings(frontier: Sequence[SimulatedNetwork]) -> list[SimulatedNetwork]:
    """Leaves out each that costs next to the same as a faster one."""
    kept: list[SimulatedNetwork] = []
    for each in reversed(frontier):
        if not kept or each.priced.cost.cost_usd < kept[-1].priced.cost.cost_usd * (1 - RESOLUTION):
            kept.append(each)
    return kept[::-1]
