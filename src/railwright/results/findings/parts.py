"""Parts that cannot do what a design asks of them."""

from collections.abc import Callable, Iterator

import numpy as np

from railwright.catalog import Nic, Switch
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.capacity import nic_key
from railwright.results.fabric import counts_of
from railwright.results.plan import Subject
from railwright.results.records import Finding
from railwright.units import format_speed


def _able_nic(nic: Nic, able: Callable[[Nic], bool]) -> str | None:
    """The slowest in the catalog that is able, and no slower than this one."""
    others = [each for each in map(Nic.named, Nic.names()) if able(each) and each.speed >= nic.speed]
    return min(others, key=lambda each: each.speed).label if others else None


def spraying(network: Network) -> dict[str, str]:
    """The keys that make a network spray packets: also a NIC that takes them out of order, if it needs one."""
    changes, nic = {f"networks.{network.name}.load_balancing": "spray"}, network.equipment.servers.server.nic
    if nic and network.transport.kind == "roce" and not nic.reorders:
        other = _able_nic(nic, lambda each: each.offloads("roce") and each.reorders and each.speed == nic.speed)
        changes |= {nic_key(network): other} if other else {f"{nic_key(network)}.reorders": "true"}
    return changes


def nic_abilities(network: Network) -> Iterator[Finding]:
    hardware, place = network.equipment, f"networks.{network.name}"
    nic, transport = hardware.servers.server.nic, network.transport.kind
    if nic is None:
        return

    def lack(what: str, able: Callable[[Nic], bool], otherwise: str) -> Finding:
        other = _able_nic(nic, able)
        swap = f"Set {nic_key(network)}: {other}, or {otherwise}." if other else ""
        message = f"The {nic.label} NIC {what}."
        return Finding(
            rule="nic-unable",
            severity="error",
            message=message,
            fix=swap or f"Either {otherwise}, or describe a NIC that can under parts.nic.",
        )

    def offloads(each: Nic) -> bool:
        return each.offloads(transport)

    links = int(np.bincount(network.graph.link_src)[: hardware.servers.nics].max())
    if not offloads(nic):
        yield lack(f"does not offload {transport}", offloads, f"change {place}.transport")
    if links > nic.links:
        what = f"takes {nic.links} links, and the {network.name} topology gives it {links}"
        yield lack(what, lambda each: offloads(each) and each.links >= links, f"change {place}.topology")
    fastest = float(hardware.cable_bps[network.graph.cable_ends[:, 0] < hardware.servers.nics].max())
    if transport not in ("infiniband", "ideal") and fastest > (nic.ethernet_link or np.inf):
        what = f"takes Ethernet links of at most {format_speed(nic.ethernet_link or 0)}"
        planes = f"set {place}.topology.planes: 2 with links of half the speed"
        yield lack(what, lambda each: offloads(each) and (each.ethernet_link or each.speed) >= fastest, planes)
    if transport == "roce" and network.balancer.per_packet and not nic.reorders:
        what = f"needs RoCE packets in order, and {network.balancer.kind} load balancing reorders them"
        yield lack(what, lambda each: offloads(each) and each.reorders, f"set {place}.load_balancing: ecmp")


def switch_protocol(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    place, tiers = f"networks.{network.name}", counts_of(network.graph).tiers
    used = {"switch": settings.switch} | ({"spine_switch": settings.spine_switch} if settings.spine_switch else {})
    for key, switch in list(used.items())[:tiers]:
        if settings.transport.kind != "ideal" and switch.protocol not in (None, settings.protocol):
            able = [each.label for each in map(Switch.named, Switch.names()) if each.protocol == settings.protocol]
            yield Finding(
                rule="switch-unable",
                severity="error",
                message=f"The {switch.label} is made for {switch.protocol}, not {settings.transport.kind}.",
                fix=f"Change {place}.transport, or set {place}.{key}: {able[0]}.",
            )
        elif settings.transport.kind == "scheduled" and switch.protocol and not switch.schedules:
            leaf = next(each for each in map(Switch.named, Switch.names()) if each.schedules and each.spine)
            able_one = leaf.spine if key == "spine_switch" and leaf.spine else leaf
            yield Finding(
                rule="switch-unable",
                severity="error",
                message=f"The {switch.label} cannot be part of a scheduled fabric.",
                fix=f"Change {place}.transport, or set {place}.{key}: {able_one.label}.",
            )


def switch_pairing(subject: Subject) -> Iterator[Finding]:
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


def switch_ports(subject: Subject) -> Iterator[Finding]:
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
