"""A Junos config, in braces or `set` lines, as a DeviceConfig."""

import re
from collections.abc import Iterator

from railwright.devices.model import DeviceConfig
from railwright.devices.systems import values
from railwright.devices.systems.junos.effective import effective
from railwright.devices.systems.junos.filters import Filters
from railwright.devices.systems.junos.policies import Policies
from railwright.devices.systems.junos.read_bgp import BgpReader
from railwright.devices.systems.junos.read_interfaces import Interfaces
from railwright.devices.systems.junos.read_management import management
from railwright.devices.systems.junos.read_qos import QosReader
from railwright.devices.systems.junos.read_routes import Routes
from railwright.devices.systems.junos.survey import Survey, Unread
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.limits import Budget

_SECTIONS = (
    "system|interfaces|class-of-service|routing-options|policy-options|forwarding-options|protocols|chassis|groups"
)
_SECTION = re.compile(rf"^[ \t]*(?:set ({_SECTIONS}) |({_SECTIONS}) \{{)", re.MULTILINE)
_ROCE_PAYLOAD = 4096
_OWN_WORDS = ("host-name ", "family inet", "class-of-service", "routing-options", "root-authentication", "apply-groups")


def resemblance(text: str) -> int:
    signs = sum(word in text for word in _OWN_WORDS)
    return 2 * signs if signs and _SECTION.search(text) else 0


def read(text: str, name: str) -> DeviceConfig:
    budget, survey = Budget(name), Survey()
    root, groups, cos = effective(text, name, survey, budget)
    filters, policies = Filters(root, survey, budget), Policies(root, survey, budget)
    interfaces = Interfaces(root, QosReader(cos, survey, budget), filters, survey, budget)
    routes, sessions = Routes(root, interfaces, policies), BgpReader(root, interfaces, policies, filters)
    bgp, tenants, plane = sessions.read(routes), tuple(routes.tenants()), management(root, groups, filters, budget)
    for each in survey.unread:
        if ports := list(_scope(each, root, interfaces, sessions, budget)):
            budget.spend(len(ports))
            survey.doubt(each.line, each.what, *ports)
    _check_ports(root, interfaces, survey)
    hostname, dlb = root.at("system host-name"), root.at("forwarding-options enhanced-hash-key ecmp-dlb")
    loopback = root.at("interfaces lo0 unit 0 family inet address")
    gap_us = values.number(dlb.at("flowlet inactivity-interval").value)
    return DeviceConfig(
        nos="junos",
        hostname=hostname.value or None,
        version=root["version"].value or None,
        ports=interfaces.ports,
        loopback=next((values.address(word) for word in loopback if not word.startswith("127.")), None),
        interfaces=interfaces.others,
        bgp=bgp,
        static_routes=tuple(routes.static()),
        doubts=tuple(sorted(set(survey.doubts))),
        tenants=tenants,
        balancing="adaptive" if dlb["per-packet"] else "flowlet" if dlb["flowlet"] else "ecmp",
        flowlet_gap_s=gap_us / 1e6 if gap_us else None,
        declares_roce=values.names_roce(port.qos for port in interfaces.ports),
        management=plane,
        not_understood=tuple(sorted(survey.not_understood - {0})),
        ignored=len(survey.harmless - survey.not_understood - {0}),
        lines=values.set_lines(
            hostname=hostname.value_line, version=root["version"].line, loopback=loopback.line, balancing=dlb.line
        ),
    )


def _check_ports(root: Node, interfaces: Interfaces, survey: Survey) -> None:
    for port in interfaces.ports:
        if line := port.qos.lines.get("rewrite"):
            survey.doubt(line, "a new DSCP for lossless traffic", port.name)
        # The headroom is sized for frames of the MRU.
        if (line := port.qos.lines.get("mru")) and int(port.qos.names["mru"]) < min(port.mtu or 0, _ROCE_PAYLOAD):
            survey.give_up(line)
    # The port that an analyzer sends to carries nothing else.
    for analyzer in root.at("forwarding-options analyzer").values():
        output = analyzer.at("output interface")
        for name in interfaces.members.get(output.value.partition(".")[0], ()):
            if "inet" in root["interfaces"][name]["unit"]["0"]["family"]:
                survey.doubt(output.value_line, "an analyzer's output", name)


def _scope(unread: Unread, root: Node, interfaces: Interfaces, sessions: BgpReader, budget: Budget) -> Iterator[str]:
    """The names of the ports and interfaces that a statement bears on, or an empty one for all."""
    match unread.path:
        case ("interfaces", "lo0", "unit", "0", *_):
            yield ""
        case ("interfaces", name, "unit", number, *_) if f"{name}.{number}" in interfaces.of_unit:
            standing = interfaces.of_unit[f"{name}.{number}"]
            yield from [standing] if "." in standing else interfaces.members[name]
        case ("interfaces", name, *_):
            yield from interfaces.within.get(name, ())
        case ("security", "macsec", "interfaces", name, *_):
            yield from interfaces.members.get(name, ())
        case ("vlans", name, *_):
            if routed := interfaces.of_unit.get(root["vlans"][name]["l3-interface"].value):
                yield routed
        case ("protocols", "bgp", "group", _, "neighbor", peer, _, *_):
            yield sessions.port_of(peer)
        case ("routing-instances", name, *rest) if root["routing-instances"][name]["interface"]:
            instance = root["routing-instances"][name]
            # A tenant's own sessions lead out of the fabric.
            if rest[:2] != ["protocols", "bgp"] or not instance.at("protocols evpn ip-prefix-routes"):
                budget.spend(len(instance["interface"]))
                yield from (interfaces.of_unit[unit] for unit in instance["interface"] if unit in interfaces.of_unit)
        case _:
            yield ""
