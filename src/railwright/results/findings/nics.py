"""NICs that cannot do what a design asks of them, and which others its servers could take."""

from collections.abc import Callable, Iterator

import numpy as np

from railwright.arrays import sum_by
from railwright.catalog import Nic, Server
from railwright.fabric.network import Network
from railwright.results.findings.gains import Suggestion
from railwright.results.fixes import Part, advice
from railwright.results.records import Finding, Value
from railwright.units import format_speed
from railwright.wording import listed

_ROUNDING = 1 + 1e-9


def _nic_key(network: Network) -> str:
    return "cluster.server.nic" if network.name == "backend" else f"networks.{network.name}.nic"


def _able_nic(server: Server, speed_bps: float, able: Callable[[Nic], bool]) -> Nic | None:
    """The slowest that the server takes, of those that are able and have this speed."""
    others = [each for each in server.nics_on_offer() if able(each) and each.speed * _ROUNDING >= speed_bps]
    return min(others, key=lambda each: each.speed, default=None)


def _at_speed(nic: Nic, speed_bps: float) -> str:
    """As a design names it. Links follow the NIC's speed, so a faster NIC is held back."""
    return nic.label if nic.speed <= speed_bps else f"{{base: {nic.label}, speed: {format_speed(speed_bps)}}}"


def spraying(network: Network) -> dict[str, str] | None:
    """The keys that make a network spray packets. None if that needs a NIC that the servers do not take."""
    changes = {f"networks.{network.name}.load_balancing": "spray"}
    server = network.equipment.servers.server
    if server.nic is None or server.nic.reorders or network.transport.kind != "roce":
        return changes
    other = _able_nic(server, server.nic_bps, lambda each: each.offloads("roce") and each.reorders)
    return changes | {_nic_key(network): _at_speed(other, server.nic.speed)} if other else None


def spray_suggestions(network: Network) -> Iterator[Suggestion]:
    if changes := spraying(network):
        words = "Spray packets over all paths"
        if len(changes) > 1:
            words += ", on NICs that can"
        yield Suggestion("spray", words, design=changes, only_balancing=True)


def faster_nic(network: Network, speed_bps: float) -> dict[str, str] | None:
    """The keys that give each NIC this speed, if any are needed. None if the servers take no such NIC."""
    server, transport = network.equipment.servers.server, network.transport.kind
    nic, links = server.nic, network.equipment.links_per_nic
    if speed_bps > server.slot_bps * _ROUNDING:
        return None
    if nic is None or speed_bps <= nic.speed * _ROUNDING:
        return {} if nic is None or _takes_link(nic, transport, speed_bps / links) else None
    if nic.base and speed_bps <= Nic.named(nic.base).speed and _takes_link(nic, transport, speed_bps / links):
        return {f"{_nic_key(network)}.speed": format_speed(speed_bps)}

    def able(each: Nic) -> bool:
        fits = each.links >= links and _takes_link(each, transport, speed_bps / links)
        return fits and each.offloads(transport) and (each.reorders or not _reorders_roce(network))

    other = _able_nic(server, speed_bps, able)
    return {_nic_key(network): other.label} if other else None


def _takes_link(nic: Nic, transport: str, link_bps: float) -> bool:
    return link_bps <= nic.fastest_link_bps(transport)


def _reorders_roce(network: Network) -> bool:
    return network.transport.kind == "roce" and network.balancer.per_packet


