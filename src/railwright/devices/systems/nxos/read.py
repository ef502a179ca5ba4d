"""An NX-OS running config as a DeviceConfig."""

import re
from functools import partial
from typing import Any, Literal, NamedTuple

from railwright.devices.lines import Line
from railwright.devices.model import DeviceConfig
from railwright.devices.systems import ranges, values
from railwright.devices.systems.ios import static_routes, vlans
from railwright.devices.systems.ios.addressing import Addressing, Defaults
from railwright.devices.systems.ios.bgp import BgpReader
from railwright.devices.systems.ios.interfaces import FrontPort
from railwright.devices.systems.ios.listing import listing
from railwright.devices.systems.ios.parser import Parsed, count_signs, parse
from railwright.devices.systems.ios.route_maps import Policies
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.nxos.grammar import GRAMMAR
from railwright.devices.systems.nxos.read_bgp import DIALECT, ebgp_distance, read_bgp, read_tenants
from railwright.devices.systems.nxos.read_management import management
from railwright.devices.systems.nxos.read_qos import QosReader

_FIRST_FEX = 100
"""The ports of a fabric extender have three numbers without a breakout."""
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
_DEFAULTS = (
    "no feature (?!ssh).+",
    "feature ssh",
    "vlan 1",
    "no system default switchport",
    "priority-flow-control watch-dog (?:interval 100|shutdown-multiplier 1)",
)


def resemblance(text: str) -> int:
    signs = count_signs(text, _SIGNS)
    return signs if signs and _COMMAND.search(text) and not any(sign in text for sign in _OTHERS) else 0


def read(text: str, name: str) -> DeviceConfig:
    return _device(parse(text, name, GRAMMAR))


def lines(text: str, name: str) -> list[Line]:
    parsed = parse(text, name, GRAMMAR)
    _device(parsed)
    defaults = list(_DEFAULTS)
    if not parsed.root["switched"]:
        defaults.append(r"interface \S+ > no switchport")
    return listing(parsed, defaults)


def _device(parsed: Parsed) -> DeviceConfig:
    root, qos = parsed.root, QosReader(parsed)
    hostname, dlb = root["hostname"] or root["switchname"], root["dlb"]
    switch = _Switch(parsed, is_whole=bool(hostname and root["bgp"] and (root.all("feature") or root["version"])))
    sections = {name: _with_profile(root, one) for name, one in root.each("interface").items()}
    addressing = Addressing(parsed, sections, switch.defaults(), partial(_port_fields, qos))
    qos.check_frames(max((port.mtu or 0 for port in addressing.ports if port.qos.lossless), default=0))
    routes = list(static_routes.routes(root))
    for vrf, context in root.each("vrf").items():
        routes += static_routes.routes(context, "" if vrf == "default" else vrf)
    routing = BgpReader(parsed, addressing, Policies(parsed, DIALECT), routes)
    parsed.doubt_unread(root)
    loopback = root.named("interface", "Loopback0")["address"]
    flowlets = bool(dlb["ports"]) and dlb["mode"].value != "per-packet"
    return DeviceConfig(
        nos="nxos",
        hostname=hostname.value or None,
        version=root["version"].value or None,
        ports=addressing.ports,
        loopback=values.address(loopback.value),
        interfaces=addressing.interfaces,
        bgp=read_bgp(routing, switch.lacks("bgp", root["bgp"].line)),
        static_routes=static_routes.modelled(parsed, routes, addressing, ebgp_distance(root)),
        tenants=tuple(read_tenants(routing)),
        balancing="flowlet" if flowlets else "adaptive" if dlb["ports"] else "ecmp",
        flowlet_gap_s=int(dlb["gap"].value) / 1e6 if flowlets and dlb["gap"] else None,
        declares_roce=values.names_roce(port.qos for port in addressing.ports),
        management=management(parsed),
        # These go last, since reading the rest adds to them.
        doubts=tuple(parsed.doubts),
        not_understood=parsed.not_understood,
        ignored=parsed.ignored,
        lines=values.set_lines(
            hostname=hostname.line, version=root["version"].line, loopback=loopback.line, balancing=dlb.line
        ),
    )


def _with_profile(root: Statement, interface: Statement) -> Statement:
    if "inherited" not in interface.settings:
        return interface
    profile = root.named("port_profile", interface["inherited"].value)
    return interface if profile["state"].negated else interface.over(profile)


class _Breakout(NamedTuple):
    lanes: int
    speed_bps: float | None
    line: int


class _Switch:
    """What decides whether an interface exists and is up. A fragment is given the benefit of the doubt."""

    def __init__(self, parsed: Parsed, is_whole: bool) -> None:
        self._root, self._is_whole = parsed.root, is_whole
        self._breakouts: dict[str, _Breakout] = {}
        for one in parsed.root.all("breakout").values():
            try:
                _, module, listed, speed, lanes = one.arguments
                cages = [f"Ethernet{module}/{cage}" for cage in ranges.expand(listed)]
            except ValueError:
                parsed.doubt(one.line, "a breakout")
                continue
            parsed.budget.spend(len(cages))
            breakout = _Breakout(int(lanes or 0) if one else 0, values.speed_bps(speed), one.line)
            self._breakouts |= dict.fromkeys(cages, breakout)

    def defaults(self) -> Defaults:
        switched = self._root["switched"]
        return Defaults(not switched.on if switched.line else None, self._is_up, self._absence, self._speed)

    def lacks(self, feature: str, line: int) -> int:
        """The line to blame if a feature is off, which is `line` if the file does not name it. Else 0."""
        given = self._root.named("feature", feature)
        if given.line:
            return 0 if given.on else given.line
        return line if self._is_whole else 0

    def _is_up(self, name: str, routed: bool) -> bool:
        if not routed:
            return not self._root["switched_down"]
        return not self._is_whole or (name.startswith(("Loopback", "Port-Channel")) and "." not in name)

    def _speed(self, name: str) -> tuple[float | None, int] | None:
        breakout = self._breakouts.get(name.rpartition("/")[0])
        return (breakout.speed_bps, breakout.line) if breakout else None

    def _absence(self, name: str) -> int:
        if name.startswith("Vlan"):
            line = self._root.named("interface", name).line
            return self.lacks("interface-vlan", line) or vlans.absence(self._root, name, self._is_whole)
        if (whole := self._breakouts.get(name)) and whole.lanes:
            return whole.line
        if name.count("/") != 2 or "." in name:
            return 0
        cage, _, lane = name.rpartition("/")
        if breakout := self._breakouts.get(cage):
            return breakout.line if int(lane) > breakout.lanes else 0
        is_fex = (values.number(cage.removeprefix("Ethernet").partition("/")[0]) or 0) >= _FIRST_FEX
        return self._root.named("interface", name).line if self._is_whole and not is_fex else 0


def _port_fields(qos: QosReader, front: FrontPort, routed: bool) -> dict[str, Any]:
    port = front.settings
    return {
        "fec": _FEC.get(port["fec"].value.partition("-")[0]),
        "mtu": int(port["mtu"].value or 1500),
        "qos": qos.of(port),
        "names": front.names,
    }
