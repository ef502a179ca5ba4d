"""From a design and limits to the frontier of price against time."""

import time
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from railwright.caller import by_caller
from railwright.design import Design
from railwright.design.origin import as_written, locating
from railwright.errors import InputError
from railwright.run.workload import ProgressCallback
from railwright.studies.ranking import Objective, overall, rank, resolved, unsettled_error
from railwright.studies.recommending.networks.candidate import BackendSwapper
from railwright.studies.recommending.networks.description import choices, file_names, summary
from railwright.studies.recommending.networks.findings import (
    assumptions,
    nothing_found,
    nothing_qualifies,
    search_findings,
)
from railwright.studies.recommending.networks.frontier import FrontierSearch
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.money import Bill, gpu_price_range
from railwright.studies.recommending.networks.offers import switches_for
from railwright.studies.recommending.networks.pricing import PricedNetwork, Pricer, why_unbuildable
from railwright.studies.recommending.networks.result import Counts, NetworkSearchRecord, Option, Point
from railwright.studies.recommending.networks.space import Space, is_placeholder
from railwright.studies.recommending.networks.trials import SimulatedNetwork, Trials, run_error
from railwright.studies.records import StudyRun, design_figures, search_blind_spots
from railwright.studies.runs.lookahead import Lookahead
from railwright.studies.runs.runner import Runner

_NOT_THE_NETWORK = ((), ("workloads",), ("simulation",), ("costing",))
"""Keys of refusals that no other network would fix. An error inside a table has none."""


def check_searchable(design: Design) -> None:
    if design.cluster is None or design.cluster.gpus is None:
        with locating(design, "cluster"):
            raise InputError("recommend needs the number of GPUs. Add `cluster: {gpus: 1024}`, for example.")
    if (nic := design.cluster.server.nic) and nic.torus_nodes:
        with locating(design, "cluster", "server"):
            layout = by_caller("recommend(layout=True)", "railwright recommend --layout")
            raise InputError(f"a pod comes with its torus, so there is no network to choose. Try `{layout}`.")


def recommend_network(
    design: Design,
    subject: Design,
    *,
    limits: Limits,
    objective: Objective,
    seeds: int,
    exhaustive: bool,
    runner: Runner,
    progress: ProgressCallback,
) -> NetworkSearchRecord:
    """`subject` is the design as the search runs it. The frontier's files are made from `design`."""
    began = time.perf_counter()
    space = Space(subject, limits, exhaustive)
    runs = Lookahead(runner)
    trials = Trials(subject, objective, seeds)
    pricer = Pricer(subject, limits, space, runs, progress)
    progress("The design as it is", 0)
    (own,) = runs.results([trials.own_task()], expected=pricer.first_tasks)
    if own.failure and own.failure.kind == "refused" and own.failure.key[:1] in _NOT_THE_NETWORK:
        raise own.failure.error()
    baseline = trials.baseline(PricedNetwork(None, subject, own.cost), own, runs.results) if own.cost else None

    competes = not why_unbuildable(own) and not run_error(own) and _may_compete(subject, limits)
    own_network = baseline.priced if baseline and competes else None
    floors_usd = pricer.floors_usd(exhaustive)
    search = FrontierSearch(pricer, trials, limits, runs, exhaustive).run(floors_usd, own_network, progress)
    steps = search.frontier
    # Without an answer all are priced, to say how near they come to the limits.
    buildable = pricer.buildable(search.priced if steps else list(floors_usd))
    if own_network:
        buildable.append(own_network)
    affordable = [each for each in buildable if limits.met_by(each.cost)]

    names = file_names([step.priced for step in steps])
    order, tied = rank({at: step.score for at, step in enumerate(steps)})
    winner = steps[order[0]] if steps else None
    frontier = [_option(design, step, name, winner, objective) for step, name in zip(steps, names, strict=True)]
    best = frontier[order[0]] if steps else None

    findings = search_findings(subject, best, winner, own, space.unpriced, search)
    findings += space.out_of_reach()
    if search.disqualified and not steps:
        findings.insert(0, nothing_qualifies(search.disqualified, len(affordable) < len(buildable)))
    elif not steps:
        findings.insert(0, nothing_found(limits, buildable, pricer.rejections + Counter(search.errors)))
    assert subject.cluster is not None
    gpus = subject.cluster.gpus or 0
    simulated = [*search.qualified, *search.disqualified]
    sample = simulated[0].runs[0] if simulated else own
    return NetworkSearchRecord(
        findings=findings,
        gpus=gpus,
        objective=resolved(objective, sample),
        timed=overall(sample, objective).of,
        workload_names=list(subject.workloads),
        budget_usd=limits.budget_usd,
        power_limit_w=limits.power_w,
        gpu_hour_usd=subject.costing.gpu_hour_usd,
        years=subject.costing.years,
        frontier=frontier,
        best=best,
        tied=[names[at] for at in tied],
        holds_for_gpu_hour_usd=gpu_price_range(best.work, [each.work for each in frontier], gpus) if best else None,
        baseline=_option(design, baseline, "baseline", winner, objective) if baseline else None,
        others=[_point(each) for each in _off_frontier(simulated, steps)],
        counts=Counts(
            priced=pricer.tried, buildable=len(buildable), within_limits=len(affordable), simulated=len(simulated)
        ),
        seeds=trials.seeds,
        assumptions=assumptions(subject, limits, objective, sample),
        not_tried=space.not_tried(),
        cannot_see=search_blind_spots(winner.runs[0]) if winner else [],
        run=StudyRun.of(runner, began),
    )


