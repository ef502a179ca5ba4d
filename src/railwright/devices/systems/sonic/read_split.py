"""The routing of a switch in split mode, from FRR's own config and the tables that must agree with it."""

import re
from collections.abc import Iterator

from railwright.devices.model import DeviceConfig, Doubt, Interface, Port, Tenant
from railwright.devices.systems.frr.read import Reader
from railwright.devices.systems.frr.sessions import Links
from railwright.devices.systems.sonic.read_interfaces import ROUTED_TABLES, Interfaces
from railwright.devices.systems.sonic.read_routing import Routing, has_frrcfgd, line_stopping_frr, tunnel_needs
from railwright.devices.systems.sonic.tables import Tables

_SPLIT_MODES = ("split", "split-unified")
_ONLY_IN_TABLES = "routing in config_db.json that differs from FRR's own"
_FPM_FORMAT = re.compile(r"^no fpm use-next-hop-groups", re.MULTILINE)
_FPM_ADDRESS = re.compile(r"^[ \t]*fpm address 127\.0\.0\.1\b", re.MULTILINE)


def is_in_split_mode(tables: Tables) -> bool:
    return tables["DEVICE_METADATA"]["localhost"].text("docker_routing_config_mode") in _SPLIT_MODES


def without_frr(tables: Tables, of_tables: Routing) -> Routing:
    line = tables["DEVICE_METADATA"]["localhost"].line_of("docker_routing_config_mode")
    doubt = Doubt(line, "its routing in an FRR config that was not given with it")
    return of_tables._replace(doubts=(*of_tables.doubts, doubt))


def frr_reader(text: str, name: str, interfaces: Interfaces) -> Reader:
    return Reader(text, name, Links(interfaces.routed, interfaces.ipv6), interfaces.stand_ins)


def split_routing(tables: Tables, interfaces: Interfaces, of_tables: Routing, frr: DeviceConfig, text: str) -> Routing:
    """`frr` was read from `text`."""
    known = {each.name for each in interfaces.routed}
    doubts = [*of_tables.doubts, *_of_the_manager(tables, of_tables, frr), *_of_interfaces(tables, interfaces, frr)]
    for doubt in frr.doubts:
        ports = (doubt.port,) if doubt.port in known else interfaces.ports_of(doubt.port)
        doubts += [doubt._replace(port=port if port in known else "") for port in ports]
    if not frr.forwards:
        doubts.append(Doubt(frr.line_of("forwards"), "forwarding that is off in Linux alone"))
    # SONiC's start-up adds the address only to a file that lacks the other line.
    if (found := _FPM_FORMAT.search(text)) and not _FPM_ADDRESS.search(text):
        doubts.append(Doubt(text.count("\n", 0, found.start()) + 1, "no `fpm address` to send routes to the chip"))
    bgp, static_routes = frr.bgp, frr.static_routes
    if line := line_stopping_frr(tables):
        bgp, static_routes = bgp and bgp.changed(enabled=False, lines={**bgp.lines, "enabled": line}), ()
    return Routing(bgp, static_routes, tuple(_tenants(tables, interfaces, of_tables, frr)), tuple(doubts))


def _of_the_manager(tables: Tables, of_tables: Routing, frr: DeviceConfig) -> Iterator[Doubt]:
    """The manager still runs, and may add to FRR's config or shut a session down."""
    sessions = {each.address or each.port: each.enabled for each in frr.bgp.neighbours} if frr.bgp else {}
    for each in of_tables.bgp.neighbours if of_tables.bgp else ():
        if sessions.get(each.address or each.port) != each.enabled:
            yield Doubt(each.line, _ONLY_IN_TABLES, each.port)
    routes = {route[:2] for route in frr.static_routes}
    yield from (Doubt(route.line, _ONLY_IN_TABLES) for route in of_tables.static_routes if route[:2] not in routes)
    if not has_frrcfgd(tables) and (state := tables["BGP_DEVICE_GLOBAL"]["STATE"]).is_true("tsa_enabled"):
        yield Doubt(state.line_of("tsa_enabled"), _ONLY_IN_TABLES)


def _of_interfaces(tables: Tables, interfaces: Interfaces, frr: DeviceConfig) -> Iterator[Doubt]:
    """What zebra sets in Linux does not reach the chip."""
    addresses = {each.address for each in interfaces.routed}
    named: tuple[Port | Interface, ...] = (*frr.ports, *frr.interfaces)
    for each in named:
        if not each.enabled:
            yield from _on(interfaces, each.name, each.line_of("enabled"), "a shutdown in FRR alone")
        elif each.address and each.address not in addresses:
            yield Doubt(each.line_of("address"), "an address that only FRR sets")
    routed = {key.partition("|")[0] for table in ROUTED_TABLES for key in tables.fields(table)}
    routed |= {port for bundle, port in interfaces.stand_ins.items() if bundle in routed}
    for neighbour in frr.bgp.neighbours if frr.bgp else ():
        if neighbour.port and not (neighbour.address or neighbour.listens or neighbour.port in routed):
            yield from _on(interfaces, neighbour.port, neighbour.line, "a session without a routed interface")


def _on(interfaces: Interfaces, name: str, line: int, what: str) -> Iterator[Doubt]:
    return (Doubt(line, what, port) for port in {name, *interfaces.ports_of(name)})


def _tenants(tables: Tables, interfaces: Interfaces, of_tables: Routing, frr: DeviceConfig) -> Iterator[Tenant]:
    """FRR routes them, and the tables make their tunnels."""
    tunnels, routed = tunnel_needs(tables, interfaces), {each.vrf for each in frr.tenants}
    in_tables = {each.vrf: each for each in of_tables.tenants}
    for tenant in frr.tenants:
        own = in_tables.get(tenant.vrf)
        needs = [(tenant.enabled, tenant.line_of("enabled")), (bool(own and own.vni == tenant.vni), tenant.line)]
        faults = [line or tenant.line for is_met, line in needs + tunnels.get(tenant.vrf, []) if not is_met]
        lines = {"enabled": faults[0]} if faults else {}
        yield tenant.changed(vlan=own.vlan if own else 0, enabled=not faults, lines=lines)
    yield from (each.changed(enabled=False, lines={}) for each in of_tables.tenants if each.vrf not in routed)
