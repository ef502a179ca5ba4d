"""The fastest parallel layout of a training job that fits in GPU memory, on the design's own network."""

import math
import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from railwright.caller import argument, option
from railwright.design import Design
from railwright.design.assignments import key_part
from railwright.design.origin import as_written, locating
from railwright.errors import InputError
from railwright.results.records import by_severity
from railwright.run.workload import ProgressCallback, fabric_of
from railwright.studies.recommending.layouts.findings import layout_findings
from railwright.studies.recommending.layouts.result import DesignedLayout, LaidOut, Layout
from railwright.studies.recommending.layouts.variants import Layouts, Split, Variant
from railwright.studies.recommending.step import is_step
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.trials.chance import SEED_KEY, left_to_chance, seeds_after
from railwright.studies.trials.records import Setting, StudyRun, unseen
from railwright.workloads.placement import place
from railwright.workloads.training.layout import lay_out
from railwright.workloads.training.settings import Training

REFINED_SPLITS, FINALISTS = 4, 4
BATCH = 8
"""Fixed, so that the result does not depend on the number of workers."""
_BATCH_STAYS = "The global batch, precision and framework stay as given, since they change what is trained, or how."


def recommend_layout(
    design: Design, subject: Design, seeds: int, exhaustive: bool, runner: Runner, watch: ProgressCallback
) -> LaidOut:
    """`subject` is the design as the search runs it. The file is made from `design`."""
    began, (name, job), fabric = time.perf_counter(), _training(subject), fabric_of(subject)
    with locating(subject, "workloads"):
        ranks = place({name: job}, fabric, subject.simulation.seed)[name]
    with locating(subject, "workloads", name):
        if (gpu := fabric.servers.server.gpu) is None:
            raise InputError("training needs a GPU. Set cluster.server to one such as dgx-h100.")
        if job.global_batch is None:  # Its default follows the layout, and layouts must do the same work.
            own = lay_out(job, ranks)
            job = job.model_copy(update={"global_batch": own.dp * own.microbatches * job.micro_batch})
    layouts = Layouts(job, gpu, fabric, ranks, subject.simulation.seed)
    search = _Search(subject, name, runner, watch)

    first = [layouts.variants(split, exhaustive) for split in layouts.splits()]
    if exhaustive:
        search.simulate([[variant] for variants in first for variant in variants], prune=False)
    else:
        # Full sharding only adds traffic, so it is first tried only where the memory that it frees promises more.
        search.simulate([*first, *([each for each in variants if each.sharding != "full"] for variants in first)])
        search.simulate([[variant] for split in search.best_splits() for variant in layouts.variants(split, True)])
    baseline, ranked = search.confirmed(seeds_after(subject, 0, seeds), job)
    best = ranked[0] if ranked else None
    if baseline and baseline.fits and not (best and is_step(baseline.times_s, best.times_s)):
        best = baseline

    def with_design(layout: Layout | None) -> DesignedLayout | None:
        return DesignedLayout(**dict(layout), design=as_written(design.changed(layout.set))) if layout else None

    return LaidOut(
        findings=by_severity(list(layout_findings(name, best, baseline, first, search.refusals, gpu.memory))),
        workload=name,
        gpus=len(ranks),
        gpu_memory_bytes=gpu.memory,
        global_batch=job.global_batch or 0,
        best=with_design(best),
        baseline=with_design(baseline),
        layouts=ranked,
        considered=sum(map(len, first)),
        cannot_see=[_BATCH_STAYS, *search.cannot_see],
        run=StudyRun.of(runner, began),
    )


def _training(design: Design) -> tuple[str, Training]:
    jobs = {name: each for name, each in design.workloads.items() if isinstance(each, Training)}
    if len(jobs) != 1:
        advice = f"Choose from {', '.join(jobs)} with {argument('workloads')}." if jobs else "There is none."
        raise InputError(f"searches one workload of kind training. {advice}", place=option("layout"))
    return next(iter(jobs.items()))


