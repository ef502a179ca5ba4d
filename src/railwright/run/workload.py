"""Running a design's workloads on one fabric, alone or together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.costing.pods import PodRanker
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.engine.trace import Trace
from railwright.fabric.build import build_fabric
from railwright.fabric.failures.settings import with_failures
from railwright.fabric.network import Fabric
from railwright.results.records import Concurrency, SplitGroups, WorkloadResult
from railwright.run.engines import flow_trace, run_together, simulate_alone
from railwright.run.jobs import Finished
from railwright.schedule import Schedule, ScheduleBuilder
from railwright.workloads.base import Context, Job, Overlap, Served
from railwright.workloads.domains import split_groups
from railwright.workloads.kinds import kind_named
from railwright.workloads.placement import place
from railwright.workloads.run import Run

ProgressCallback = Callable[[str, float], None]
"""Receives what is being simulated, and the share of that which is done."""

KeptJobs = dict[str, Job]
"""By workload, jobs that were made without simulating anything, and so hold under any load balancer and whichever
links are down. A run uses those that are there, and adds those that it makes."""

Runs = dict[tuple[str, ...], dict[str, tuple[Job, Trace]]]
"""By the workloads that ran in one engine: each job as it ran, with the trace of its own operations."""


def no_progress(task: str, done: float) -> None:
    pass


def as_task(progress: ProgressCallback, task: str) -> ProgressCallback:
    """Reports all progress under one name."""
    return lambda _, done: progress(task, done)


def fabric_of(design: Design) -> Fabric:
    with locating(design):
        fabric = build_fabric(design.cluster, design.networks, PodRanker)
        return with_failures(fabric, design.failures, design.simulation.seed) if design.failures else fabric


def run_workloads(
    design: Design,
    fabric: Fabric,
    names: Sequence[str],
    progress: ProgressCallback,
    threads: int = 1,
    kept: KeptJobs | None = None,
    *,
    hashes: int | None = None,
    on_flows: Runs | None = None,
    also_alone: bool = True,
) -> dict[str, WorkloadResult]:
    """The results of the named workloads. In a concurrent simulation the others run too.

    With `hashes`, they run on flows, and that seed decides their paths but nothing else.
    The default engine adds the runs on flows that it began with to `on_flows`. With `hashes`, those are not made again.
    Without `also_alone`, a concurrent job gets its times, but not its own load on links or what the others cost it.
    """
    runner = partial(_Runner, design, fabric, progress, threads, kept, hashes, on_flows)
    # Schedules and traces are large, so they are kept only where another workload may need them.
    linked = design.simulation.concurrent or any(each.serves for each in design.workloads.values())
    shared = runner() if linked else None
    return {name: (shared or runner()).result(name, also_alone) for name in names}


def placed_job(design: Design, fabric: Fabric, name: str) -> tuple[Ints, Job]:
    """A workload's ranks and its job, which is not run."""
    runner = _Runner(design, fabric, no_progress, threads=1, kept=None)
    return runner.placed(name), runner.job(name)


