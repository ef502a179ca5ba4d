"""Types the lines of a `router bgp` section into a Router, in their order."""

import re
from ipaddress import IPv4Network
from itertools import pairwise

from railwright.devices.policy import Source
from railwright.devices.systems import values
from railwright.devices.systems.frr.grammar import BGP_SETTING
from railwright.devices.systems.frr.router import EVPN, IPV4, Announcement, Flag, Router
from railwright.devices.systems.ios.grammar import Command
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

History = dict[Statement, list[tuple[Command, int]]]
"""By section, the commands that were typed in it, with their lines."""

_FIRST_WITH_RFC_8212 = (7, 4)
_NEED_A_VALUE = ("local_as", "source", "most_prefixes", "weight")
_SOURCES: dict[str, Source] = {"connected": "connected", "static": "static"}


def read_router(parsed: Parsed, section: Statement, history: History) -> Router:
    root = parsed.root
    release = re.match(r"(\d{1,3})\.(\d{1,3})", root["version"].value)
    is_old = release is not None and (int(release[1]), int(release[2])) < _FIRST_WITH_RFC_8212
    is_datacenter = root["profile"].value == "datacenter"
    router = Router(
        asn=values.asn(section.arguments[1]) or 0,
        line=section.line,
        requires_policy=_flag(section["requires_policy"], Flag(not (is_datacenter or is_old), root["profile"].line)),
        checks_networks=_flag(section["checks_networks"], Flag(is_datacenter or not is_old)).on,
        router_id=values.address(section["router_id"].value or root["router_id"].value),
        running=Flag(not section["off"], section["off"].line),
        relaxes=_flag(section["relax"], Flag(False)),
    )
    if section["router_id"] and not router.router_id:
        parsed.doubt(section["router_id"].line, BGP_SETTING)
    announcements: dict[tuple[str, object], Announcement] = {}
    for family, name, statement in _commands(section, history):
        if name in ("network", "aggregate", "redistribute"):
            is_taken = family != IPV4 or _announce(announcements, name, statement)
        else:
            is_taken = _take(router, family, name, statement)
        # bgpd refuses the line and goes on, so what follows from that is in the model.
        if not is_taken:
            parsed.unread.add(statement.line)
    router.announcements = list(announcements.values())
    return router


def _flag(statement: Statement, default: Flag) -> Flag:
    return Flag(statement.on, statement.line) if statement.line else default


def _commands(section: Statement, history: History) -> list[tuple[str, str, Statement]]:
    """In their order, each with its address family and its rule's name."""
    modes = [(IPV4, section), *((family, section.named("family", family)) for family in (IPV4, EVPN))]
    found = [
        (family, command.name, Statement(line, command.arguments, not command.negation))
        for family, mode in modes
        for command, line in history.get(mode, ())
    ]
    return sorted(found, key=lambda each: each[2].line)


def _take(router: Router, family: str, name: str, statement: Statement) -> bool:
    line, arguments, on = statement.line, statement.arguments, statement.on
    match name:
        case "default_ipv4" | "default_evpn":
            router.activates[IPV4 if name == "default_ipv4" else EVPN] = Flag(on, line)
        case "default_shutdown":
            router.shuts_new_peers = statement
        case "max_paths" if family == IPV4:
            if on and not values.number(statement.value):
                return False
            router.max_paths, router.max_paths_line = values.number(statement.value), line
        case "listen" if on and ":" not in arguments[0]:
            network = values.ipv4_network(arguments[0])
            return network is not None and router.listen(network, arguments[1], line)
        case "group" | "peer" | "interface" | "remote_as" | "member":
            return _create(router, name, arguments, line) if on else _delete(router, name, arguments, line)
        case "activate":
            return router.activate(arguments[0], family, Flag(on, line))
        case "beyond":
            if peer := router.peers.get(arguments[1]):
                peer.beyond.append(line)
            return False
        case "listen" | "max_paths" | "all_vnis" | "advertise" | "target" | "family":
            pass
        case "router_id" | "off" | "requires_policy" | "checks_networks" | "relax" | "leave":
            pass
        case _:
            if on and name in _NEED_A_VALUE and not arguments[1]:
                return False
            return router.set(arguments[0], name if family == IPV4 else f"{family} {name}", statement)
    return True


def _create(router: Router, name: str, arguments: tuple[str, ...], line: int) -> bool:
    match name, arguments:
        case "group", (group,):
            return router.add_group(group, line)
        case "interface", (_, port, group, remote_as):
            is_added = router.add_interface(port, line)
            if is_added and group:
                return router.join(port, group, line)
            return is_added and (not remote_as or router.set_remote_as(port, remote_as, line))
        case "remote_as", (_, peer, remote_as) if remote_as:
            return router.set_remote_as(peer, remote_as, line)
        case "member", (_, peer, group):
            return router.join(peer, group, line)
    return False


def _delete(router: Router, name: str, arguments: tuple[str, ...], line: int) -> bool:
    """Taking a neighbour out of its group, or its AS from it, deletes it. A group or an interface only loses its AS."""
    peer_name = arguments[0] if name in ("group", "peer") else arguments[1]
    if (
        name == "remote_as"
        and (peer := router.peers.get(peer_name))
        and (peer.is_interface or peer.members is not None)
    ):
        for member in list(peer.members or ()):
            router.remove(member)
        peer.remote_as, peer.remote_as_line = "", line
    else:
        router.remove(peer_name)
    return True


def _announce(announcements: dict[tuple[str, object], Announcement], name: str, statement: Statement) -> bool:
    subject, options = statement.arguments
    network = None if name == "redistribute" else prefix(subject)
    if name != "redistribute" and not network:
        return False
    key, words = (name, network or subject), options.split()
    announcements.pop(key, None)
    if statement.on:
        following = dict(pairwise(words))
        announcements[key] = Announcement(
            source="aggregate" if name == "aggregate" else _SOURCES.get(subject, "connected"),
            network=network,
            line=statement.line,
            route_map=options if name == "network" else following.get("route-map", ""),
            summary_only=name == "aggregate" and "summary-only" in words,
            metric=values.number(following.get("metric", "")),
        )
    return True


def prefix(words: str) -> IPv4Network | None:
    """With a length or a mask."""
    return values.ipv4_network(words.replace(" mask ", "/").replace(" ", "/"))