def _option(
    design: Design, simulated: SimulatedNetwork, name: str, winner: SimulatedNetwork | None, objective: Objective
) -> Option:
    candidate, _, cost = simulated.priced
    first = design_figures(simulated.runs[0].model_copy(update={"cost": cost}))
    return Option(
        **dict(_point(simulated)),
        **choices(simulated.priced),
        **{key: first[key] for key in ("cost_range_usd", "workloads", "findings")},
        name=name,
        least_money=simulated is winner,
        estimated_share=cost.estimated_share,
        times_s=simulated.times_s,
        work=Bill.of(simulated.hourly, _duration_s(simulated, winner or simulated, objective)),
        design=BackendSwapper(design).written(candidate) if candidate else as_written(design),
    )


def _duration_s(simulated: SimulatedNetwork, reference: SimulatedNetwork, objective: Objective) -> float:
    """That of all the work on the reference, scaled by the ratio of their times, so that bills rank as scores do."""
    work_s = fmean(overall(run, objective).work_s for run in reference.runs if not run.failure)
    return work_s * (simulated.time_s / reference.time_s) if reference.time_s else work_s


def _may_compete(design: Design, limits: Limits) -> bool:
    """The design's own network does, if it is made of real parts and no choice was ruled out."""
    backend = design.networks.backend
    offer = switches_for(design).get(backend.switch.label.lower())
    is_real = offer is not None and offer.price.basis != "unknown" and not is_placeholder(offer)
    return is_real and backend.transport.kind != "ideal" and not (limits.only or limits.without)


def _off_frontier(
    simulated: Sequence[SimulatedNetwork], frontier: Sequence[SimulatedNetwork]
) -> list[SimulatedNetwork]:
    others = (each for each in simulated if not any(each is step for step in frontier))
    return sorted(others, key=lambda each: each.priced.cost.cost_usd)


def _point(simulated: SimulatedNetwork) -> Point:
    priced, unmet = simulated.priced, simulated.unmet
    return Point(
        summary=summary(priced),
        cost_usd=priced.cost.cost_usd,
        power_w=priced.cost.power_w,
        time_s=simulated.time_s,
        unsettled=unsettled_error(simulated.runs),
        transport=priced.backend["transport"],
        disqualified=unmet.reason if unmet else None,
    )
