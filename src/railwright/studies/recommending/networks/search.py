"""From a design and limits to the frontier of price against time."""

import time
from collections import Counter
from collections.abc import Sequence

from railwright.design import Design
from railwright.design.origin import as_written, locating
from railwright.errors import InputError
from railwright.run.workload import ProgressCallback
from railwright.studies.recommending.networks.candidate import Refitter
from railwright.studies.recommending.networks.description import choices, file_names, summary
from railwright.studies.recommending.networks.findings import assumptions, nothing_found, search_findings
from railwright.studies.recommending.networks.frontier import Timed, Walk, fault
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.money import bill_for, holding_range
from railwright.studies.recommending.networks.pricing import Priced, Pricer, objection
from railwright.studies.recommending.networks.result import Counts, Option, Point, Recommended
from railwright.studies.recommending.networks.space import Space, is_stand_in
from railwright.studies.recommending.networks.stock import switches_for
from railwright.studies.runs.runner import Runner
from railwright.studies.trials.objective import Objective
from railwright.studies.trials.records import StudyRun, tried_fields, unseen

_NOT_THE_NETWORK = ((), ("workloads",), ("simulation",), ("costing",))
"""Keys of refusals that no other network would mend. A fault inside a table has none."""


def check_searchable(design: Design) -> None:
    if design.cluster is None or design.cluster.gpus is None:
        with locating(design, "cluster"):
            raise InputError("recommend needs the number of GPUs. Add `cluster: {gpus: 1024}`, for example.")


def recommend_network(
    design: Design,
    subject: Design,
    *,
    limits: Limits,
    objective: Objective,
    seeds: int,
    exhaustive: bool,
    runner: Runner,
    watch: ProgressCallback,
) -> Recommended:
    """`subject` is the design as the search runs it. The frontier's files are made from `design`."""
    began, space = time.perf_counter(), Space(subject, limits, exhaustive)
    walk, pricer = Walk(subject, objective, seeds, runner, watch), Pricer(subject, limits, runner, watch)
    watch("The design as it is", 0)
    (own,) = runner.run_all([subject])
    if own.failure and own.failure.kind == "refused" and own.failure.key[:1] in _NOT_THE_NETWORK:
        raise own.failure.error()
    baseline = walk.on_all_seeds(Priced(None, subject, own.cost), own) if own.cost else None

    buildable = pricer.buildable(space, exhaustive)
    if baseline and not objection(own) and not fault(own) and _may_compete(subject, limits):
        buildable = sorted([baseline.priced, *buildable], key=lambda each: round(each.cost.cost_usd))
    affordable = [each for each in buildable if limits.met_by(each.cost)]
    steps = walk.frontier(affordable, exhaustive)

    bills = [bill_for(subject, step.priced.cost, step.runs, objective) for step in steps]
    chosen = min(range(len(steps)), key=lambda at: bills[at].total_usd, default=None)
    refitter = Refitter(design)

    def option(timed: Timed, name: str, least_money: bool = False) -> Option:
        candidate, _, cost = timed.priced
        first = tried_fields(timed.runs[0].model_copy(update={"cost": cost}))
        return Option(
            **dict(_point(timed)),
            **choices(timed.priced),
            **{key: first[key] for key in ("cost_range_usd", "workloads", "findings")},
            name=name,
            least_money=least_money,
            estimated_share=cost.estimated_share,
            times_s=timed.times_s,
            work=bill_for(subject, cost, timed.runs, objective),
            design=refitter.written(candidate) if candidate else as_written(design),
        )

    names = file_names([step.priced for step in steps])
    frontier = [option(step, names[at], at == chosen) for at, step in enumerate(steps)]
    findings = search_findings(subject, frontier, steps, own, space.unpriced, walk.faults)
    if not steps:
        findings.insert(0, nothing_found(limits, buildable, pricer.objections + Counter(walk.faults)))
    assert subject.cluster is not None
    gpus = subject.cluster.gpus or 0
    return Recommended(
        findings=findings,
        gpus=gpus,
        objective=objective,
        workload_names=list(subject.workloads),
        budget_usd=limits.budget_usd,
        power_limit_w=limits.power_w,
        gpu_hour_usd=subject.costing.gpu_hour_usd,
        years=subject.costing.years,
        frontier=frontier,
        best=None if chosen is None else frontier[chosen],
        holds_for_gpu_hour_usd=None if chosen is None else holding_range(bills[chosen], bills, gpus),
        baseline=baseline and option(baseline, "baseline"),
        others=[_point(timed) for timed in _besides(walk.timed, steps)],
        counts=Counts(
            priced=pricer.tried, buildable=len(buildable), within_limits=len(affordable), simulated=len(walk.timed)
        ),
        seeds=walk.seeds,
        assumptions=assumptions(subject, limits, objective, space.full_bps),
        not_tried=space.not_tried(),
        cannot_see=[] if chosen is None else unseen(steps[chosen].runs[0]),
        run=StudyRun.of(runner, began),
    )


def _may_compete(design: Design, limits: Limits) -> bool:
    """The design's own network does, if it is made of real parts and no choice was ruled out."""
    backend = design.networks.backend
    offer = switches_for(design).get(backend.switch.label.lower())
    is_real = offer is not None and offer.price.basis != "unknown" and not is_stand_in(offer)
    return is_real and backend.transport.kind != "ideal" and not (limits.only or limits.without)


def _besides(timed: Sequence[Timed], steps: Sequence[Timed]) -> list[Timed]:
    others = (each for each in timed if not any(each is step for step in steps))
    return sorted(others, key=lambda each: each.priced.cost.cost_usd)


def _point(timed: Timed) -> Point:
    priced = timed.priced
    return Point(
        summary=summary(priced),
        cost_usd=priced.cost.cost_usd,
        power_w=priced.cost.power_w,
        time_s=timed.time_s,
        transport=priced.backend["transport"],
    )
