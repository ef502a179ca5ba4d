"""An NX-OS running config as a DeviceConfig."""

import re
from contextlib import suppress
from typing import Literal

from railwright.devices.model import Bgp, DeviceConfig, Port
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.parser import count_signs, parse
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.nxos.grammar import GRAMMAR
from railwright.devices.systems.nxos.read_management import management
from railwright.devices.systems.nxos.read_qos import QosReader

_FEC: dict[str, Literal["rs", "fc", "none"]] = {"rs": "rs", "kp": "rs", "fc": "fc", "off": "none"}
_SIGNS = (
    "!Command: show running-config",
    "RANCID-CONTENT-TYPE: cisco-nx",
    " Bios:version",
    "boot nxos ",
    "\nfeature ",
    "\nno feature ",
    "\nvdc ",
    "vrf context ",
    "vrf member ",
    "interface mgmt0",
    "copp profile ",
    "vpc domain ",
    "system qos",
    "type network-qos ",
    "type queuing ",
    "set qos-group ",
    "priority-flow-control watch-dog",
    "priority-flow-control mode on",
)
_OTHERS = (
    "dot1p-map",
    "vlt-domain",
    "service-policy input type",
    "interface mgmt1/1/",
    "interface GigabitEthernet",
    "interface MgmtEth",
)
"""Dell's OS10 and Cisco's other systems have policy maps in much the same words."""
_COMMAND = re.compile(r"^[ \t]*(?:interface|hostname|switchname|policy-map|username) ", re.MULTILINE)


def resemblance(text: str) -> int:
    signs = count_signs(text, _SIGNS)
    return signs if signs and _COMMAND.search(text) and not any(sign in text for sign in _OTHERS) else 0


def read(text: str, name: str) -> DeviceConfig:
    parsed = parse(text, name, GRAMMAR)
    root, qos = parsed.root, QosReader(parsed.root, parsed.budget)
    ports = tuple(_port(root, qos, *found) for found in interfaces.front_panel(root))
    hostname, dlb = root["hostname"] or root["switchname"], root["dlb"]
    loopback = root.named("interface", "Loopback0")["address"]
    flowlets = bool(dlb["ports"]) and dlb["mode"].value != "per-packet"
    return DeviceConfig(
        nos="nxos",
        hostname=hostname.value or None,
        version=root["version"].value or None,
        ports=ports,
        loopback=values.address(loopback.value),
        bgp=_bgp(root["bgp"], ports),
        balancing="flowlet" if flowlets else "adaptive" if dlb["ports"] else "ecmp",
        flowlet_gap_s=int(dlb["gap"].value) / 1e6 if flowlets and dlb["gap"] else None,
        declares_roce=values.names_roce(port.qos for port in ports),
        management=management(root, parsed.budget),
        not_understood=parsed.not_understood,
        ignored=parsed.ignored,
        lines=values.set_lines(
            hostname=hostname.line, version=root["version"].line, loopback=loopback.line, balancing=dlb.line
        ),
    )


def _port(root: Statement, qos: QosReader, name: str, port: Statement, owner: str) -> Port:
    port = port.over(root.named("port_profile", port["inherited"].value))
    return Port(
        name=name,
        enabled=not port["shutdown"],
        speed_bps=values.speed_bps(port["speed"].value),
        fec=_FEC.get(port["fec"].value.partition("-")[0]),
        mtu=int(port["mtu"].value or 1500),
        peer=described_peer(port["description"].value),
        description=port["description"].value,
        address=interfaces.address(port),
        vrf=port["vrf"].value or None,
        qos=qos.of(port),
        line=port.line,
        lines=values.set_lines(
            enabled=port["shutdown"].line,
            speed_bps=port["speed"].line,
            fec=port["fec"].line,
            mtu=port["mtu"].line,
            address=port["address"].line,
        ),
        names={"owner": owner},
    )


def _bgp(bgp: Statement, ports: tuple[Port, ...]) -> Bgp | None:
    if (asn := values.asn(bgp.value)) is None:
        return None
    sessions, evpn = [], False
    for peer, own in bgp.each("neighbour").items():
        neighbour = own.over(bgp.named("template", own["template"].value))
        evpn |= bool(neighbour["evpn"])
        if peer[0].isalpha():
            with suppress(ValueError):
                peer = interfaces.names(peer)[0]
        sessions.append((peer, values.asn(own.arguments[1] or neighbour["asn"].value), own.line))
    return Bgp(
        asn=asn,
        router_id=values.address(bgp["router_id"].value),
        neighbours=values.neighbours(sessions, ports),
        networks=values.ipv4_networks(bgp["ipv4"].each("network")),
        max_paths=int(bgp["ipv4"]["paths"].value or 1),
        evpn=evpn,
        line=bgp.line,
        lines=values.set_lines(max_paths=bgp["ipv4"]["paths"].line),
    )
