"""Why nothing was found, and what a frontier rests on."""

from collections import Counter
from collections.abc import Sequence

from railwright.caller import argument, by_caller
from railwright.design import Design
from railwright.results.records import Finding, Unmet
from railwright.studies.ranking import RESOLUTION, Objective, timing
from railwright.studies.recommending.networks.description import summary
from railwright.studies.recommending.networks.frontier import Search
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.pricing import PricedNetwork, why_unbuildable
from railwright.studies.recommending.networks.result import Option
from railwright.studies.recommending.networks.trials import SimulatedNetwork
from railwright.studies.runs.result import Cost, RunResult
from railwright.units import format_watts
from railwright.wording import counted, listed


def _over_limits(limits: Limits, costs: Sequence[Cost]) -> Finding:
    cheapest = min(costs, key=lambda each: each.cost_usd)
    least_power = min(costs, key=lambda each: each.power_w)
    given = []
    too_low = []
    if limits.budget_usd:
        given.append(f"${limits.budget_usd:,.0f}")
        if cheapest.cost_usd > limits.budget_usd:
            too_low.append(argument("budget"))
    if limits.power_w:
        given.append(format_watts(limits.power_w))
        if least_power.power_w > limits.power_w:
            too_low.append(argument("power"))
    message = f"No network stays within {listed(given)}. The cheapest costs ${cheapest.cost_usd:,.0f}"
    message += f" and draws {format_watts(cheapest.power_w)}."
    if limits.power_w and least_power.power_w < cheapest.power_w:
        message += f" The one with the least power draws {format_watts(least_power.power_w)}"
        message += f" and costs ${least_power.cost_usd:,.0f}."
    to_raise = listed(too_low) if too_low else f"{argument('budget')} or {argument('power')}"
    fix = f"Raise {to_raise}, or lower cluster.server.nics or cluster.gpus."
    return Finding(rule="over-limits", severity="error", message=message, fix=fix)


def nothing_found(limits: Limits, buildable: Sequence[PricedNetwork], rejections: Counter[str]) -> Finding:
    costs = [each.cost for each in buildable]
    if costs and not any(map(limits.met_by, costs)):
        return _over_limits(limits, costs)
    if rejections:
        cause, count = rejections.most_common(1)[0]
        message = f"None of {rejections.total():,} networks can be built and run. For {count:,} of them: {cause}"
    else:
        message = "Of what is allowed, no switch, NIC, transport, speed and topology work together."
    choosers = listed(map(argument, ("only", "also", "without")))
    named = f"Allow more with {choosers}, or add" if limits.only or limits.without else "Add"
    fix = f"{named} parts of your own under `parts`. `railwright catalog` shows what each can do."
    return Finding(rule="nothing-buildable", severity="error", message=message, fix=fix)


def nothing_qualifies(disqualified: Sequence[SimulatedNetwork], some_over_limits: bool) -> Finding:
    nearest, unmet = _nearest(disqualified)
    # The workload's own finding knows what to change.
    fixes = (each.fix for run in nearest.runs for each in run.findings if each.rule == unmet.rule)
    fix = next(fixes, "Change the workload.")
    if not unmet.depends_on_network:
        message = f"No network can qualify, as {unmet.reason}."
        if unmet.rule == "gpu-memory":
            fix += (
                f" `{by_caller('recommend(layout=True)', 'railwright recommend --layout')}` finds a layout that fits."
            )
    else:
        message = f"No network qualifies, of {len(disqualified):,} simulated. {_how_near(nearest, unmet)}"
        if some_over_limits:
            fix += f" Or raise {argument('budget')} or {argument('power')}, which ruled out other networks."
    return Finding(rule="nothing-qualifies", severity="error", message=message, fix=fix)


def _nearest(disqualified: Sequence[SimulatedNetwork]) -> tuple[SimulatedNetwork, Unmet]:
    pairs = ((each, unmet) for each in disqualified if (unmet := each.unmet))
    return min(pairs, key=lambda pair: (pair[1].shortfall, pair[0].time_s))


