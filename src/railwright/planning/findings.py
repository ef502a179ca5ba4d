"""The findings of a plan: the design's errors, and what could be built but may be unwise."""

from collections.abc import Callable, Iterator

import numpy as np

from railwright.costing.bill import ordered_as
from railwright.costing.settings import Costing, order_key, part_of
from railwright.costing.trunks import LEAST_LINKS
from railwright.fabric.limits import max_gpus
from railwright.fabric.network import Fabric
from railwright.fabric.settings import Racks
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.planning.errors import design_errors
from railwright.planning.figures import gpus_in_pod
from railwright.planning.records import BillLine, Blueprint, Subject
from railwright.planning.savings import tier_savings
from railwright.planning.subnets import subnets_routed, subnets_without_manager
from railwright.results.capacity import oversubscribed
from railwright.results.findings.deadlocks import cyclic_buffer_dependency
from railwright.results.findings.nics import nic_speed, nic_unlisted
from railwright.results.findings.unused import unused_settings
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding, by_severity
from railwright.units import format_seconds, format_speed, format_watts
from railwright.wording import counted, listed

JUST_PAST = 1.25
MANY_SPARE_UPLINKS = 2
LATENCY_AIM_S = (2e-6, 10e-6)


def _switch_ports(subject: Subject) -> Iterator[Finding]:
    graph, hardware = subject.network.graph, subject.network.equipment
    ports = subject.blueprint.procurement.cabling[subject.network.name].ports
    leaf, spine = subject.settings.switches
    used = [("switch", leaf, graph.tier == 1), ("spine_switch", spine, graph.tier > 1)]
    for key, switch, nodes in [("switch", leaf, graph.tier > 0)] if leaf == spine else used:
        if not len(cages := np.flatnonzero(nodes[ports.node])):
            continue
        link_bps = hardware.cable_bps[nodes[graph.cable_ends].any(axis=1)].max()
        if switch.port_speed and link_bps > switch.port_speed:
            yield Finding(
                rule="port-speed",
                severity="warning",
                message=f"The {switch.label} has ports of {format_speed(switch.port_speed)}, so it cannot run a link "
                f"of {format_speed(link_bps)}. Each is counted as a bundle of slower links.",
                fix=f"Set {subject.key}.{key} to a faster one, or use slower links in more planes.",
            )
        last = ports.number[cages] + ports.gang[cages] - 1
        if last.max() > (has := -(-switch.ports // switch.ports_per_cage)):
            yield Finding(
                rule="port-count",
                severity="warning",
                message=f"{graph.name(ports.node[cages[np.argmax(last)]])} needs {last.max():,} cages, and the "
                f"{switch.label} that is priced for it has {has:,}.",
                fix=f"Set {subject.key}.{key} to a larger one.",
            )


def _capacity(subject: Subject) -> Iterator[Finding]:
    yield from nic_speed(subject.network)
    if found := oversubscribed(subject.network, subject.settings):
        severity = "warning" if subject.network.name == "backend" else "info"
        fix = advice(*found.fix, ", or simulate your workloads to see whether they mind.")
        yield Finding(rule="oversubscribed", severity=severity, message=f"{found.fact}.", **fix)


def _spare_uplinks(subject: Subject) -> Iterator[Finding]:
    graph, topology = subject.network.final.graph, subject.settings.topology
    if topology.kind != "clos" or topology.rails == 1:
        return
    lower, upper = graph.tier[graph.cable_ends].T
    down, up = (graph.cable_bps[(lower == tier) & (upper == tier + 1)] for tier in (0, 1))
    # Uplinks that are only faster than the hosts' links, or only narrower, are not spare.
    if (times := min(len(up) / len(down), up.sum() / down.sum())) >= MANY_SPARE_UPLINKS:
        yield Finding(
            rule="spare-uplinks",
            severity="info",
            message=f"{subject.the_network}'s leaves have {times:.1f} times the uplinks that their hosts "
            "need, because partly filled leaves are cabled in full.",
            **advice("Unless the cluster will grow, try ", {f"{subject.key}.topology.rails": 1}, ", or fewer uplinks."),
        )


def _tier_boundary(subject: Subject) -> Iterator[Finding]:
    topology, parts = subject.settings.topology, subject.network.final.equipment.parts
    tiers, gpus = topology.tiers_needed(parts), parts.servers.gpus
    if tiers and tiers > 1 and gpus <= JUST_PAST * (most := max_gpus(topology, parts, tiers - 1)):
        smaller: Fix = ["Set ", {"cluster.gpus": most}]
        if subject.network.phase:
            smaller = [f"Let the cluster grow to {most:,} GPUs only"]
        yield Finding(
            rule="tier-boundary",
            severity="warning" if subject.network.name == "backend" else "info",
            message=f"{subject.the_network} needs {tiers} tiers for {gpus:,} GPUs, only {gpus - most:,} more than fit "
            f"in {tiers - 1}. The added tier brings its own switches, and two more links on the longest path.",
            **advice(*smaller, f", or give {subject.key}.switch more ports."),
        )


def _pod_rounded(subject: Subject) -> Iterator[Finding]:
    network, topology = subject.network.final, subject.settings.topology
    if not (isinstance(topology, FatTreeSettings) and topology.pod_gpus and np.any(network.graph.tier == 2)):
        return
    if (gpus := gpus_in_pod(network)) > topology.pod_gpus:
        yield Finding(
            rule="pod-rounded",
            severity="info",
            message=f"{subject.the_network} has {gpus:,} GPUs beneath one set of spines, not the {topology.pod_gpus:,} "
            "of pod_gpus, because a pod takes a whole leaf on every rail.",
            **advice("Set ", {f"{subject.key}.topology.pod_gpus": gpus}, ", or use fewer rails or smaller leaves."),
        )


def _latency(subject: Subject) -> Iterator[Finding]:
    plan = subject.plan
    nic = subject.network.equipment.servers.server.nic
    is_fixed = nic and nic.torus_nodes
    if subject.network.name == "backend" and plan.latency_s > LATENCY_AIM_S[1] and not is_fixed:
        shorter = "Use fewer tiers, or switches of lower latency." if plan.tiers else "Use shorter sides, or switches."
        if (stack_s := 2 * subject.network.transport.stack_latency_s) > plan.latency_s / 2:
            shorter = f"Use an RDMA transport: the hosts' stacks take {format_seconds(stack_s)} of it."
        yield Finding(
            rule="latency",
            severity="info" if plan.sites else "warning",
            message=f"The longest backend path takes {format_seconds(plan.latency_s)} unloaded, over {plan.hops} "
            f"links. AI fabrics aim for {LATENCY_AIM_S[0] * 1e6:g} to {format_seconds(LATENCY_AIM_S[1])}.",
            fix="Keep tensor and expert parallelism inside a site." if plan.sites else shorter,
        )


def _domain_split(fabric: Fabric) -> Iterator[Finding]:
    layout, servers = fabric.layout, fabric.servers
    server, limit = servers.server, format_watts(layout.power_limit_w)
    together = min(servers.domain_size // server.gpus, servers.count)
    if (racks := len(np.unique(layout.rack_of["backend"][: together * server.nics]))) > 1:
        yield Finding(
            rule="domain-split",
            severity="warning",
            message=f"A scale-up domain of {servers.domain_size:,} GPUs spans {racks} racks of {limit}. Its copper "
            "may not reach that far.",
            fix=f"A domain takes {format_watts(together * server.power)} and {together * server.rack_units:,} units. "
            "Lower cluster.server.domain, or enlarge cluster.racks if that can hold it.",
        )


def _errors_to_come(blueprint: Blueprint, known: set[str]) -> Iterator[Finding]:
    if final := blueprint.fabric.grows_to:
        for error in design_errors(blueprint.design, final):
            if error.rule not in known:
                yield error.model_copy(update={"message": f"At {final.servers.gpus:,} GPUs: {error.message}"})


RULES: list[Callable[[Subject], Iterator[Finding]]] = [
    _switch_ports,
    _capacity,
    lambda subject: nic_unlisted(subject.network),
    lambda subject: cyclic_buffer_dependency(subject.network, subject.blueprint.fabric.faults),
    lambda subject: subnets_routed(subject.network, subject.settings),
    lambda subject: subnets_without_manager(subject.network, subject.settings),
    _spare_uplinks,
    _tier_boundary,
    tier_savings,
    _pod_rounded,
    _latency,
    lambda subject: unused_settings(subject.network, subject.settings),
]


def plan_findings(subjects: list[Subject], bom: list[BillLine]) -> list[Finding]:
    """`bom` has the lines of all phases."""
    blueprint = subjects[0].blueprint
    findings = design_errors(blueprint.design, blueprint.fabric)
    findings += _errors_to_come(blueprint, {finding.rule for finding in findings})
    findings += [finding for subject in subjects for rule in RULES for finding in rule(subject)]
    findings += _domain_split(blueprint.fabric)
    if unpriced := sorted({line.part for line in bom if line.price_basis == "unknown"}):
        message = f"The cost leaves out what has no price: {listed(unpriced)}."
        findings.append(Finding(rule="unpriced", severity="warning", message=message, fix="Give each its price_usd."))
    findings += [*_unbilled(blueprint.design.costing, bom), *_unused_costing(blueprint), *_panel_space(blueprint)]
    return by_severity(findings)


def _unbilled(costing: Costing, bom: list[BillLine]) -> Iterator[Finding]:
    ordered = {ordered_as(line.category, line.part, line.description): line.part.lower() for line in bom}
    for key, known in (("quotes", {*ordered, *map(order_key, ordered.values())}), ("part_numbers", set(ordered))):
        if unused := [name for name in getattr(costing, key) if order_key(name) not in known]:
            message = f"costing.{key} has no effect for {listed(unused)}: the bill has no part of that name."
            if alike := [f"`{name}`" for name, part in ordered.items() if part in map(part_of, unused)]:
                fix = f"Name a cable with its description in the bill, which has {listed(alike, most=5)}."
            else:
                fix = "Name each part as the bill does. A part of your own does not go by the name of its base."
            yield Finding(rule="unused-setting", severity="info", message=message, fix=fix)


def _unused_costing(blueprint: Blueprint) -> Iterator[Finding]:
    costing = blueprint.design.costing
    if unused := [name for name in costing.nics_in_server if name not in blueprint.procurement.items]:
        message = f"costing.nics_in_server has no effect for {listed(unused)}, which has no NICs of its own."
        yield Finding(rule="unused-setting", severity="info", message=message, fix="Remove it there.")
    for name, cabling in blueprint.procurement.final_cabling.items():
        if cabling.trunking and not cabling.trunking.is_trunked.any():
            message = f"networks.{name}.link.trunks has no effect: no two racks share {LEAST_LINKS} fibres."
            yield Finding(rule="unused-setting", severity="info", message=message, fix="Remove it.")


def _panel_space(blueprint: Blueprint) -> Iterator[Finding]:
    """On the final floor. Each panel and shuffle box takes one unit."""
    trunkings = [each.trunking for each in blueprint.procurement.final_cabling.values() if each.trunking]
    if not trunkings:
        return
    layout, cluster = blueprint.fabric.final.layout, blueprint.design.cluster
    racks = np.concatenate([each.panel_racks(is_shuffled) for each in trunkings for is_shuffled in (False, True)])
    panels = np.bincount(racks, minlength=len(layout.kind))
    over = layout.units + panels - (cluster.racks if cluster else Racks()).units
    if len(full := np.flatnonzero((over > 0) & (panels > 0))):
        worst = int(full[np.argmax(over[full])])
        yield Finding(
            rule="panel-space",
            severity="warning",
            message=f"{counted(len(full), 'rack')} cannot hold their panels. {layout.rack_name(worst)} has "
            f"{panels[worst]:,} of them, and lacks {counted(int(over[worst]), 'unit')}.",
            fix="Mount them above or beside those racks, or lower cluster.racks.power to spread the switches.",
        )
