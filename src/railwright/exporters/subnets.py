"""The InfiniBand subnets of a design. Planes and rails that no switch joins are subnets of their own."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from railwright.arrays import components
from railwright.design.origin import locating
from railwright.devices.names import host_names, switch_names
from railwright.devices.panels import Panels
from railwright.devices.site_checks import check_site
from railwright.errors import InputError
from railwright.fabric.network import Network
from railwright.files import display
from railwright.formats.table import read_table
from railwright.planning.records import Blueprint
from railwright.wording import listed

FIRST_STAND_IN = 0x0200_0000_0000_0000  # Locally administered, so no vendor's.
_GUID = re.compile(r"[0-9a-f]{16}")


@dataclass(eq=False)
class Device:
    """A switch, or one port of a host."""

    name: str
    node: int
    tier: int
    ports: int
    own_name: str = ""
    """A switch's name in the design, which the site may have changed."""
    guid: int = 0
    links: list[tuple[int, "Device", int]] = field(default_factory=list)
    """Its port, the peer, and the peer's port."""


@dataclass(frozen=True)
class Subnet:
    prefix: str
    """Of its files' names."""
    network: Network
    hosts: list[Device]
    switches: list[Device]


def subnets_of(blueprint: Blueprint) -> list[Subnet]:
    design, fabric = blueprint.design, blueprint.fabric
    networks = [each for each in fabric.scale_out if each.transport.kind == "infiniband" and each.graph.first_forwarder]
    if not networks:
        raise InputError("the design has no InfiniBand switches. Set networks.backend.transport: infiniband.")
    with locating(design):
        check_site(design, fabric)
    parts = [(each, at, part) for each in networks for at, part in enumerate(_parts(blueprint, each))]
    devices = [device for _, _, part in parts for device in part]
    for number, device in enumerate(devices, 1):
        device.guid = FIRST_STAND_IN + 16 * number
    if design.site.guids:
        _take_guids(design.site.guids, devices, of_hosts=bool(design.tenants))
    return [
        Subnet(
            f"{network.name}{at}-" if len(parts) > 1 else "",
            network,
            [device for device in part if not device.tier],
            [device for device in part if device.tier],
        )
        for network, at, part in parts
    ]


def _parts(blueprint: Blueprint, network: Network) -> list[list[Device]]:
    graph, site, panels = network.graph, blueprint.design.site, Panels(network)
    devices: list[Device] = []
    at_link: dict[int, tuple[Device, int]] = {}
    for host, (machine, nic) in enumerate(host_names(site, blueprint.fabric, network)):
        for link in (link for link in panels.links_of(host) if graph.link_dst[link] >= graph.hosts):
            devices.append(Device(f"{machine}:{panels.host_port(link, nic)}", host, 0, 1))
            at_link[link] = devices[-1], 1
    for node, name in enumerate(switch_names(site, network), graph.hosts):
        slots = {link: panels.slots[link] for link in panels.links_of(node)}
        per_cage = max(slot.split for slot in slots.values())
        devices.append(Device(name, node, int(graph.tier[node]), panels.cages_of(node) * per_cage, graph.name(node)))
        for link, (cage, lane, split) in slots.items():
            at_link[link] = devices[-1], (cage - 1) * per_cage + max(lane - 1, 0) * per_cage // split + 1
    for link, (device, port) in at_link.items():
        device.links.append((port, *at_link[link ^ 1]))

    part = components(graph.nodes, graph.cable_ends[np.all(graph.cable_ends >= graph.hosts, axis=1)]).tolist()
    parts = defaultdict(list)
    for device in devices:
        parts[part[device.node if device.tier else device.links[0][1].node]].append(device)
    return [parts[first] for first in sorted(parts)]


def _take_guids(path: Path, devices: list[Device], of_hosts: bool) -> None:
    """Only partitions need those of hosts. Rows for other devices are let be, since a site may have several designs."""
    table, guids, holders = read_table(path, ("name", "guid")), dict[str, int](), dict[int, str]()
    for row, (name, cell) in enumerate(zip(table.text("name"), table.text("guid"), strict=True)):
        digits = cell.lower().removeprefix("0x").replace(":", "")
        digits = digits.zfill(16) if cell.lower().startswith("0x") else digits
        if not _GUID.fullmatch(digits) or not (guid := int(digits, 16)):
            table.refuse(row, f"guid: {cell[:40]!r} is not like 0x0002c90300a1b2c3 or 0002:c903:00a1:b2c3")
        if guids.setdefault(name.lower(), guid) != guid:
            table.refuse(row, f"{name} already has another GUID")
        if holders.setdefault(guid, name.lower()) != name.lower():
            table.refuse(row, f"{holders[guid]} already has this GUID")
    missing = []
    for device in devices:
        if given := guids.get(device.name.lower()) or (guids.get(device.own_name.lower()) if device.tier else None):
            device.guid = given
        elif device.tier or of_hosts:
            missing.append(device.name)
    if missing:
        raise InputError(f"has no GUID for {listed(missing, most=1)}. Add a row for each.", place=display(path))
