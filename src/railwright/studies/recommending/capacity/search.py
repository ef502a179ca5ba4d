"""The fewest GPUs with which a service meets its target, on the design's own servers and kind of network."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from railwright.caller import argument, option
from railwright.design import Design
from railwright.design.origin import as_written, locating
from railwright.errors import InputError
from railwright.results.records import Finding, by_severity
from railwright.run.engines import simulate_alone
from railwright.run.workload import ProgressCallback, fabric_of
from railwright.studies.ranking import HourlyCost, unsettled_error
from railwright.studies.recommending.capacity.result import CapacitySearchRecord, CurvePoint, Trial, TrialWithDesign
from railwright.studies.recommending.capacity.sizing import fewest_gpus
from railwright.studies.recommending.capacity.trials import Outcome, Trials, cluster_for
from railwright.studies.records import StudyRun, search_blind_spots
from railwright.studies.runs.runner import Runner
from railwright.studies.seeds import seeds_after
from railwright.workloads.base import Context
from railwright.workloads.capacity import CapacitySpace, Mode, Pace
from railwright.workloads.kinds import kind_named
from railwright.workloads.placement import Placed, place

LARGEST_REPLICA = 64
MODES: tuple[Mode, ...] = ("aggregated", "disaggregated")


def recommend_capacity(
    design: Design, subject: Design, seeds: int, exhaustive: bool, runner: Runner, progress: ProgressCallback
) -> CapacitySearchRecord:
    """`subject` is the design as the search runs it. The file is made from `design`."""
    began = time.perf_counter()
    progress("Estimating layouts", 0)
    name, space = _capacity_space(subject)
    if not subject.simulation.concurrent:
        subject = subject.changed({"workloads": {other: None for other in subject.workloads if other != name}})
    seeds = seeds if space.is_random else 1
    trials = Trials(subject, name, space, exhaustive, runner, progress)
    winner = fewest_gpus(space.shapes(), trials, seeds_after(subject, 0, seeds), exhaustive)
    ran = [each for each in trials.outcomes.values() if not each.was_refused]
    if not ran and (failure := next(iter(trials.outcomes.values())).runs[0].failure):
        raise failure.error()

    changes = trials.keyed(winner.deployment, winner.deployment.settings) if winner else {}
    gpu_hour_usd, cost_basis = _gpu_hour_usd(subject.changed(changes), runner)
    described = partial(_described, name, trials, gpu_hour_usd)
    best = TrialWithDesign(**dict(described(winner)), design=as_written(design.changed(changes))) if winner else None
    ran.sort(key=lambda each: (each is not winner, each.unmet is not None, each.deployment.gpus))
    return CapacitySearchRecord(
        findings=by_severity(list(_findings(name, subject, winner, ran, changes.get("cluster.gpus")))),
        workload=name,
        best=best,
        deployments=[described(each) for each in ran],
        curves={mode: _frontier(space.paces(mode)) for mode in MODES},
        least_tokens_per_s_per_user=space.least_tokens_per_s,
        usd_per_gpu_hour=gpu_hour_usd,
        seeds=seeds,
        assumptions=[*space.assumptions, cost_basis],
        cannot_see=search_blind_spots(ran[0].runs[0]),
        run=StudyRun.of(runner, began),
    )


def _capacity_space(design: Design) -> tuple[str, CapacitySpace]:
    """Of the one workload that has such a space, with its name."""
    hooks = {name: hook for name, each in design.workloads.items() if (hook := kind_named(each.kind).capacity)}
    if len(hooks) != 1:
        advice = f"Choose from {', '.join(hooks)} with {argument('workloads')}." if hooks else "There is none."
        raise InputError(f"sizes one workload of kind inference. {advice}", place=option("capacity"))
    ((name, hook),) = hooks.items()
    fabric, seed = fabric_of(design.changed(cluster_for(design, name, LARGEST_REPLICA))), design.simulation.seed
    ranks = place({name: Placed(kind="all")}, fabric, seed)[name]
    context = Context(fabric, ranks, seed, design.simulation.fold, partial(simulate_alone, fabric.healthy, seed))
    with locating(design, "workloads", name):
        return name, hook(design.workloads[name], context)


def _gpu_hour_usd(design: Design, runner: Runner) -> tuple[float, str]:
    """With a sentence that says what it holds."""
    basis = f"A GPU costs ${design.costing.gpu_hour_usd:,.2f} an hour (costing.gpu_hour_usd)"
    (run,) = runner.run_all([design], simulate=False)
    if not run.cost:
        return design.costing.gpu_hour_usd, f"{basis}. The networks are left out, as they have no price: {run.failure}"
    hourly = HourlyCost.of(design, run.cost)
    network_usd = (hourly.usd - hourly.gpus_usd) / hourly.gpus
    return hourly.usd / hourly.gpus, f"{basis}, and ${network_usd:,.2f} for its share of the networks and their energy."


def _described(name: str, trials: Trials, gpu_hour_usd: float, outcome: Outcome) -> Trial:
    deployment, results = outcome.deployment, [run.workloads[name] for run in outcome.runs]
    first = results[0]
    per_gpu = first["tokens_per_s"] / first["gpus"]
    return Trial(
        set=trials.keyed(deployment, deployment.settings),
        summary=deployment.summary,
        mode=outcome.mode,
        gpus=deployment.gpus,
        sampled=first["gpus"] < deployment.gpus,
        met=min(result["target"]["met"] for result in results),
        disqualified=outcome.unmet.reason if outcome.unmet else None,
        ttft_s=first["ttft_s"],
        tpot_s=first["tpot_s"],
        unsettled=unsettled_error(outcome.runs, [name]),
        tokens_per_s=per_gpu * deployment.gpus,
        tokens_per_s_per_gpu=per_gpu,
        tokens_per_s_per_user=1 / first["tpot_s"]["mean"] if first["tpot_s"] else None,
        usd_per_hour=gpu_hour_usd * deployment.gpus,
        usd_per_million_tokens=gpu_hour_usd / (per_gpu * 3600) * 1e6,
    )


def _frontier(paces: Sequence[Pace]) -> list[CurvePoint]:
    """Those that no other beats for the user and for the GPU."""
    points: list[CurvePoint] = []
    for per_user, per_gpu, summary in sorted(paces, reverse=True):
        if not points or per_gpu > points[-1].tokens_per_s_per_gpu:
            points.append(CurvePoint(tokens_per_s_per_user=per_user, tokens_per_s_per_gpu=per_gpu, summary=summary))
    return points[::-1]


def _findings(
    name: str, design: Design, winner: Outcome | None, ran: Sequence[Outcome], cluster_gpus: object
) -> Iterator[Finding]:
    if not winner:
        nearest = min(ran, key=lambda each: (each.unmet.shortfall if each.unmet else 0, -each.deployment.gpus))
        reason = nearest.unmet.reason if nearest.unmet else "it cannot be simulated whole"
        message = f"No deployment meets the target. With the nearest, {nearest.deployment.summary}, {reason}."
        fix = "Loosen the target, or use a narrower precision, speculative decoding or faster GPUs."
        yield Finding(rule="nothing-qualifies", severity="error", message=message, fix=fix, workload=name)
        return
    yield from winner.runs[0].findings
    if cluster_gpus and design.cluster:
        message = f"The service needs {winner.deployment.gpus:,} GPUs, and the cluster has {design.cluster.gpus:,}."
        fix = f"Plan for cluster.gpus: {cluster_gpus}, as the design that was found does."
        yield Finding(rule="cluster-too-small", severity="warning", message=message, fix=fix, workload=name)
