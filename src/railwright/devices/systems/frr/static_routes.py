"""Which of staticd's routes count, and where they stand against BGP's."""

from collections import defaultdict
from collections.abc import Iterable
from ipaddress import IPv4Network
from typing import NamedTuple

from railwright.devices.model import Interface, Port, StaticRoute
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.route_maps import OwnRoutes

STATIC_ROUTE = "a static route"
EBGP_DISTANCE, NEVER_USED = 20, 255


class Static(NamedTuple):
    route: StaticRoute
    distance: int = 1
    tag: str = ""


def in_use(statics: Iterable[Static], parsed: Parsed) -> tuple[StaticRoute, ...]:
    """For each prefix, those with the lowest distance on either side of eBGP's."""
    lowest: dict[tuple[IPv4Network, bool], tuple[int, list[StaticRoute]]] = {}
    for route, distance, _ in sorted(statics, key=lambda each: each.distance):
        if distance == EBGP_DISTANCE:
            parsed.doubt(route.line, STATIC_ROUTE)
        elif distance < NEVER_USED:
            best, routes = lowest.setdefault((route.network, distance > EBGP_DISTANCE), (distance, []))
            if distance == best:
                routes.append(route._replace(is_floating=distance > EBGP_DISTANCE))
    return tuple(route for _, routes in lowest.values() for route in routes)


def own_routes(routed: Iterable[Port | Interface], statics: Iterable[Static]) -> OwnRoutes:
    by_interface, by_tag = defaultdict(list), defaultdict(list)
    for each in routed:
        if each.address:
            by_interface[each.names.get("bundle", each.name).lower()].append(each.address.network)
    for route, _, tag in statics:
        by_tag[tag].append(route.network)
    return OwnRoutes(by_interface, by_tag)
