"""The `ip route` lines of a section."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple

from railwright.devices.model import StaticRoute
from railwright.devices.systems import values
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.addressing import Addressing
from railwright.devices.systems.ios.grammar import each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

RULE = each(r"ip route ((?:vrf (\S+) )?(\d+\.[\d.]+)[/ ]([\d.]+)(.*))")
_TARGET = re.compile(
    r"(?: ([A-Za-z-]+ ?\d[\d/.]*))?(?: (\d+\.[\d.]+)(?:/32)?)?((?: (?:track bfd|(?:name|tag|metric) \S+|\d{1,3}))*)",
    re.ASCII,
)
_OPTION = re.compile(r"(track|name|tag|metric) (\S+)|(\d+)", re.ASCII)


class Route(NamedTuple):
    vrf: str
    network: IPv4Network | None
    """None for a line that is beyond the model."""
    line: int
    interface: str = ""
    next_hop: IPv4Address | None = None
    distance: int = 1
    tag: str = ""


def routes(section: Statement, vrf: str = "") -> Iterator[Route]:
    """Those that are left. A negation takes out the routes to its network, or the one by its next hop."""
    left: dict[tuple[str, IPv4Network | None], dict[tuple[str, IPv4Address | None], Route]] = {}
    unknown = []
    for statement in section.all("route").values():
        route = _route(statement, vrf)
        ways, way = left.setdefault((route.vrf, route.network), {}), (route.interface, route.next_hop)
        if route.network is None or (statement.on and not any(way)):
            unknown.append(route._replace(network=None))
        elif statement.on:
            ways[way] = route
        elif any(way):
            ways.pop(way, None)
        else:
            ways.clear()
    yield from unknown
    yield from (route for ways in left.values() for route in ways.values())


def _route(statement: Statement, vrf: str) -> Route:
    _, named, address, mask, rest = statement.arguments
    unknown = Route(vrf if named in ("", "default") else named, None, statement.line)
    networks, match = values.ipv4_networks([f"{address}/{mask}"]), _TARGET.fullmatch(rest)
    if not (networks and match) or (match[2] and not values.address(match[2])):
        return unknown
    try:
        (interface,) = interfaces.names(match[1]) if match[1] else ("",)
    except ValueError:
        return unknown
    if not (interface in ("", "null0") or interface[0].isupper() or interfaces.is_management(interface)):
        return unknown
    options = {word or "distance": value or distance for word, value, distance in _OPTION.findall(match[3])}
    return unknown._replace(
        network=networks[0],
        interface=interface,
        next_hop=values.address(match[2] or ""),
        distance=int(options.get("distance", 1)),
        tag=options.get("tag", ""),
    )


def gateway(section: Statement, vrf: str = "") -> IPv4Address | None:
    defaults = (route for route in routes(section) if route.network and not route.network.prefixlen)
    return next((route.next_hop for route in defaults if route.vrf == vrf), None)


def modelled(parsed: Parsed, given: list[Route], addressing: Addressing, ebgp_distance: int) -> tuple[StaticRoute, ...]:
    """Those of the default VRF. In another VRF with data ports, all but a default route cast doubt on its ports."""
    found = []
    for route in given:
        if interfaces.is_management(route.interface) or addressing.is_out_of_band(route.next_hop, route.vrf):
            continue
        if not route.vrf and route.network is None:
            parsed.doubt(route.line, "a static route")
        elif not route.vrf and route.network and route.distance < 255:
            port = "" if route.interface == "null0" else addressing.name_of(route.interface)
            found.append(StaticRoute(route.network, route.next_hop, port, route.distance > ebgp_distance, route.line))
        elif route.vrf and route.vrf in addressing.by_vrf and (route.network is None or route.network.prefixlen):
            addressing.doubt_vrf(route.vrf, route.line, "a static route in a VRF")
    return tuple(found)
