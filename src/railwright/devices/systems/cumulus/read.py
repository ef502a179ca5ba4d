"""An NVUE config, as a DeviceConfig."""

import re
from collections.abc import Iterator
from typing import Literal

from railwright.devices.model import DeviceConfig, Port, Qos
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.read_management import read_management
from railwright.devices.systems.cumulus.read_qos import GLOBAL, PROFILES, read_qos, roce_mode
from railwright.devices.systems.cumulus.read_routing import address_of, read_bgp, read_tenants, vrf_of
from railwright.devices.systems.cumulus.statements import statements
from railwright.devices.systems.cumulus.tree import Config, Node

EVERY_PORT = "every port"
"""Stands for the ports of a fragment that sets QoS and names none."""
FEC: dict[str, Literal["rs", "fc", "none"]] = {"rs": "rs", "baser": "fc", "off": "none"}
DEFAULT_MTU = 9216
_PORT = re.compile(r"swp(\d{1,4})(?:s(\d))?", re.ASCII)
_VERSION = re.compile(r"\d{1,3}\.\d{1,3}(?:\.\d{1,4})?", re.ASCII)


def read(text: str, name: str) -> DeviceConfig:
    config = Config(statements(text, name), name)
    root, version = config.root, _VERSION.search(config.header.word("version"))
    ports = tuple(_ports(root))
    loopback = address_of(root.at("interface", "lo"))
    interfaces = root.at("interface").values()
    adaptive = root.is_on("router", "adaptive-routing", default=True) and any(
        interface.is_on("router", "adaptive-routing") for interface in interfaces
    )
    kinds = {id(port.qos): port.qos for port in ports}
    return DeviceConfig(
        nos="cumulus",
        hostname=root.word("system", "hostname") or None,
        version=version[0] if version else None,
        model=config.header.word("model") or None,
        ports=ports,
        loopback=loopback.ip if loopback else None,
        bgp=read_bgp(root, ports),
        tenants=tuple(read_tenants(root)),
        balancing="adaptive" if adaptive else "ecmp" if interfaces else None,
        declares_roce=bool(roce_mode(root.at("qos"))) or values.names_roce(kinds.values()),
        management=read_management(config),
        not_understood=tuple(sorted(config.not_understood)),
        ignored=len(config.ignored),
        lines={
            "hostname": root.line_of("system", "hostname"),
            "version": config.header.line_of("version"),
            "balancing": root.line_of("router", "adaptive-routing"),
        },
    )


def _ports(root: Node) -> Iterator[Port]:
    interfaces = root.at("interface")
    bond_of = {member: name for name, bond in interfaces.items() for member in bond.at("bond", "member")}
    places = {name: match for name in (*interfaces, *bond_of) if (match := _PORT.fullmatch(name))}
    names = sorted(places, key=lambda name: (int(places[name][1]), places[name][2] or ""))
    shared: dict[tuple[object, ...], tuple[Qos, int | None]] = {}
    for name in names or ([EVERY_PORT] if root.at("qos") else []):
        node, bond = interfaces.at(name), interfaces.at(bond_of.get(name, ""))
        link, own_qos, bond_qos = node.at("link"), node.at("qos"), bond.at("qos")
        if link.word("breakout") not in ("", "1x", "loopback"):
            continue
        profiles = dict.fromkeys(PROFILES, GLOBAL)
        for kind, binding in (*bond_qos.items(), *own_qos.items()):
            if kind in profiles and "profile" in binding:
                profiles[kind] = binding.word("profile") or GLOBAL
        watchdog = own_qos.at("pfc-watchdog")
        watchdog_line = watchdog.line if watchdog.is_on(default=True) else 0
        if (key := (*profiles.values(), watchdog_line)) not in shared:
            shared[key] = read_qos(root.at("qos"), profiles, watchdog_line, root.at("qos").line)
        qos, cable_m = shared[key]
        routed = bond or node
        sized = routed if "mtu" in routed.at("link") else node
        line, description = node.line or bond.line or qos.line, node.word("description")
        yield Port(
            name=name,
            enabled="down" not in (link.word("state"), bond.word("link", "state")),
            speed_bps=values.speed_bps(link.word("speed")),
            fec=FEC.get(link.word("fec")),
            mtu=None if name == EVERY_PORT else sized.number("link", "mtu") or DEFAULT_MTU,
            cable_m=cable_m,
            peer=described_peer(description),
            description=description,
            address=address_of(routed),
            vrf=vrf_of(routed),
            qos=qos,
            names={"bond": bond_of[name]} if name in bond_of else {},
            line=line,
            lines={
                "mtu": sized.line_of("link", "mtu") or line,
                "speed_bps": link.line_of("speed") or line,
                "enabled": link.line_of("state") or line,
            },
        )