def nic_speed(network: Network) -> Iterator[Finding]:
    hardware, graph = network.equipment, network.graph
    server = hardware.servers.server
    at_nic = np.flatnonzero(graph.link_src < hardware.servers.nics)
    cabled_bps = sum_by(graph.link_src[at_nic], hardware.cable_bps[at_nic // 2]).max()
    if cabled_bps <= server.nic_bps * _ROUNDING:
        return
    limit = "its PCIe slot carries" if server.nic_bps == server.slot_bps else "sends"
    if faster := faster_nic(network, cabled_bps):
        fix = advice("Set ", faster, ", or use slower links.")
    elif cabled_bps > server.slot_bps:
        fix = advice("Use slower links, or servers with faster slots (cluster.server.slot_bandwidth).")
    else:
        fix = advice("Use slower links. These servers take no NIC of the catalog that fills them.")
    yield Finding(
        rule="nic-speed",
        severity="warning",
        message=f"Each {network.name} NIC has {format_speed(cabled_bps)} of links, but {limit} at most "
        f"{format_speed(server.nic_bps)}.",
        **fix,
    )


def nic_unlisted(network: Network) -> Iterator[Finding]:
    server = network.equipment.servers.server
    nic, options = server.nic, server.nic_options
    # With a captive NIC, the server stands in for the maker's own.
    if network.name == "backend" and options and nic and nic.base and not nic.captive and nic.base not in options:
        yield Finding(
            rule="nic-unlisted",
            severity="info",
            message=f"The {server.base or 'server'} takes {listed(options, 'or')}, and the design has {nic.label}.",
            fix="Ask its maker whether that fits. If so, add it to cluster.server.nic_options.",
        )


def nic_abilities(network: Network) -> Iterator[Finding]:
    hardware, place = network.equipment, f"networks.{network.name}"
    server, transport = hardware.servers.server, network.transport.kind
    if (nic := server.nic) is None:
        return

    def lack(what: str, able: Callable[[Nic], bool], *otherwise: Part) -> Finding:
        if other := _able_nic(server, server.nic_bps, lambda each: each.offloads(transport) and able(each)):
            fix = advice("Set ", {_nic_key(network): other.label}, ", or ", *otherwise, ".")
        else:
            none = "These servers take no NIC of the catalog that can, so "
            fix = advice(none, *otherwise, ", or add one under parts.nic.")
        return Finding(rule="nic-unable", severity="error", message=f"The {nic.label} NIC {what}.", **fix)

    links = int(np.bincount(network.graph.link_src)[: hardware.servers.nics].max())
    if not nic.offloads(transport):
        yield lack(f"does not offload {transport}", lambda _: True, f"change {place}.transport")
    if links > nic.links:
        what = f"takes {nic.links} links, and the {network.name} topology gives it {links}"
        yield lack(what, lambda each: each.links >= links, f"change {place}.topology")
    fastest = float(hardware.cable_bps[network.graph.cable_ends[:, 0] < hardware.servers.nics].max())
    if not _takes_link(nic, transport, fastest):
        what = f"takes Ethernet links of at most {format_speed(nic.ethernet_link or 0)}"
        planes: dict[str, Value] = {f"{place}.topology.planes": 2, f"{place}.link.speed": format_speed(fastest / 2)}
        yield lack(what, lambda each: (each.ethernet_link or each.speed) >= fastest, "set ", planes)
    if _reorders_roce(network) and not nic.reorders:
        what = f"needs RoCE packets in order, and {network.balancer.kind} load balancing reorders them"
        yield lack(what, lambda each: each.reorders, "set ", {f"{place}.load_balancing": "ecmp"})
    yield from _torus_only(network, nic)


def _torus_only(network: Network, nic: Nic) -> Iterator[Finding]:
    if nic.torus_nodes is None:
        return
    if network.graph.nodes > network.graph.hosts:
        message = f"The {nic.label} links fit no switch."
        fix = advice("Set ", {f"networks.{network.name}.topology": "torus"}, ".")
    elif network.graph.hosts > nic.torus_nodes:
        message = f"The {nic.label} links join at most {nic.torus_nodes:,} chips, not {network.graph.hosts:,}."
        fix = advice(f"Set cluster.gpus to {nic.torus_nodes:,} or fewer. The network between pods is not modelled.")
    else:
        return
    yield Finding(rule="nic-unable", severity="error", message=message, **fix)
