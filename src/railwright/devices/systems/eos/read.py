"""An EOS running config as a DeviceConfig."""

import re
from functools import partial
from typing import Any, Literal

from railwright.devices.lines import Line
from railwright.devices.model import DeviceConfig
from railwright.devices.systems import values
from railwright.devices.systems.eos.grammar import GRAMMAR
from railwright.devices.systems.eos.read_bgp import DIALECT, ebgp_distance, read_bgp, read_tenants
from railwright.devices.systems.eos.read_management import management
from railwright.devices.systems.eos.read_qos import QosReader, traffic_class
from railwright.devices.systems.ios import interfaces, static_routes, vlans
from railwright.devices.systems.ios.addressing import Addressing, Defaults
from railwright.devices.systems.ios.bgp import BgpReader
from railwright.devices.systems.ios.classes import DSCPS
from railwright.devices.systems.ios.interfaces import FrontPort
from railwright.devices.systems.ios.listing import listing
from railwright.devices.systems.ios.parser import Parsed, count_signs, parse
from railwright.devices.systems.ios.route_maps import Policies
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
_DEFAULTS = (
    r"router bgp \S+ > bgp bestpath as-path multipath-relax",
    r"no ip routing vrf \S+",
    r"qos profile \S+ > (?:uc-)?tx-queue \d(?: > priority strict)?",
    *(f"qos map dscp {dscp} to traffic-class {traffic_class(dscp // 8)}" for dscp in DSCPS),
)
_ONE_DECIMAL = re.compile(r"\.\d\b")
_SAME_ECMP = re.compile(r"( \d+) ecmp\1$")


def resemblance(text: str) -> int:
    signs = count_signs(text, _SIGNS)
    return signs if signs and _COMMAND.search(text) else 0


def read(text: str, name: str) -> DeviceConfig:
    return _device(parse(text, name, GRAMMAR), text)


def lines(text: str, name: str) -> list[Line]:
    parsed = parse(text, name, GRAMMAR)
    _device(parsed, text)
    defaults = list(_DEFAULTS)
    if not parsed.root["defaults"]["ethernet"]["shutdown"]:
        defaults.append(r"interface \S+ > no shutdown")
    return list(map(_as_printed, listing(parsed, defaults)))


def _as_printed(line: Line) -> Line:
    """EOS gives the watchdog's times two decimals, and some releases repeat the number of paths."""
    if "watchdog" in line.text:
        return line._replace(text=_ONE_DECIMAL.sub(r"\g<0>0", line.text))
    if line.text.startswith("maximum-paths"):
        return line._replace(text=_SAME_ECMP.sub(r"\1", line.text))
    return line


def _device(parsed: Parsed, text: str) -> DeviceConfig:
    root = parsed.root
    is_whole = bool(root["hostname"] and root["bgp"]) and (parsed.has_end or _has_management_port(root))
    fields_of = partial(_port_fields, root, QosReader(parsed))
    addressing = Addressing(parsed, root.each("interface"), _defaults(root, is_whole), fields_of)
    routes = list(static_routes.routes(root))
    routing = BgpReader(parsed, addressing, Policies(parsed, DIALECT), routes)
    parsed.doubt_unread(root)
    _doubt_mirrors(parsed, addressing)
    header = _HEADER.search(text)
    loopback = root.named("interface", "Loopback0")["address"]
    forwarding = _forwarding(root)
    return DeviceConfig(
        nos="eos",
        hostname=root["hostname"].value or None,
        version=header[2] if header else None,
        model=header[1] if header else None,
        ports=addressing.ports,
        loopback=values.address(loopback.value),
        interfaces=addressing.interfaces,
        forwards=forwarding.on if forwarding.line else not is_whole,
        bgp=read_bgp(routing),
        static_routes=static_routes.modelled(parsed, routes, addressing, ebgp_distance(root)),
        tenants=tuple(read_tenants(routing)),
        balancing="flowlet" if root["dlb"] else "ecmp",
        declares_roce=values.names_roce(port.qos for port in addressing.ports),
        management=management(parsed),
        # These go last, since reading the rest adds to them.
        doubts=tuple(parsed.doubts),
        not_understood=parsed.not_understood,
        ignored=parsed.ignored,
        lines=values.set_lines(
            hostname=root["hostname"].line,
            version=text.count("\n", 0, header.start()) + 1 if header else 0,
            loopback=loopback.line,
            forwards=forwarding.line or root["bgp"].line,
            balancing=root["dlb"].line,
        ),
    )


def _has_management_port(root: Statement) -> bool:
    return any(root.named("interface", name) for name in ("Management0", "Management1", "Management1/1"))


def _doubt_mirrors(parsed: Parsed, addressing: Addressing) -> None:
    """A port that a mirror session sends to carries nothing else."""
    for mirror in parsed.root.each("mirror").values():
        try:
            names = interfaces.names(mirror.arguments[1])
        except ValueError:
            parsed.doubt(mirror.line, "a mirror session")
            continue
        parsed.budget.spend(len(names))
        for name in map(addressing.name_of, names):
            if addressing.section(name).settings:
                parsed.doubt(mirror.line, "a mirror session", name)


def _forwarding(root: Statement) -> Statement:
    """`ip routing ipv6 interfaces` turns routing on too."""
    plain, over_ipv6 = root["routing"], root["routing_over_ipv6"]
    return over_ipv6 if over_ipv6 and over_ipv6.line > plain.line else plain


def _defaults(root: Statement, is_whole: bool) -> Defaults:
    mode, ports_are_up = root["default_mode"].value, not root["defaults"]["ethernet"]["shutdown"]
    return Defaults(
        routed=mode == "routed" if mode or is_whole else None,
        is_up=lambda name, routed: ports_are_up or not name.startswith("Ethernet"),
        absence=lambda name: vlans.absence(root, name, is_whole),
    )


def _port_fields(root: Statement, qos: QosReader, front: FrontPort, routed: bool) -> dict[str, Any]:
    port = front.settings
    if routed:
        size = port["mtu"] or root["defaults"]["mtu"]
        mtu = int(size.value or 1500)
    else:
        size = port["frame"]
        mtu = int(size.value) - 18 if size else SWITCHED_MTU
    return {
        "fec": _fec(port["fec"]),
        "mtu": mtu,
        "qos": qos.of(port, routed),
        "lines": {} if size is port["mtu"] else values.set_lines(mtu=size.line),
        "names": {"mode": "routed" if routed else "switched"} | front.names,
    }


def _fec(fec: Statement) -> Literal["rs", "fc", "none"] | None:
    if fec.value:
        return "fc" if fec.value == "fire-code" else "rs"
    return "none" if fec.negated and not any(fec.arguments) else None
