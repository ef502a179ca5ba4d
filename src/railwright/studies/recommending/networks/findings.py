"""Why nothing was found, and what a frontier rests on."""

from collections import Counter
from collections.abc import Sequence

from railwright.caller import argument, by_caller
from railwright.design import Design
from railwright.results.records import Finding, by_severity
from railwright.studies.recommending.networks.frontier import Timed
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.pricing import Priced, objection
from railwright.studies.recommending.networks.result import Option
from railwright.studies.recommending.step import LEAST_STEP
from railwright.studies.runs.result import RunResult
from railwright.studies.trials.objective import Objective
from railwright.units import format_speed, format_watts
from railwright.wording import listed


def nothing_found(limits: Limits, buildable: Sequence[Priced], objections: Counter[str]) -> Finding:
    costs = [each.cost for each in buildable]
    if costs and not any(map(limits.met_by, costs)):
        cheapest, frugal = min(costs, key=lambda each: each.cost_usd), min(costs, key=lambda each: each.power_w)
        over = [f"${limits.budget_usd:,.0f}"] if limits.budget_usd else []
        over += [format_watts(limits.power_w)] if limits.power_w else []
        message = f"No network stays within {' and '.join(over)}. The cheapest costs ${cheapest.cost_usd:,.0f}"
        message += f" and draws {format_watts(cheapest.power_w)}."
        if limits.power_w and frugal.power_w < cheapest.power_w:
            message += f" The most frugal draws {format_watts(frugal.power_w)} and costs ${frugal.cost_usd:,.0f}."
        short = [("budget", limits.budget_usd, cheapest.cost_usd), ("power", limits.power_w, frugal.power_w)]
        options = " and ".join(argument(name) for name, limit, least in short if limit and least > limit)
        options = options or f"{argument('budget')} or {argument('power')}"
        fix = f"Raise {options}, or lower cluster.server.nics or cluster.gpus."
        return Finding(rule="over-limits", severity="error", message=message, fix=fix)
    if objections:
        cause, count = objections.most_common(1)[0]
        message = f"None of {objections.total():,} networks can be built and run. For {count:,} of them: {cause}"
    else:
        message = "Of what is allowed, no switch, NIC, transport, speed and topology work together."
    choosers = listed(map(argument, ("only", "also", "without")))
    named = f"Allow more with {choosers}, or add" if limits.only or limits.without else "Add"
    fix = f"{named} parts of your own under `parts`. `railwright catalog` shows what each can do."
    return Finding(rule="nothing-buildable", severity="error", message=message, fix=fix)


def search_findings(
    design: Design,
    frontier: Sequence[Option],
    steps: Sequence[Timed],
    own: RunResult,
    unpriced: Sequence[str],
    faults: Sequence[str],
) -> list[Finding]:
    """`own` is the run of the design as it was given."""
    chosen = [(option, step) for option, step in zip(frontier, steps, strict=True) if option.least_money]
    search = by_caller("recommend(layout=True)", "railwright recommend --layout")
    findings = [
        each.model_copy(update={"fix": f"{each.fix} `{search}` finds a layout that fits."})
        for option, _ in chosen
        for each in option.findings
        if each.rule == "gpu-memory"
    ]

    def note(rule: str, message: str, fix: str) -> None:
        findings.append(Finding(rule=rule, severity="info", message=message, fix=fix))

    if cause := objection(own):
        note("design-unbuildable", f"The design as given cannot be built: {cause}", "Take one from the frontier.")
    for option in (option for option, _ in chosen if option.oversubscription > 1 + 1e-9):
        message = f"The marked design is oversubscribed {option.oversubscription:.2g}:1, which suits these workloads."
        fix = "Add the others that it must carry, with placement: random if jobs will share it."
        fix += f" Or use {argument('only', '1:1')}."
        note("thin-network", f"{message} Experts or scattered jobs may be much slower on it.", fix)
    if unpriced:
        note("unpriced", f"Left out for want of a price: {listed(unpriced)}.", "Give each its price_usd.")
    if faults and frontier:
        message = f"{len(faults):,} networks were left out because their simulation failed. The first: {faults[0]}"
        note("failed-runs", message, "Failures that name a link or a switch hold only where that name exists.")
    for _, step in chosen if design.costing.quotes else ():
        lines = [line for line in step.priced.cost.bom if line.price_basis == "estimate" and line.category != "cable"]
        if guessed := dict.fromkeys(line.part for line in lines):
            message = f"The marked design weighs your quotes against our estimates for {listed(guessed)}."
            note("partly-quoted", message, f"Add quotes for these, or keep to quoted parts with {argument('only')}.")
    return by_severity(findings)


def assumptions(design: Design, limits: Limits, objective: Objective, full_bps: float) -> list[str]:
    costing = design.costing
    trains = any(workload.kind == "training" for workload in design.workloads.values())
    work = "each training job's tokens, and any other workload once" if trains else "one run of the workloads"
    if objective != "time":
        work = "one flow or request, as if the cluster were busy in proportion to its latency"
    sentences = [
        f"The work is {work}. While it runs, every GPU costs ${costing.gpu_hour_usd:,.2f} an hour, the networks are "
        f"paid off over {costing.years:g} years, and their power costs {100 * costing.usd_per_kwh:g} cents a kWh "
        f"at a PUE of {costing.pue:g}. Set these under costing.",
        "Prices and limits cover all networks with their NICs, and no servers. Only the backend is searched.",
        f"A dearer network is listed only if it saves {LEAST_STEP:.1%} of the time, and more than seeds explain.",
    ]
    fit = "Any NIC is taken to fit the servers"
    if max(map(float, limits.among("speed", [])), default=0) > full_bps:
        fit += f", and their slots to feed more than {format_speed(full_bps)}"
    if "torus" in limits.among("topology", [design.networks.backend.topology.kind]):
        return [*sentences, f"{fit}. One with six links is taken to forward, as a torus needs."]
    return [*sentences, f"{fit}."]
