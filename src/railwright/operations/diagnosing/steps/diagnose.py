"""Slow steps, from logs of steps and the profiler's traces."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from railwright.caller import argument, option
from railwright.errors import InputError
from railwright.files import display
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding
from railwright.operations.diagnosing.inputs import files_in
from railwright.operations.diagnosing.merging import explaining
from railwright.operations.diagnosing.steps.blame import blame
from railwright.operations.diagnosing.steps.comparing import RunComparison
from railwright.operations.diagnosing.steps.findings import blind_spots, slow_steps, steady_steps, uneven_steps
from railwright.operations.diagnosing.steps.ranks import rank_times
from railwright.operations.diagnosing.steps.result import DiagnosedRun, RankTimes, StepDiagnosis, StepSuspect
from railwright.operations.diagnosing.steps.runs import read_runs, recognises
from railwright.results.records import by_severity
from railwright.run.simulate import chosen_workloads


def check_options(request: DiagnosisRequest, has_steps: bool) -> None:
    """Before any file is diagnosed, so that a mistake here is not taken for one of theirs."""
    for name, given in (("baseline", request.baseline), ("workloads", request.workloads)):
        if given and not has_steps:
            raise InputError("applies only to a log of training steps or a profiler's trace.", place=option(name))
    if request.workloads:
        if not request.design:
            raise InputError(f"needs {argument('design')}.", place=option("workloads"))
        chosen_workloads(request.design, request.workloads)
    for path in request.baseline:
        if not any(map(recognises, files_in([path]))):
            raise InputError("has no training steps and no trace of PyTorch's profiler.", place=display(path))


def diagnose_steps(request: DiagnosisRequest, paths: Sequence[Path]) -> StepDiagnosis:
    runs = read_runs(paths, request.reading, request.progress)
    good = [file.path for file in files_in(request.baseline) if recognises(file)]
    baselines = read_runs(good, lambda path: nullcontext(), request.progress)
    for run in runs:
        request.locator.world_size = request.locator.world_size or run.whole.facts.get("gpus")
        for rank, trace in run.traces.items():
            if trace.host and not request.locator.host_of(rank):
                request.locator.learn_rank(rank, trace.host)

    causes: list[DiagnosisFinding] = []
    effects: list[DiagnosisFinding] = []
    notes: list[str] = []
    traced: list[RankTimes] = []
    diagnosed = []
    for run in runs:  # The traces come first, and what they blame holds for the logs too.
        compared = RunComparison(request, run, baselines)
        if run.traces:
            traced = rank_times(run.traces)
            causes = blame(run.traces, traced, compared.thresholds, compared.expected)
        suspects = compared.suspects(causes)
        own = slow_steps(compared, suspects, bool(causes)) if compared.slow else uneven_steps(compared)
        effects += [*compared.remarks, *(own if own or causes else [steady_steps(compared)])]
        notes += [*compared.notes, *blind_spots(run)]
        diagnosed.append(_record(compared, suspects))

    if causes:
        first, *others = by_severity(causes)
        causes = [explaining(first, [each for each in effects if each.layer == "job"]), *others]
        effects = [each for each in effects if each.layer != "job"]
    is_compute = causes and all(each.layer == "host" for each in causes)
    return StepDiagnosis(
        findings=[*causes, *effects],
        cannot_see=notes,
        clean="the traced ranks lose their time outside the transfers" if is_compute else None,
        clears_network=True,
        runs=diagnosed,
        traced_ranks=traced,
    )


def _record(compared: RunComparison, suspects: list[StepSuspect]) -> DiagnosedRun:
    run = compared.run
    return DiagnosedRun(
        file=run.name,
        program=run.whole.program,
        logged_steps=len(run.whole.steps),
        step_s=compared.now if run.in_seconds and len(run.times) else None,
        workload=compared.prediction.run.name if compared.prediction else None,
        comparisons=compared.comparisons,
        suspects=suspects,
        curve=(run.log.steps.tolist(), run.times.tolist()),
    )
