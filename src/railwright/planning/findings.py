"""What is wrong with a network before anything runs on it."""

from collections.abc import Callable, Iterator

import numpy as np

from railwright.arrays import sum_by
from railwright.catalog import Switch
from railwright.fabric.graph import Graph
from railwright.fabric.limits import max_gpus, tiers_of
from railwright.fabric.measures.headroom import headroom_bytes
from railwright.fabric.network import Fabric
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.planning.records import BillLine, Subject
from railwright.results.capacity import nic_speed, oversubscribed
from railwright.results.findings.parts import nic_abilities, switch_protocol
from railwright.results.findings.unused import unused_quotes, unused_settings
from railwright.results.records import Finding, by_severity
from railwright.units import format_bytes, format_metres, format_seconds, format_speed, format_watts
from railwright.wording import listed

UNICAST_LIDS = 0xBFFF  # IB_LID_UCAST_END_HO in OpenSM's ib_types.h.
JUST_PAST = 1.25
MANY_SPARE_UPLINKS = 2
LATENCY_AIM_S = (2e-6, 10e-6)


def _switch_pairing(subject: Subject) -> Iterator[Finding]:
    """The leaves and spines of a scheduled fabric exchange cells, which no other switch understands."""
    leaf, spine = subject.settings.switches
    leaf_under = {each.spine.base: each.label for each in map(Switch.named, Switch.names()) if each.spine}
    key, has_spines = subject.key, subject.plan.tiers > 1
    if subject.plan.tiers and leaf.base in leaf_under:
        message, fix = f"The {leaf.label} has no ports for hosts.", f"Set {key}.switch: {leaf_under[leaf.base]}."
    elif has_spines and leaf.spine and leaf.spine.base in leaf_under and spine.base not in (None, *leaf_under):
        message = f"The {leaf.label} needs a spine like the {leaf.spine.label}, not the {spine.label}."
        fix = f"Remove {key}.spine_switch."
    elif has_spines and not leaf.spine and (spine.base in leaf_under or spine.spine):
        message = f"The {spine.label} belongs to a scheduled fabric, and cannot be a spine for the {leaf.label}."
        fix = f"Change {key}.spine_switch."
    else:
        return
    yield Finding(rule="switch-unable", severity="error", message=message, fix=fix)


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
        fix = f"{found.fix}, or simulate your workloads to see whether they mind."
        yield Finding(rule="oversubscribed", severity=severity, message=f"{found.fact}.", fix=fix)


def _spare_uplinks(subject: Subject) -> Iterator[Finding]:
    graph, topology = subject.network.graph, subject.settings.topology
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
            fix=f"Unless the cluster will grow, try {subject.key}.topology.rails: 1, or fewer uplinks.",
        )