def _how_near(nearest: SimulatedNetwork, unmet: Unmet) -> str:
    return f"The nearest ({summary(nearest.priced)}) costs ${nearest.priced.cost.cost_usd:,.0f}, and {unmet.reason}."


def search_findings(
    design: Design,
    best: Option | None,
    winner: SimulatedNetwork | None,
    own: RunResult,
    unpriced: Sequence[str],
    search: Search,
) -> list[Finding]:
    """`best` describes `winner`, and `own` is the run of the design as it was given."""
    findings = []

    def note(rule: str, message: str, fix: str) -> None:
        findings.append(Finding(rule=rule, severity="info", message=message, fix=fix))

    for cause in why_unbuildable(own):
        note("design-unbuildable", f"The design as given cannot be built: {cause}", "Take one from the frontier.")
    if unpriced:
        note("unpriced", f"Left out, as they have no price: {listed(unpriced)}.", "Give each its price_usd.")
    if best is None or winner is None:
        return findings
    if best.oversubscription > 1 + 1e-9:
        message = f"The marked design is oversubscribed {best.oversubscription:.2g}:1, which suits these workloads."
        fix = "Add the others that it must carry, with placement: random if jobs will share it."
        fix += f" Or use {argument('only', '1:1')}."
        note("thin-network", f"{message} Experts or scattered jobs may be much slower on it.", fix)
    if out := search.disqualified:
        message = f"A workload's requirement rules out {counted(len(out), 'network')}. {_how_near(*_nearest(out))}"
        note("disqualified", message, f"{argument('to_dict()')} gives the reason for each, in `others`.")
    if errors := search.errors:
        message = f"{len(errors):,} networks were left out because their simulation failed. The first: {errors[0]}"
        note("failed-runs", message, "Failures that name a link or a switch hold only where that name exists.")
    estimated = [line for line in winner.priced.cost.bom if line.price_basis == "estimate" and line.category != "cable"]
    if design.costing.quotes and estimated:
        parts = listed(dict.fromkeys(line.part for line in estimated))
        message = f"The marked design weighs your quotes against our estimates for {parts}."
        note("partly-quoted", message, f"Add quotes for these, or keep to quoted parts with {argument('only')}.")
    return findings


def assumptions(design: Design, limits: Limits, objective: Objective, run: RunResult) -> list[str]:
    """`run` is of any network."""
    costing = design.costing
    sentences = [
        f"The work is {_work(design, objective, run)}. While it runs, every GPU costs ${costing.gpu_hour_usd:,.2f} an "
        f"hour, the networks are paid off over {costing.years:g} years, and their power costs "
        f"{100 * costing.usd_per_kwh:g} cents a kWh at a PUE of {costing.pue:g}. Set these under costing."
    ]
    if any(timing(run, name, objective).time_s != each.time_s for name, each in run.summaries.items()):
        sentences.append("A latency counts as if the cluster were busy in proportion to it.")
    if len(design.workloads) > 1:
        sentences.append(
            "Each workload counts alike: a time is the geometric mean of theirs. "
            f"Choose those that matter to you with {argument('workloads')}."
        )
    options = design.cluster.server.nic_options if design.cluster else None
    fit = "Any NIC is taken to fit the servers"
    if options is not None:
        fit = f"The servers take {listed([*options, 'a NIC that you name'], 'or')}"
    if "torus" in limits.among("topology", [design.networks.backend.topology.kind]):
        fit += ". One with six links is taken to forward, as a torus needs"
    return [
        *sentences,
        "Prices and limits cover all networks with their NICs, and no servers. Only the backend is searched.",
        f"A costlier network is listed only if it saves {RESOLUTION:.1%} of the time, and more than seeds explain.",
        f"{fit}.",
    ]


def _work(design: Design, objective: Objective, run: RunResult) -> str:
    if run.failure:
        return "one run of the workloads"
    timings = {name: timing(run, name, objective) for name in design.workloads}
    return listed(f"{each.of if each.work_s == each.time_s else 'all'} of {name}" for name, each in timings.items())