class _Search:
    def __init__(self, design: Design, name: str, runner: Runner, watch: ProgressCallback) -> None:
        others = {} if design.simulation.concurrent else {other: None for other in design.workloads if other != name}
        self._design, self._name, self._runner, self._watch = design.changed({"workloads": others}), name, runner, watch
        self._prefix = f"workloads.{key_part(name)}."
        self._done: dict[str, tuple[Variant, RunResult]] = {}
        self.refusals: list[str] = []
        self.cannot_see: list[str] = []

    def simulate(self, groups: Sequence[Sequence[Variant]], prune: bool = True) -> None:
        """Of each group, the first that fits, unless it cannot beat the best step so far."""
        waiting = sorted((list(group) for group in groups if group), key=lambda group: group[0].least_s)
        count = len(waiting)
        while waiting:
            self._watch("Simulating layouts", 1 - len(waiting) / count)
            best_s = min(map(self._step_s, self._done.values()), default=math.inf) if prune else math.inf
            batch: list[Variant] = []
            while waiting and len(batch) < BATCH:
                hopeful = (variant for variant in waiting.pop(0) if variant.least_s < best_s and variant.fits)
                variant = next(hopeful, None)
                if variant and str(variant.settings) not in self._done and variant not in batch:
                    batch.append(variant)
            designs = [self._design.changed(self._keyed(variant.settings)) for variant in batch]
            for variant, run in zip(batch, self._runner.run_all(designs, price=False), strict=True):
                if run.failure:
                    self.refusals.append(run.failure.cause)
                else:
                    self._done[str(variant.settings)] = variant, run

    def best_splits(self) -> list[Split]:
        ranked = sorted(self._done.values(), key=self._step_s)
        return list(dict.fromkeys(variant.split for variant, _ in ranked))[:REFINED_SPLITS]

    def confirmed(self, seeds: Sequence[int], job: Training) -> tuple[Layout | None, list[Layout]]:
        """The design's own layout, and all that were found. It and the leaders are run on every seed."""
        ranked = sorted(self._done.values(), key=self._step_s)
        self.cannot_see = unseen(ranked[0][1]) if ranked else []
        seeds = seeds if left_to_chance(self._design) else seeds[:1]
        tried = [{}, *(variant.settings for variant, _ in ranked[:FINALISTS])]
        designs = [self._design.changed(self._keyed(each) | {SEED_KEY: seed}) for each in tried for seed in seeds]
        runs = self._runner.run_all(designs, lambda done: self._watch("Confirming", done), price=False)
        own, *leaders = (
            self._layout(each, runs[at * len(seeds) : (at + 1) * len(seeds)], job) for at, each in enumerate(tried)
        )
        rest = [self._layout(variant.settings, [run], job) for variant, run in ranked[FINALISTS:]]
        return own, [*sorted(filter(None, leaders), key=lambda layout: layout.time_s), *filter(None, rest)]

    def _keyed(self, settings: dict[str, Setting]) -> dict[str, Setting]:
        """Those that differ from the design's, by their whole key."""
        job = dict(self._design.workloads[self._name])
        given = job | {f"parallel.{key}": value for key, value in job["parallel"]}
        return {self._prefix + key: value for key, value in settings.items() if value != given[key]}

    def _step_s(self, done: tuple[Variant, RunResult]) -> float:
        return float(done[1].workloads[self._name]["step_s"])

    def _layout(self, settings: dict[str, Setting], runs: Sequence[RunResult], job: Training) -> Layout | None:
        if any(run.failure for run in runs):
            return None
        results = [run.workloads[self._name] for run in runs]
        given: dict[str, Any] = dict(job) | {"parallel.order": job.parallel.order} | settings
        first, times_s = results[0], [result["step_s"] for result in results]
        return Layout(
            set=self._keyed(settings),
            parallel=first["parallel"],
            order=given["parallel.order"],
            **{key: given[key] for key in ("micro_batch", "sharding", "recompute")},
            time_s=fmean(times_s),
            times_s=times_s,
            mfu=fmean(result["mfu"] for result in results),
            memory_bytes=first["memory_bytes"],
            fits=first["memory_bytes"]["total"] <= first["gpu_memory_bytes"],
            breakdown_s=first["breakdown_s"],
        )
