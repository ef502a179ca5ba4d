"""Simulating one network: on flows with more and more seeds, and then on the design's own engine."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from railwright.design import Design
from railwright.results.records import Unmet
from railwright.studies.ranking import HourlyCost, Objective, Score, overall, unmet_requirement, unsettled_error
from railwright.studies.recommending.networks.candidate import BackendSwapper, Candidate, Shape, TransportChoice
from railwright.studies.recommending.networks.pricing import PricedNetwork
from railwright.studies.runs.lookahead import GetRuns, Task
from railwright.studies.runs.result import RunResult
from railwright.studies.scope import for_screening
from railwright.studies.seeds import SEED_KEY, random_inputs, redraws_on_flows, seeds_after, with_samples_of

FLOWS_HOLD_WITHIN = 1.1
"""Packets slow most networks a little. A finalist that they slow by more lets in others that it beat on flows."""
_ONE_SWITCH = {"base": "generic", "ports": 65536, "latency": 0, "power": 0}


class SimulatedNetwork(NamedTuple):
    priced: PricedNetwork
    runs: list[RunResult]
    times_s: list[float]
    """One for each seed that it was run on."""
    on_flows_s: Sequence[float] = ()
    """The same as it was screened, if it has since run on `auto`."""

    @property
    def time_s(self) -> float:
        return fmean(self.times_s)

    @property
    def hourly(self) -> HourlyCost:
        return HourlyCost.of(self.priced.design, self.priced.cost)

    @property
    def score(self) -> Score:
        error_bars = [each.error_bar for each in self.runs[0].summaries.values()]
        return Score(self.times_s, self.hourly.usd, error_bars, unsettled_error(self.runs))

    @property
    def to_beat(self) -> Score:
        """For a candidate that has only been screened."""
        both = zip(self.on_flows_s or self.times_s, self.times_s, strict=True)
        return Score([max(on_flows_s, time_s / FLOWS_HOLD_WITHIN) for on_flows_s, time_s in both], self.hourly.usd)

    @property
    def unmet(self) -> Unmet | None:
        return unmet_requirement(self.runs)

    @property
    def error(self) -> str | None:
        return next(filter(None, map(run_error, self.runs)), None)


def run_error(run: RunResult) -> str | None:
    """Why the run failed, or its first finding that is an error, other than an unmet requirement."""
    if run.failure:
        return run.failure.cause
    requirements = {each.unmet.rule for each in run.summaries.values() if each.unmet}
    errors = (each for each in run.findings if each.severity == "error" and each.rule not in requirements)
    return next((each.message for each in errors), None)


class Trials:
    def __init__(self, design: Design, objective: Objective, seeds: int) -> None:
        self._design, self._objective = design, objective
        self._screens = for_screening(design) is not design
        self.seeds = seeds_after(design, 0, seeds)

    def own_task(self) -> Task:
        """Prices and simulates the design as it is."""
        return self._task(None, self._design, self.seeds[0], on_flows=False)._replace(price=True)

    def baseline(self, priced: PricedNetwork, first: RunResult, get: GetRuns) -> SimulatedNetwork:
        """On the design's own engine, and all seeds."""
        if len(self.seeds) > 1 and redraws_on_flows(priced.design, first):
            on_flows = get(self._tasks(priced, self.seeds, on_flows=True))
            if not on_flows[0].failure:
                return self._simulated(priced, with_samples_of(first, on_flows))
        later = self.seeds_of(priced)[1:]
        return self._simulated(priced, [first, *get(self._tasks(priced, later, on_flows=False))])

    def seeds_of(self, priced: PricedNetwork) -> list[int]:
        return self.seeds if random_inputs(priced.design) else self.seeds[:1]

    def screened(self, priced: PricedNetwork, seeds: int, get: GetRuns) -> SimulatedNetwork:
        """On up to that many seeds."""
        return self._simulated(priced, get(self._tasks(priced, self.seeds_of(priced)[:seeds], on_flows=True)))

    def confirmed(self, screened: SimulatedNetwork, get: GetRuns) -> SimulatedNetwork:
        if not self._screens:
            return screened
        first, *later = self._tasks(screened.priced, self.seeds_of(screened.priced), on_flows=False)
        (run,) = get([first])
        runs = with_samples_of(run, screened.runs) if run.took_samples else [run, *get(later)]
        return self._simulated(screened.priced, runs)._replace(on_flows_s=screened.times_s)

    def lower_bounds_s(self, candidates: Iterable[Candidate], get: GetRuns) -> dict[Hashable, float]:
        """By `class_of`: the time on one switch without delay, which no real wiring beats.

        Queues and failures can act otherwise on another wiring, so with them there are no bounds.
        """
        if self._design.simulation.engine == "packet" or self._design.failures:
            return {}
        classes: dict[Hashable, list[Candidate]] = {}
        for each in candidates:
            if key := class_of(each):
                classes.setdefault(key, []).append(each)
        runs = get([Task(("bound", key), partial(self._on_one_switch, members)) for key, members in classes.items()])
        found = zip(classes, runs, strict=True)
        return {key: overall(run, self._objective).time_s for key, run in found if not run.failure}

    def _on_one_switch(self, members: Sequence[Candidate]) -> Design:
        reduces = any(each.hardware.switch and each.hardware.switch.part.reduces for each in members)
        hardware = members[0].hardware
        hardware = hardware._replace(transport=TransportChoice(hardware.transport.kind, "adaptive"))
        switch = _ONE_SWITCH | {"reduces": reduces}
        return for_screening(BackendSwapper(self._design).design(Candidate(hardware, Shape("clos")), switch=switch))

    def _tasks(self, priced: PricedNetwork, seeds: Sequence[int], on_flows: bool) -> list[Task]:
        return [self._task(priced.candidate, priced.design, seed, on_flows and self._screens) for seed in seeds]

    def _task(self, candidate: Candidate | None, design: Design, seed: int, on_flows: bool) -> Task:
        def to_run() -> Design:
            seeded = design if seed == design.simulation.seed else design.changed({SEED_KEY: seed})
            return for_screening(seeded) if on_flows else seeded

        return Task((candidate, seed, on_flows), to_run)

    def _simulated(self, priced: PricedNetwork, runs: list[RunResult]) -> SimulatedNetwork:
        return SimulatedNetwork(priced, runs, [overall(run, self._objective).time_s for run in runs if not run.failure])


def class_of(candidate: Candidate | None) -> Hashable:
    """Those that share a lower bound. None has none: the design as it is, or a torus, with collectives of its own."""
    if candidate is None or candidate.hardware.switch is None:
        return None
    hardware = candidate.hardware
    return hardware.nic_bps, hardware.transport.kind, hardware.nic, hardware.planes