class _Runner:
    def __init__(
        self,
        design: Design,
        fabric: Fabric,
        progress: ProgressCallback,
        threads: int,
        kept: KeptJobs | None,
        hashes: int | None = None,
        on_flows: Runs | None = None,
    ) -> None:
        self._simulation = design.simulation
        if hashes is not None:
            self._simulation = design.simulation.model_copy(update={"engine": "flow", "seed": hashes})
        self._design, self._fabric, self._progress, self._threads = design, fabric, progress, threads
        self._ranks: dict[str, Ints] = {}
        self._kept, self._jobs = kept, dict(kept or {})
        self._runs: Runs = dict(on_flows or {}) if hashes is not None else {}
        # A job that serves another is made from that one's run, and so would be another job on flows.
        self._on_flows = None if any(each.serves for each in design.workloads.values()) else on_flows

    def result(self, name: str, also_alone: bool) -> WorkloadResult:
        if not also_alone:
            return self._result_of(name, *self._run(self._running_with(name))[name])
        job, own = self._run((name,))[name]
        alone = self._result_of(name, job, own)
        if len(names := self._running_with(name)) == 1:
            return alone
        runs = self._run(names)
        job, trace = runs[name]
        # Engines count a link's bytes for all jobs together. A job's own are those that it sends alone.
        result = self._result_of(name, job, replace(trace, link_bytes=own.link_bytes))
        return _beside_others(name, result, alone, {other: run[1] for other, run in runs.items()}, self._ranks)

    def _result_of(self, name: str, job: Job, trace: Trace) -> WorkloadResult:
        settings = self._design.workloads[name]
        kind = kind_named(settings.kind)
        run = Run(self._fabric, self.placed(name), self._design.simulation.seed, job, trace)
        with locating(self._design, "workloads", name):
            result: WorkloadResult = kind.result(settings, run)
        if kind.conditions:
            result = result.model_copy(update={"conditions": kind.conditions(settings, self._fabric, len(run.ranks))})
        splits = split_groups(run.ranks, settings.pools(len(run.ranks)), self._fabric.servers)
        if smallest := min((SplitGroups(*each) for each in splits), key=lambda each: each.gpus, default=None):
            return result.model_copy(update={"split_groups": smallest})
        return result

    def _has_traffic(self, name: str) -> bool:
        return kind_named(self._design.workloads[name].kind).job is not None

    def _running_with(self, name: str) -> tuple[str, ...]:
        """All that have traffic, except that a job and one that pauses it never meet."""
        if not (self._design.simulation.concurrent and self._has_traffic(name)):
            return (name,)
        workloads = self._design.workloads
        apart = [{other, each.serves} for other, each in workloads.items() if each.pauses_served]
        return tuple(other for other in workloads if {name, other} not in apart and self._has_traffic(other))

    def placed(self, name: str) -> Ints:
        design = self._design
        if name not in self._ranks:
            if (served := design.workloads[name].serves) is not None:
                self._ranks[name] = self.placed(served)
            else:
                names = design.workloads if design.simulation.concurrent else [name]
                jobs = {each: design.workloads[each] for each in names if design.workloads[each].serves is None}
                with locating(design, "workloads"):
                    self._ranks |= place(jobs, self._fabric, design.simulation.seed)
        return self._ranks[name]

    def job(self, name: str) -> Job:
        ranks = self.placed(name)
        if name not in self._jobs:
            self._jobs[name] = self._make_job(name, ranks)
        return self._jobs[name]

    def _make_job(self, name: str, ranks: Ints) -> Job:
        design, fabric, seed = self._design, self._fabric, self._design.simulation.seed
        workload = design.workloads[name]
        make_job = kind_named(workload.kind).job
        if make_job is None:
            return _idle_job(ranks)
        served = None if workload.serves is None else self._served(workload.serves, name)
        simulated = served is not None

        def alone(schedule: Schedule) -> Floats:
            nonlocal simulated
            simulated = True
            return simulate_alone(fabric.healthy, seed, schedule)

        context = Context(fabric, ranks, seed, design.simulation.fold, alone, design.costing.gpu_hour_usd, served)
        self._progress(name, 0)
        with locating(design, "workloads", name):
            job = make_job(workload, context)
        if self._kept is not None and not simulated:
            self._kept[name] = job
        return job

    def _served(self, name: str, server: str) -> Served:
        def run_beside(schedule: Schedule) -> Overlap:
            task, own = f"{server} beside {name}", Job(schedule)
            runs = [run for jobs in ([self.job(name), own], [own]) for run in self._in_one_engine(task, jobs).by_job()]
            return Overlap(*(float(trace.delivered_s.max()) for _, trace in runs))

        job, trace = self._run((name,))[name]
        return Served(job, float(trace.delivered_s.max()), run_beside)

    def _run(self, names: tuple[str, ...]) -> dict[str, tuple[Job, Trace]]:
        if not self._has_traffic(names[0]):
            job = self.job(names[0])
            return {names[0]: (job, flow_trace(self._fabric.healthy, self._design.simulation.seed, job.schedule))}
        if names not in self._runs:
            jobs, alone = [self.job(name) for name in names], len(names) == 1
            with locating(self._design, "workloads", *(names if alone else ())):
                finished = self._in_one_engine(names[0] if alone else "All workloads together", jobs)
            self._runs[names] = dict(zip(names, finished.by_job(), strict=True))
            if self._on_flows is not None and finished.on_flows and names == self._running_with(names[0]):
                self._on_flows[names] = dict(zip(names, finished.on_flows.by_job(), strict=True))
        return self._runs[names]

    def _in_one_engine(self, task: str, jobs: Sequence[Job]) -> Finished:
        furthest = 0.0

        def advance(done: float) -> None:
            """The engine counts packets and the jobs count operations. Whichever is further on is shown."""
            nonlocal furthest
            furthest = max(furthest, done)
            self._progress(task, furthest)

        advance(0)
        return run_together(self._simulation, self._fabric, jobs, self._threads, advance)


def _idle_job(ranks: Ints) -> Job:
    builder = ScheduleBuilder()
    builder.add(builder.add_rank_group(ranks), "idle", [], 0.0)
    return Job(builder.build())


def _beside_others(
    name: str, result: WorkloadResult, alone: WorkloadResult, traces: Mapping[str, Trace], ranks: Mapping[str, Ints]
) -> WorkloadResult:
    others = [other for other in traces if other != name]
    others_end_s = max(traces[other].delivered_s.max() for other in others)
    is_own = np.zeros(max(each.max() for each in ranks.values()) + 1, bool)
    is_own[ranks[name]] = True
    concurrency = Concurrency(
        gpus=len(ranks[name]),
        alone_s=alone.time_s,
        overlap=min(others_end_s / traces[name].delivered_s.max(), 1.0),
        shares_gpus_with=[other for other in others if is_own[ranks[other]].any()],
    )
    return result.model_copy(update={"slowdown": result.slowdown_against(alone), "concurrency": concurrency})
