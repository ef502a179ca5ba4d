"""Parts that cannot do what a design asks of them."""

from collections.abc import Callable, Iterator

import numpy as np

from railwright.catalog import Nic, Switch
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.capacity import nic_key
from railwright.results.fabric import counts_of
from railwright.results.findings.gains import Suggestion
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


def spray_suggestion(network: Network) -> Suggestion:
    changes, words = spraying(network), "Spray packets over all paths"
    if len(changes) > 1:
        words += ", on NICs that can"
    return Suggestion("spray", words, design=changes, only_balancing=True)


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
