"""The fastest parallel layout of a training job that fits in GPU memory, on the design's own network."""

import math
import time
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from railwright.caller import argument, option
from railwright.design import Design
from railwright.design.assignments import key_part
from railwright.design.origin import as_written, locating
from railwright.errors import InputError
from railwright.fabric.network import Fabric
from railwright.planning.errors import design_errors
from railwright.results.records import Unmet, by_severity
from railwright.run.workload import ProgressCallback, fabric_of
from railwright.studies.ranking import Objective, Score, overall, unmet_requirement, unsettled_error
from railwright.studies.recommending.layouts.findings import layout_findings
from railwright.studies.recommending.layouts.result import Layout, LayoutSearchRecord, LayoutWithDesign
from railwright.studies.records import StudyRun, search_blind_spots
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.scope import for_screening
from railwright.studies.seeds import SEED_KEY, random_inputs, seeds_after
from railwright.workloads.kinds import kind_named
from railwright.workloads.layouts import LayoutCandidate, LayoutSpace, Setting
from railwright.workloads.placement import place

REFINED_SPLITS, FINALISTS = 4, 4
BATCH = 8
"""Fixed, so that the result does not depend on the number of workers."""
_BATCH_STAYS = "The global batch, precision and framework stay as given, since they change what is trained, or how."


def recommend_layout(
    design: Design,
    subject: Design,
    objective: Objective,
    seeds: int,
    exhaustive: bool,
    runner: Runner,
    progress: ProgressCallback,
) -> LayoutSearchRecord:
    """`subject` is the design as the search runs it. The file is made from `design`."""
    began = time.perf_counter()
    fabric = fabric_of(subject)
    name, gpus, space = _layout_space(subject, fabric)
    search = _Search(subject, name, space, objective, runner, progress)

    by_split = [space.candidates(split, exhaustive) for split in space.splits()]
    if exhaustive:
        search.simulate([[each] for candidates in by_split for each in candidates], prune=False)
    else:
        # Full sharding only adds traffic, so it is first tried only where the memory that it frees promises more.
        unsharded = [[each for each in candidates if not each.fully_sharded] for candidates in by_split]
        search.simulate([*by_split, *unsharded])
        search.simulate([[each] for split in search.best_splits() for each in space.candidates(split, thorough=True)])
    own, found = search.confirmed(seeds_after(subject, 0, seeds))
    winner = _winner(own, found)
    best = winner.layout if winner else None
    baseline = own.layout if own else None

    def with_design(layout: Layout | None) -> LayoutWithDesign | None:
        return LayoutWithDesign(**dict(layout), design=as_written(design.changed(layout.set))) if layout else None

    findings = layout_findings(name, best, baseline, by_split, search.refusals, search.misses, space.gpu_memory_bytes)
    return LayoutSearchRecord(
        findings=by_severity([*findings, *design_errors(subject, fabric)]),
        workload=name,
        gpus=gpus,
        gpu_memory_bytes=space.gpu_memory_bytes,
        global_batch=space.global_batch,
        best=with_design(best),
        baseline=with_design(baseline),
        layouts=[each.layout for each in found],
        considered=sum(map(len, by_split)),
        cannot_see=[_BATCH_STAYS, *search.cannot_see],
        run=StudyRun.of(runner, began),
    )


class _ScoredLayout(NamedTuple):
    layout: Layout
    score: Score


def _winner(own: _ScoredLayout | None, found: Sequence[_ScoredLayout]) -> _ScoredLayout | None:
    """The design's own layout wins a tie."""
    leader = found[0] if found else None
    if own is None or own.layout.disqualified:
        return leader
    return leader if leader and leader.score.beats(own.score) else own


def _layout_space(design: Design, fabric: Fabric) -> tuple[str, int, LayoutSpace[Any]]:
    """Of the one workload that has layouts, with its name and its number of GPUs."""
    hooks = {name: hook for name, each in design.workloads.items() if (hook := kind_named(each.kind).layouts)}
    if len(hooks) != 1:
        advice = f"Choose from {', '.join(hooks)} with {argument('workloads')}." if hooks else "There is none."
        raise InputError(f"searches one workload of kind training. {advice}", place=option("layout"))
    ((name, layouts),) = hooks.items()
    seed = design.simulation.seed
    with locating(design, "workloads"):
        ranks = place({name: design.workloads[name]}, fabric, seed)[name]
    with locating(design, "workloads", name):
        return name, len(ranks), layouts(design.workloads[name], fabric, ranks, seed)


