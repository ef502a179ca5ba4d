"""BGP as frrcfgd sets it up, from BGP_GLOBALS and its kin."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address

from railwright.devices.policy import Source
from railwright.devices.systems import values
from railwright.devices.systems.frr.router import EVPN, IPV4, Announcement, Flag, Router
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.sonic.tables import Row, Tables

_UP = {"up": True, "true": True, "down": False, "false": False}
_FAMILIES = {"ipv4_unicast": IPV4, "l2vpn_evpn": EVPN}
_SOURCES: dict[str, Source] = {"connected": "connected", "static": "static"}
_SENDS_STANDARD = {"standard": True, "both": True, "all": True, "extended": False, "large": False, "none": False}
_SESSION_FLAGS = {"passive_mode": "passive", "capability_ext_nexthop": "extended_nexthop"}
_FAMILY_FLAGS = {
    "as_override": "as_override",
    "send_default_route": "default",
    "rrclient": "client",
    "nhself": "next_hop_self",
}
_FILTERS = frozenset(f"{kind}_{way}" for kind in ("route_map", "prefix_list", "filter_list") for way in ("in", "out"))
_FIRST_THAT_TAKES_UP = "202505"


def read_router(tables: Tables) -> Router | None:
    row = tables["BGP_GLOBALS"]["default"]
    if not (asn := row.number("local_asn")):
        return None
    family = tables["BGP_GLOBALS_AF"]["default|ipv4_unicast"]
    router = Router(
        asn=asn,
        line=row.line_of("local_asn"),
        # No table turns it off.
        requires_policy=Flag(True),
        checks_networks=row.is_true("network_import_check", default=True),
        router_id=row.parsed("router_id", IPv4Address),
        relaxes=_flag(row, "load_balance_mp_relax"),
        max_paths=family.number("max_ebgp_paths"),
        max_paths_line=family.line_of("max_ebgp_paths"),
        announcements=list(announcements(tables, "default")),
    )
    router.activates[IPV4] = _flag(row, "default_ipv4_unicast")
    if row.is_true("default_shutdown"):
        router.shuts_new_peers = Statement(row.line_of("default_shutdown"), on=True)
    for name, group in _in_default_vrf(tables, "BGP_PEER_GROUP"):
        router.add_group(name, group.line)
        _add_session(router, name, group)
    for name, neighbour in _in_default_vrf(tables, "BGP_NEIGHBOR"):
        if name[:1].isalpha() and ":" not in name:
            router.add_interface(name, neighbour.line)
        _add_session(router, name, neighbour)
    for prefix, listen in _in_default_vrf(tables, "BGP_GLOBALS_LISTEN_PREFIX"):
        network = values.ipv4_network(prefix)
        if ":" not in prefix and not (network and router.listen(network, listen.text("peer_group"), listen.line)):
            listen.reject()
    release = re.fullmatch(r"version_(\d{6})_\d+", tables["VERSIONS"]["DATABASE"].text("VERSION"))
    # Earlier templates activate a family for `true` alone, and turn it off for any other word.
    states = _UP | {"up": False} if release and release[1] < _FIRST_THAT_TAKES_UP else _UP
    for table in ("BGP_PEER_GROUP_AF", "BGP_NEIGHBOR_AF"):
        for key, settings in _in_default_vrf(tables, table):
            name, _, kind = key.partition("|")
            if kind in _FAMILIES and name in router.peers:
                _add_family(router, name, _FAMILIES[kind], settings, states)
            elif kind not in _FAMILIES and kind != "ipv6_unicast":
                settings.reject()
    return router


def _flag(row: Row, field: str) -> Flag:
    return Flag(row.is_true(field), row.line_of(field))


def _in_default_vrf(tables: Tables, table: str) -> Iterator[tuple[str, Row]]:
    """By the rest of their keys. Sessions in other VRFs are beyond the model."""
    for key, row in tables[table].items():
        vrf, _, rest = key.partition("|")
        if vrf == "default" and rest:
            yield rest, row
        else:
            row.reject()


def _set(router: Router, name: str, setting: str, row: Row, field: str, *arguments: str, on: bool = True) -> None:
    router.set(name, setting, Statement(row.line_of(field), (name, *arguments), on))


def _add_session(router: Router, name: str, row: Row) -> None:
    fields = row.fields
    kind = row.choice("peer_type", {"external": "external", "internal": "internal"})
    if remote_as := kind or row.number("asn"):
        field = "peer_type" if kind else "asn"
        if not router.set_remote_as(name, str(remote_as), row.line_of(field)):
            row.reject(field)
    if (group := row.text("peer_group_name")) and not router.join(name, group, row.line_of("peer_group_name")):
        row.reject("peer_group_name")
    if row.choice("admin_status", _UP) is False:
        _set(router, name, "shutdown", row, "admin_status")
    if "auth_password" in fields:
        _set(router, name, "password", row, "auth_password", "")  # Some builds encrypt it, so it is not compared.
    if row.number("ttl_security_hops"):
        _set(router, name, "ttl_security", row, "ttl_security_hops")
    if "local_addr" in fields:
        _set(router, name, "source", row, "local_addr", row.text("local_addr"))
    if local_asn := row.number("local_asn"):
        options = (field if row.is_true(field) else "" for field in ("local_as_no_prepend", "local_as_replace_as"))
        _set(router, name, "local_as", row, "local_asn", str(local_asn), *options)
    for field, setting in _SESSION_FLAGS.items():
        if field in fields and row.is_true(field):
            _set(router, name, setting, row, field)


def _add_family(router: Router, name: str, family: str, row: Row, states: dict[str, bool]) -> None:
    start = "" if family == IPV4 else f"{family} "
    for field in row.fields:
        if field in _FILTERS:
            # Of several, each takes the place of the one before.
            if policy := row.text(field).rpartition(",")[2]:
                _set(router, name, start + field, row, field, policy)
        elif field == "admin_status":
            router.activate(name, family, Flag(bool(row.choice(field, states)), row.line_of(field)))
        elif family == IPV4:
            _add_setting(router, name, row, field)


def _add_setting(router: Router, name: str, row: Row, field: str) -> None:
    if field in _FAMILY_FLAGS and row.is_true(field):
        _set(router, name, _FAMILY_FLAGS[field], row, field)
    elif field == "allow_as_in" and row.is_true(field):
        _set(router, name, "allow_own_as", row, field, str(row.number("allow_as_count") or ""))
    elif field == "max_prefix_limit" and not row.is_true("max_prefix_warning_only") and (most := row.number(field)):
        _set(router, name, "most_prefixes", row, field, str(most), "")
    elif field == "weight" and (weight := row.number(field)):
        _set(router, name, "weight", row, field, str(weight))
    elif field == "send_community" and row.choice(field, _SENDS_STANDARD) is False:
        _set(router, name, "communities", row, field, on=False)


def announcements(tables: Tables, vrf: str) -> Iterator[Announcement]:
    kinds: dict[str, Source] = {"BGP_GLOBALS_AF_NETWORK": "connected", "BGP_GLOBALS_AF_AGGREGATE_ADDR": "aggregate"}
    for table, source in kinds.items():
        for key, row in tables.under(table, vrf):
            family, _, prefix = key.partition("|")
            if family == "ipv4_unicast" and (network := values.ipv4_network(prefix)):
                yield Announcement(source, network, row.line, row.text("policy"), row.is_true("summary_only"))
            elif family != "ipv6_unicast":
                row.reject()
    for key, row in tables.under("ROUTE_REDISTRIBUTE", vrf):
        protocol, _, rest = key.partition("|")
        if rest == "bgp|ipv4" and protocol in _SOURCES:
            route_map = "".join(row.items("route_map")[-1:])
            yield Announcement(_SOURCES[protocol], None, row.line, route_map, metric=row.number("metric"))
        elif rest != "bgp|ipv6":
            row.reject()
    row = tables["BGP_GLOBALS_AF"][f"{vrf}|ipv4_unicast"]
    if row.is_true("redistribute_connected"):
        yield Announcement("connected", None, row.line_of("redistribute_connected"))
    if route_map := row.text("redistribute_static_rmap"):
        yield Announcement("static", None, row.line_of("redistribute_static_rmap"), route_map)