def _subnet_addresses(graph: Graph) -> int:
    ports = int(np.count_nonzero(graph.cable_ends < graph.hosts))
    subnets = graph.planes * (1 if graph.component is None else int(graph.component.max()) + 1)
    return -(-(ports + graph.nodes - graph.hosts) // subnets)


def _ib_subnet_size(subject: Subject) -> Iterator[Finding]:
    topology, parts = subject.settings.topology, subject.network.equipment.parts
    if subject.settings.protocol != "infiniband" or (lids := _subnet_addresses(subject.network.graph)) <= UNICAST_LIDS:
        return
    # Switches come in steps, so a size found by proportion is wired again until it fits.
    step, most, needed = parts.servers.domain_size * parts.sites, parts.servers.gpus, lids
    while needed > UNICAST_LIDS and (most := most * UNICAST_LIDS // needed // step * step):
        needed = (
            _subnet_addresses(topology.wire(parts.for_gpus(most))) if tiers_of(topology, parts.for_gpus(most)) else 0
        )
    by_rail = f", or set {subject.key}.topology: rail_only, which makes each rail a subnet"
    yield Finding(
        rule="ib-subnet-size",
        severity="error",
        message=f"{subject.the_network} needs {lids:,} addresses for its ports and switches, and an InfiniBand "
        f"subnet has {UNICAST_LIDS:,}.",
        fix=f"Use Ethernet{f', or about {most:,} GPUs' if most else ''}{by_rail * (topology.kind != 'rail_only')}.",
    )


def _cable_reach(subject: Subject) -> Iterator[Finding]:
    graph, cabling = subject.network.graph, subject.blueprint.procurement.cabling[subject.network.name]
    beyond_m = graph.cable_length_m - cabling.cable_reach_m
    if beyond_m.max() > 0:
        worst = int(np.argmax(beyond_m))
        medium = min((cabling.media[at] for at in cabling.cable_media[worst]), key=lambda each: each.reach or 0)
        forced = f"Remove {subject.key}.link.medium, so that each length gets a medium that reaches."
        yield Finding(
            rule="cable-reach",
            severity="error",
            message=f"{np.count_nonzero(beyond_m > 0):,} of {len(beyond_m):,} {subject.network.name} cables are beyond "
            f"their reach. {graph.link_name(2 * worst)} is {format_metres(graph.cable_length_m[worst])} long, and "
            f"{medium.label} reaches {format_metres(medium.reach or 0)}.",
            fix=forced if subject.settings.link.medium else "Shorten them, or add a longer one under parts.medium.",
        )


def _tier_boundary(subject: Subject) -> Iterator[Finding]:
    topology, parts = subject.settings.topology, subject.network.equipment.parts
    tiers, gpus = topology.tiers_needed(parts), parts.servers.gpus
    if tiers and tiers > 1 and gpus <= JUST_PAST * (most := max_gpus(topology, parts, tiers - 1)):
        yield Finding(
            rule="tier-boundary",
            severity="warning" if subject.network.name == "backend" else "info",
            message=f"{subject.the_network} needs {tiers} tiers for {gpus:,} GPUs, only {gpus - most:,} more than fit "
            f"in {tiers - 1}. The added tier brings its own switches, and two more links on the longest path.",
            fix=f"Set cluster.gpus: {most}, or give {subject.key}.switch more ports.",
        )


def _pod_rounded(subject: Subject) -> Iterator[Finding]:
    topology, graph, servers = subject.settings.topology, subject.network.graph, subject.network.equipment.parts.servers
    if not (isinstance(topology, FatTreeSettings) and topology.pod_gpus and np.any(graph.tier == 2)):
        return
    lower, upper = graph.cable_ends.T
    leaves = lower[upper == np.argmax(graph.tier == 2)]
    last_nic = int(lower[np.isin(upper, leaves) & (lower < servers.nics)].max())
    # Where each rail has spines of its own, the first spine sees only the first NIC of every period.
    nics = (last_nic // graph.rail_period + 1) * graph.rail_period
    if (gpus := min(nics // servers.server.nics * servers.server.gpus, servers.gpus)) > topology.pod_gpus:
        yield Finding(
            rule="pod-rounded",
            severity="info",
            message=f"{subject.the_network} has {gpus:,} GPUs beneath one set of spines, not the {topology.pod_gpus:,} "
            "of pod_gpus, because a pod takes a whole leaf on every rail.",
            fix=f"Set {subject.key}.topology.pod_gpus: {gpus}, or use fewer rails or smaller leaves.",
        )


def _buffers(subject: Subject) -> Iterator[Finding]:
    network, sites, graph = subject.network, subject.plan.sites, subject.network.graph
    if not subject.plan.tiers:
        return
    needed = sum_by(graph.link_src, headroom_bytes(network))[graph.hosts :]
    has = np.where(graph.tier[graph.hosts :] == 1, *(switch.buffer for switch in subject.settings.switches))
    worst = int(np.argmax(needed / has))
    if needed[worst] > has[worst]:
        far = sites and sites.buffer_bytes > needed[worst] / 2
        cause = f"over {format_metres(sites.distance_m)}" if sites and far else "on all its ports"
        key = f"{subject.key}.{'switch' if graph.tier[graph.hosts + worst] == 1 else 'spine_switch'}"
        yield Finding(
            rule="site-buffer" if far else "pfc-headroom",
            severity="error",
            message=f"To run lossless at full rate {cause}, {graph.name(graph.hosts + worst)} needs "
            f"{format_bytes(needed[worst])} of headroom, and its whole buffer is {format_bytes(has[worst])}.",
            fix=f"Set {key} to one with deep buffers, or use a transport that bears loss, such as uet.",
        )


def _latency(subject: Subject) -> Iterator[Finding]:
    plan = subject.plan
    if subject.network.name == "backend" and plan.latency_s > LATENCY_AIM_S[1]:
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


def _racks(fabric: Fabric) -> Iterator[Finding]:
    layout, servers = fabric.layout, fabric.servers
    server, limit = servers.server, format_watts(layout.power_limit_w)
    if layout.power_w.max() > layout.power_limit_w * (1 + 1e-9):
        yield Finding(
            rule="rack-power",
            severity="error",
            message=f"A switch with its modules draws {format_watts(layout.power_w.max())}, and a rack has {limit}.",
            fix="Raise cluster.racks.power, or use smaller switches.",
        )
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


RULES: list[Callable[[Subject], Iterator[Finding]]] = [
    _ib_subnet_size,
    _cable_reach,
    lambda subject: nic_abilities(subject.network),
    lambda subject: switch_protocol(subject.network, subject.settings),
    _switch_pairing,
    _switch_ports,
    _buffers,
    _capacity,
    _spare_uplinks,
    _tier_boundary,
    _pod_rounded,
    _latency,
    lambda subject: unused_settings(subject.network, subject.settings),
]


def plan_findings(subjects: list[Subject], bom: list[BillLine]) -> list[Finding]:
    findings = [finding for subject in subjects for rule in RULES for finding in rule(subject)]
    findings += _racks(subjects[0].blueprint.fabric)
    if unpriced := sorted({line.part for line in bom if line.price_basis == "unknown"}):
        message = f"The cost leaves out what has no price: {listed(unpriced)}."
        findings.append(Finding(rule="unpriced", severity="warning", message=message, fix="Give each its price_usd."))
    findings += unused_quotes(subjects[0].blueprint.design.costing.quotes, [line.part for line in bom])
    return by_severity(findings)