class _Search:
    def __init__(
        self,
        design: Design,
        name: str,
        space: LayoutSpace[Any],
        objective: Objective,
        runner: Runner,
        progress: ProgressCallback,
    ) -> None:
        others = {} if design.simulation.concurrent else {other: None for other in design.workloads if other != name}
        self._design = design.changed({"workloads": others})
        self._screening = for_screening(self._design)
        self._name, self._objective, self._runner, self._progress = name, objective, runner, progress
        self._given = space.given
        self._prefix = f"workloads.{key_part(name)}."
        self._done: dict[str, tuple[LayoutCandidate, RunResult]] = {}
        self.refusals: list[str] = []
        self.misses: list[Unmet] = []
        """Of layouts beside which another workload misses its target."""
        self._tried: set[str] = set()
        self.cannot_see: list[str] = []

    def simulate(self, groups: Sequence[Sequence[LayoutCandidate]], prune: bool = True) -> None:
        """Of each group, the first that fits, unless it cannot beat the best step so far."""
        waiting = sorted((list(group) for group in groups if group), key=lambda group: group[0].least_s)
        count = len(waiting)
        while waiting:
            self._progress("Simulating layouts", 1 - len(waiting) / count)
            best_s = min(map(self._step_to_beat_s, self._done.values()), default=math.inf) if prune else math.inf
            batch: list[LayoutCandidate] = []
            while waiting and len(batch) < BATCH:
                hopeful = (candidate for candidate in waiting.pop(0) if candidate.least_s < best_s and candidate.fits)
                candidate = next(hopeful, None)
                if candidate and str(candidate.settings) not in self._tried:
                    self._tried.add(str(candidate.settings))
                    batch.append(candidate)
            designs = [self._screening.changed(self._keyed(candidate.settings)) for candidate in batch]
            for candidate, run in zip(batch, self._runner.run_all(designs, price=False), strict=True):
                if run.failure:
                    self.refusals.append(run.failure.cause)
                elif unmet := unmet_requirement([run]):
                    self.misses.append(unmet)
                else:
                    self._done[str(candidate.settings)] = candidate, run

    def best_splits(self) -> list[Hashable]:
        ranked = sorted(self._done.values(), key=self._time_s)
        return list(dict.fromkeys(candidate.split for candidate, _ in ranked))[:REFINED_SPLITS]

    def confirmed(self, seeds: Sequence[int]) -> tuple[_ScoredLayout | None, list[_ScoredLayout]]:
        """The design's own layout, and all that qualify, the best first.

        It and the leaders are run on the design's engine, and on every seed.
        """
        waiting = sorted(self._done.values(), key=self._time_s)
        if not random_inputs(self._design):
            seeds = seeds[:1]
        (own,) = self._on_seeds([{}], seeds)
        leaders: list[_ScoredLayout] = []
        while waiting and not leaders:
            finalists, waiting = waiting[:FINALISTS], waiting[FINALISTS:]
            scored = self._on_seeds([candidate.settings for candidate, _ in finalists], seeds)
            leaders = [each for each in scored if each and not each.layout.disqualified]
        rest = [self._scored(candidate.settings, [run]) for candidate, run in waiting]
        return own, [*sorted(leaders, key=lambda each: each.score.mean), *rest]

    def _on_seeds(self, layouts: Sequence[Mapping[str, Setting]], seeds: Sequence[int]) -> list[_ScoredLayout | None]:
        """None for one that cannot run."""
        designs = [self._design.changed(self._keyed(each) | {SEED_KEY: seed}) for each in layouts for seed in seeds]
        runs = iter(self._runner.run_all(designs, partial(self._progress, "Confirming"), price=False))
        scored: list[_ScoredLayout | None] = []
        for settings in layouts:
            own = list(islice(runs, len(seeds)))
            if settings and not self.cannot_see:
                self.cannot_see = search_blind_spots(own[0])
            if settings and (unmet := unmet_requirement(own)):
                self.misses.append(unmet)
            scored.append(None if any(run.failure for run in own) else self._scored(settings, own))
        return scored

    def _keyed(self, settings: Mapping[str, Setting]) -> dict[str, Setting]:
        """Those that differ from the design's, by their whole key."""
        return {self._prefix + key: value for key, value in settings.items() if value != self._given[key]}

    def _time_s(self, done: tuple[LayoutCandidate, RunResult]) -> float:
        return overall(done[1], self._objective).time_s

    def _step_to_beat_s(self, done: tuple[LayoutCandidate, RunResult]) -> float:
        """A slower step may still win if it slows concurrent workloads less, but only by as much as they lose here."""
        workloads = done[1].workloads
        slowdowns = (max(each["slowdown"] or 1, 1) for name, each in workloads.items() if name != self._name)
        return done[1].summaries[self._name].time_s * math.prod(slowdowns)

    def _scored(self, settings: Mapping[str, Setting], runs: Sequence[RunResult]) -> _ScoredLayout:
        unmet = unmet_requirement(runs)
        results = [run.workloads[self._name] for run in runs]
        given: dict[str, Any] = {**self._given, **settings}
        first, times_s = results[0], [result["step_s"] for result in results]
        layout = Layout(
            set=self._keyed(settings),
            parallel=first["parallel"],
            order=given["parallel.order"],
            **{key: given[key] for key in ("schedule", "micro_batch", "sharding", "recompute")},
            time_s=fmean(times_s),
            times_s=times_s,
            unsettled=unsettled_error(runs, [self._name]),
            mfu=fmean(result["mfu"] for result in results),
            memory_bytes=first["memory_bytes"],
            fits=first["memory_bytes"]["total"] <= first["gpu_memory_bytes"],
            disqualified=unmet.reason if unmet else None,
            breakdown_s=first["breakdown_s"],
        )
        overall_s = [overall(run, self._objective).time_s for run in runs]
        return _ScoredLayout(layout, Score(overall_s, unsettled=unsettled_error(runs)))
