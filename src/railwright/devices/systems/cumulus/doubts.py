"""Which of the settings that the grammar lacks may change where packets go, and on which ports."""

import re
from collections.abc import Iterator, Sequence

from railwright.devices.model import Bgp
from railwright.devices.systems.cumulus.interfaces import Interfaces
from railwright.devices.systems.cumulus.tree import Config

_ALL = ("",)
_ROUTING = {"ospf": "OSPF", "pbr": "policy-based routing", "bgp": "a BGP setting", "static": "a static route"}
_FORWARDING = {"control-plane", "do-spx", "forwarding", "link", "link-tracking", "nat"}
_ROUTED = ("acl", "bridge", "evpn", "interface", "nve", "qos", "router", "vrf")
_POLICIES = {"route-map", "prefix-list", "community-list", "as-path-list"}
_OFF_THE_PATH = re.compile(
    r"ssh|snmp|tacplus|radius|ldap|pam\.d|sudoers|ntp|chrony|syslog|motd|/issue|lldp|dhcp|resolv|neighmgr|/apt/"
)
"""In the names of files that do not bear on forwarding."""


def doubt_unknown(config: Config, interfaces: Interfaces, bgp: Bgp | None) -> None:
    """Those in access lists and routing policy are left to their readers."""
    if not config.unknown:
        return
    sessions = _ports_by_session(config, interfaces, bgp)
    for path, end in config.unknown.leaves():
        if not path[-1]:
            for what, ports in _bearing(path, config, interfaces, sessions):
                config.budget.spend(len(ports))
                config.doubt(end.line, what, ports)


def _bearing(
    path: Sequence[str], config: Config, interfaces: Interfaces, sessions: dict[tuple[str, str], list[str]]
) -> Iterator[tuple[str, Sequence[str]]]:
    match path:
        case ["interface", name, *rest]:
            what = _ROUTING.get(rest[1], "") if rest[:1] == ["router"] else ""
            is_named = name in interfaces.ports or name in interfaces.nodes
            ports = _ALL if name == "lo" or not is_named else interfaces.in_model(name)
            yield what or "an interface's setting", ports
        case ["vrf", "default", "router", "bgp", "neighbor" | "peer-group" as kind, name, *_]:
            yield _ROUTING["bgp"], sessions.get((kind, name), _ALL)
        case ["router", "policy", kind, _, _, *_] if kind in _POLICIES:
            pass
        case ["vrf", "default", "router", kind, *_] | ["router", kind, *_]:
            yield _ROUTING.get(kind, "a routing setting"), _ALL
        case ["vrf", name, *_]:
            yield "a VRF's setting", _ALL if name == "default" else interfaces.in_vrf(name)
        case ["bridge" | "mlag", *_]:
            yield "a bridge's setting", interfaces.bridged()
        case ["evpn" | "nve", *_]:
            yield "an EVPN setting", interfaces.in_tenants
        case ["qos", "remark", profile, "rewrite", *_]:
            config.budget.spend(len(nodes := interfaces.nodes))
            bound = (name for name, node in nodes.items() if node.word("qos", "remark", "profile") == profile)
            ports = [port for name in bound for port in interfaces.in_model(name)]
            yield "a new DSCP for each class", _ALL if profile == "default-global" else ports
        case ["maintenance", *_] | ["system", "maintenance", *_]:
            yield "maintenance mode", _ALL
        case ["system", "config", "snippet", name, *_]:
            if not _OFF_THE_PATH.search(config.unknown.word(*path[:4], "file") or name):
                yield "a snippet", _ALL
        case ["system", "config", "apply", "ignore", file, *_] if not _OFF_THE_PATH.search(file):
            yield "a file that NVUE leaves alone", _ALL
        case ["system", kind, *_] if kind in _FORWARDING:
            yield "a forwarding setting", _ALL
        case [start, *_] if any(root != start and root.startswith(start) for root in _ROUTED):
            yield "an abbreviated command", _ALL


def _ports_by_session(config: Config, interfaces: Interfaces, bgp: Bgp | None) -> dict[tuple[str, str], list[str]]:
    """By `neighbor` or `peer-group`, and its name."""
    stated = config.root.at("vrf", "default", "router", "bgp")
    reached = {str(each.address): [each.port] for each in bgp.neighbours} if bgp else {}
    found: dict[tuple[str, str], list[str]] = {("peer-group", name): [] for name in stated.at("peer-group")}
    for name, neighbour in stated.at("neighbor").items():
        ports = reached.get(name) or interfaces.in_model(name) or [""]
        if ":" in name and "capabilities" not in neighbour.over(stated.at("peer-group", neighbour.word("peer-group"))):
            ports = []
        found["neighbor", name] = ports
        found.setdefault(("peer-group", neighbour.word("peer-group")), []).extend(ports)
    for listening in stated.at("dynamic-neighbor", "listen-range").values():
        found["peer-group", listening.word("peer-group")] = [""]
    return found
