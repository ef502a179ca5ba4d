"""Simulating candidates from the cheapest up, and keeping each that is really faster than all before it."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from railwright.design import Design
from railwright.errors import InputError
from railwright.run.workload import ProgressCallback
from railwright.studies.recommending.networks.candidate import Candidate, Refitter, Shape, TransportChoice
from railwright.studies.recommending.networks.pricing import Priced
from railwright.studies.recommending.step import LEAST_STEP, is_step
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.trials.chance import SEED_KEY, left_to_chance, seeds_after
from railwright.studies.trials.objective import Objective, seconds

BAD_LUCK = 1.1
"""What one seed may add to the time of a design that is worth more seeds."""
BATCH = 16
"""Fixed, so that the result does not depend on the number of workers."""
_ONE_SWITCH = {"base": "generic", "ports": 65536, "latency": 0, "power": 0}


class Timed(NamedTuple):
    priced: Priced
    runs: list[RunResult]
    times_s: list[float]
    """One for each seed that it was run on."""

    @property
    def time_s(self) -> float:
        return fmean(self.times_s)


def fault(run: RunResult) -> str | None:
    """A job that overflows GPU memory does so on every network, which is no fault of this one."""
    if run.failure:
        return run.failure.cause
    return next((each.message for each in run.findings if each.severity == "error" and each.rule != "gpu-memory"), None)


class Walk:
    def __init__(
        self, design: Design, objective: Objective, seeds: int, runner: Runner, watch: ProgressCallback
    ) -> None:
        self._design, self._objective, self._runner, self._watch = design, objective, runner, watch
        self.seeds = seeds_after(design, 0, seeds)
        self.timed: list[Timed] = []
        self.faults: list[str] = []

    def frontier(self, candidates: Sequence[Priced], exhaustive: bool) -> list[Timed]:
        """`candidates` come cheapest first."""
        floors, waiting = {} if exhaustive else self._floors(candidates), list(candidates)
        steps: list[Timed] = []
        while waiting:
            self._watch("Simulating", 1 - len(waiting) / len(candidates))
            bar_s = _bar_s(steps)
            waiting = [each for each in waiting if floors.get(_class_of(each), 0) < bar_s]
            batch, waiting = waiting[:BATCH], waiting[BATCH:]
            for timed in self._contenders(batch, bar_s, exhaustive):
                if exhaustive or min(timed.times_s) < _bar_s(steps):
                    (timed,) = self._on_seeds([timed], len(self.seeds))
                if not self._is_sound(timed):
                    continue
                self.timed.append(timed)
                is_whole = len(timed.runs) == len(self.seeds) or not left_to_chance(timed.priced.design)
                if is_whole and (not steps or is_step(steps[-1].times_s, timed.times_s)):
                    steps.append(timed)
        return _without_false_savings(steps)

    def on_all_seeds(self, priced: Priced, first: RunResult) -> Timed:
        return self._on_seeds([self._timed(priced, [first])], len(self.seeds))[0]

    def _contenders(self, batch: Sequence[Priced], bar_s: float, exhaustive: bool) -> list[Timed]:
        """Each on its first seed, and on a second if bad luck alone may have kept it behind what is cheaper."""
        firsts = zip(batch, self._run([each.design for each in batch]), strict=True)
        contenders = list(filter(self._is_sound, (self._timed(priced, [run]) for priced, run in firsts)))
        unlucky = []
        for at, timed in enumerate(contenders):
            if timed.time_s < bar_s * BAD_LUCK and not exhaustive:
                unlucky.append(at)
            if not left_to_chance(timed.priced.design):
                bar_s = min(bar_s, timed.time_s)
        for at, timed in zip(unlucky, self._on_seeds([contenders[at] for at in unlucky], 2), strict=True):
            contenders[at] = timed
        return contenders

    def _on_seeds(self, begun: Sequence[Timed], count: int) -> list[Timed]:
        """With the runs that they lack of the first `count` seeds, where seeds matter."""
        designs = [
            [each.priced.design.changed({SEED_KEY: seed}) for seed in self.seeds[len(each.runs) : count]]
            if left_to_chance(each.priced.design)
            else []
            for each in begun
        ]
        results = iter(self._run([design for group in designs for design in group]))
        return [
            self._timed(each.priced, each.runs + [next(results) for _ in group])
            for each, group in zip(begun, designs, strict=True)
        ]

    def _timed(self, priced: Priced, runs: list[RunResult]) -> Timed:
        return Timed(priced, runs, [seconds(run, self._objective) for run in runs if not run.failure])

    def _is_sound(self, timed: Timed) -> bool:
        causes = list(filter(None, map(fault, timed.runs)))
        self.faults += causes[:1]
        return not causes

    def _floors(self, candidates: Sequence[Priced]) -> dict[object, float]:
        """For each NIC speed and transport, the time on one switch without delay, which no real wiring beats.

        Queues and failures can act otherwise on another wiring, so with them there are no floors.
        """
        if self._design.simulation.engine == "packet" or self._design.failures:
            return {}
        classes: dict[object, list[Candidate]] = {}
        for each in candidates:
            if each.candidate and (key := _class_of(each)):
                classes.setdefault(key, []).append(each.candidate)
        refitter, designs = Refitter(self._design), {}
        for key, members in classes.items():
            switch = _ONE_SWITCH | {"reduces": any(kit.switch and kit.switch.part.reduces for kit, _ in members)}
            kit = members[0].kit._replace(carriage=TransportChoice(members[0].kit.carriage.transport, "adaptive"))
            try:
                designs[key] = refitter.design(Candidate(kit, Shape("clos")), switch=switch)
            except InputError:
                continue
        runs = dict(zip(designs, self._run(list(designs.values())), strict=True))
        return {key: seconds(run, self._objective) for key, run in runs.items() if not run.failure}

    def _run(self, designs: Sequence[Design]) -> list[RunResult]:
        return self._runner.run_all(designs, price=False)


def _class_of(priced: Priced) -> object:
    """None has no floor: the design as it is, or a torus, which has collectives of its own."""
    kit = priced.candidate and priced.candidate.kit
    return kit and kit.switch and (kit.nic_bps, kit.carriage.transport, kit.nic, kit.planes)


def _bar_s(steps: Sequence[Timed]) -> float:
    """What one of the first two runs must beat. Their seeds may be slow ones for all designs."""
    return max(steps[-1].time_s, *steps[-1].times_s[:2]) * (1 - LEAST_STEP) if steps else float("inf")


def _without_false_savings(steps: Sequence[Timed]) -> list[Timed]:
    """Leaves out each that costs next to the same as a faster one."""
    kept: list[Timed] = []
    for step in reversed(steps):
        if not kept or step.priced.cost.cost_usd < kept[-1].priced.cost.cost_usd * (1 - LEAST_STEP):
            kept.append(step)
    return kept[::-1]
