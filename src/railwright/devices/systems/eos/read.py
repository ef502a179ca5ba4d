"""An EOS running config as a DeviceConfig."""

import re
from typing import Literal

from railwright.devices.model import Bgp, DeviceConfig, Port
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.eos.grammar import GRAMMAR
from railwright.devices.systems.eos.read_management import management
from railwright.devices.systems.eos.read_qos import QosReader
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.parser import count_signs, parse
from railwright.devices.systems.ios.statements import Statement

SWITCHED_MTU = 9214
_HEADER = re.compile(r"! device: \S+ \(([\w-]+), EOS-(\d[\w.]*)", re.ASCII)
_SIGNS = (
    "! device: ",
    "RANCID-CONTENT-TYPE: arista",
    "service routing protocols model",
    "transceiver qsfp default-mode",
    "vlan internal order",
    "no aaa root",
    "management api ",
    "management ssh",
    "management telnet",
    "vrf instance ",
    "interface Management0",
    "interface Management1",
    "interface Vxlan1",
    "daemon TerminAttr",
    "qos profile ",
    "service-profile ",
    " to traffic-class ",
    "qos map traffic-class ",
    "tx-queue ",
    "priority-flow-control on",
    "priority-flow-control priority ",
    "priority-flow-control pause watchdog",
    "error-correction encoding",
    " secret sha512 ",
    "mlag configuration",
)
_COMMAND = re.compile(r"^[ \t]*(?:interface|hostname|qos|management|username) ", re.MULTILINE)


def resemblance(text: str) -> int:
    signs = count_signs(text, _SIGNS)
    return signs if signs and _COMMAND.search(text) else 0


def read(text: str, name: str) -> DeviceConfig:
    parsed = parse(text, name, GRAMMAR)
    root, qos = parsed.root, QosReader(parsed.root, parsed.budget)
    ports = tuple(_port(root, qos, *found) for found in interfaces.front_panel(root))
    header = _HEADER.search(text)
    loopback = root.named("interface", "Loopback0")["address"]
    return DeviceConfig(
        nos="eos",
        hostname=root["hostname"].value or None,
        version=header[2] if header else None,
        model=header[1] if header else None,
        ports=ports,
        loopback=values.address(loopback.value),
        bgp=_bgp(root["bgp"], ports),
        balancing="flowlet" if root["dlb"] else "ecmp",
        declares_roce=values.names_roce(port.qos for port in ports),
        management=management(root, parsed.budget),
        not_understood=parsed.not_understood,
        ignored=parsed.ignored,
        lines=values.set_lines(
            hostname=root["hostname"].line,
            version=text.count("\n", 0, header.start()) + 1 if header else 0,
            loopback=loopback.line,
            balancing=root["dlb"].line,
        ),
    )


def _port(root: Statement, qos: QosReader, name: str, port: Statement, owner: str) -> Port:
    address, switchport, fec = interfaces.address(port), port["switchport"], port["fec"]
    routed = switchport.negated if switchport.line else bool(address or root["routed"])
    if routed:
        size = port["mtu"] or root["defaults"]["mtu"]
        mtu = int(size.value or 1500)
    else:
        size = port["frame"]
        mtu = int(size.value) - 18 if size else SWITCHED_MTU
    return Port(
        name=name,
        enabled=not port["shutdown"],
        speed_bps=values.speed_bps(port["speed"].value),
        fec=_fec(fec),
        mtu=mtu,
        peer=described_peer(port["description"].value),
        description=port["description"].value,
        address=address,
        vrf=port["vrf"].value or None,
        qos=qos.of(port, routed),
        line=port.line,
        lines=values.set_lines(
            enabled=port["shutdown"].line,
            speed_bps=port["speed"].line,
            fec=fec.line,
            mtu=size.line,
            address=port["address"].line,
        ),
        names={"owner": owner, "mode": "routed" if routed else "switched"},
    )


def _fec(fec: Statement) -> Literal["rs", "fc", "none"] | None:
    if fec.value:
        return "fc" if fec.value == "fire-code" else "rs"
    return "none" if fec.negated and not any(fec.arguments) else None


def _bgp(bgp: Statement, ports: tuple[Port, ...]) -> Bgp | None:
    if (asn := values.asn(bgp.value)) is None:
        return None
    asns = {peer: values.asn(one.arguments[1]) for peer, one in bgp.each("asn").items()}
    sessions = [
        (peer, asns.get(peer) or asns.get(one.arguments[1]), one.line)
        for peer, one in (bgp.each("asn") | bgp.each("group")).items()
    ]
    sessions += [
        (port, values.asn(one.arguments[2]) or asns.get(one.arguments[1]), one.line)
        for port, one in bgp.each("unnumbered").items()
    ]
    return Bgp(
        asn=asn,
        router_id=values.address(bgp["router_id"].value),
        neighbours=values.neighbours(sessions, ports),
        networks=values.ipv4_networks(bgp.each("network") | bgp["ipv4"].each("network")),
        max_paths=int(bgp["paths"].value or 1),
        evpn=bool(bgp["evpn"].each("active")),
        line=bgp.line,
        lines=values.set_lines(max_paths=bgp["paths"].line),
    )
