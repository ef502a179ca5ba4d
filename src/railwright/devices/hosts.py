"""The hosts' side of the links whose switches `intended` sets up."""

from collections import defaultdict
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Interface, IPv4Network

from railwright.cancellation import checkpoint
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.devices.intended import routed_networks
from railwright.devices.model import Slot
from railwright.devices.names import host_names, switch_names
from railwright.devices.numbering import numberings
from railwright.devices.panels import Panels
from railwright.devices.site_checks import check_site
from railwright.errors import InputError
from railwright.fabric.network import Fabric, Network


@dataclass(frozen=True)
class HostPort:
    name: str
    network: Network
    address: IPv4Interface
    gateway: IPv4Address
    reaches: IPv4Network
    cable_m: float
    switch: str
    slot: Slot
    """On the switch."""


def host_ports(design: Design, fabric: Fabric) -> dict[str, list[HostPort]]:
    """By server or storage target, in the order of its networks and NICs."""
    site, networks, machines = design.site, routed_networks(fabric), defaultdict[str, list[HostPort]](list)
    with locating(design):
        check_site(design, fabric)
        numbered = numberings(design, networks)
    for network in networks:
        graph, panels, numbering = network.graph, Panels(network), numbered[network.name]
        switches, used = switch_names(site, network), defaultdict[str, int](int)
        for host, (machine, _) in enumerate(host_names(site, fabric, network)):
            checkpoint()
            nic = host < network.equipment.servers.nics
            given = site.names.interfaces.get(network.name) if nic else None
            stem = "rail" if nic and network.name == "backend" else network.name
            for link in panels.links_of(host):
                if (switch := int(graph.link_dst[link]) - graph.hosts) < 0:
                    raise InputError(f"{graph.link_name(link)} joins two hosts. Only links to switches are set up.")
                port = HostPort(
                    name=given[used[machine]] if given else f"{stem}{used[machine]}",
                    network=network,
                    address=IPv4Interface((int(numbering.address[link]), 31)),
                    gateway=IPv4Address(int(numbering.address[link ^ 1])),
                    reaches=numbering.hosts,
                    cable_m=float(graph.cable_length_m[link // 2]),
                    switch=switches[switch],
                    slot=panels.slots[link ^ 1],
                )
                machines[machine].append(port)
                used[machine] += 1
    return dict(machines)
