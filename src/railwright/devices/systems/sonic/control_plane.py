"""Whom the control-plane ACLs let in, as caclmgrd turns them into iptables rules."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from ipaddress import IPv4Network, IPv6Network, collapse_addresses
from typing import NamedTuple

from railwright.devices.filters import ANYWHERE, TCP, FilterEntry, admitted
from railwright.devices.model import Service
from railwright.devices.systems.sonic.tables import Row, Tables

ALL_PORTS = range(65_536)
_PORTS = {"SSH": range(22, 23), "SNMP": range(161, 162), "NTP": range(123, 124), "ANY": ALL_PORTS}
_ACTIONS = {"ACCEPT": True, "DROP": False, "REJECT": False}
_CONDITIONS = frozenset(("DST_IP", "DST_IPV6", "IN_PORTS", "TCP_FLAGS"))
"""caclmgrd passes over any other match."""


class _Rule(NamedTuple):
    row: Row
    accepts: bool
    source: IPv4Network | IPv6Network

    @property
    def has_conditions(self) -> bool:
        return not _CONDITIONS.isdisjoint(self.row.fields)


class _List(NamedTuple):
    ports: list[range]
    version: int
    rules: list[_Rule]

    def admits(self, port: int) -> tuple[IPv4Network | IPv6Network, ...]:
        if self.version == 6:
            return tuple(rule.source for rule in self.rules if rule.accepts)
        entries = [
            FilterEntry("permit" if rule.accepts else "deny", sources=(rule.source,), is_unknown=rule.has_conditions)
            for rule in self.rules
            if isinstance(rule.source, IPv4Network)
        ]
        return admitted([*entries, FilterEntry("deny")], TCP, port)


class ControlPlane:
    """Once there is any rule, what none accepts is dropped. The lists come in no fixed order, so any may let in."""

    def __init__(self, tables: Tables) -> None:
        rows: dict[str, list[Row]] = defaultdict(list)
        for key, row in tables["ACL_RULE"].items():
            rows[key.partition("|")[0]].append(row)
        acls = (acl for acl in tables["ACL_TABLE"].values() if acl.text("type") == "CTRLPLANE")
        self._lists = [found for acl in acls if (found := _list_of(acl, rows[acl.key]))]

    @property
    def names(self) -> dict[str, str]:
        """What a fix needs to know."""
        rules = [(each, rule) for each in self._lists for rule in each.rules]
        names = {"priorities": " ".join(rule.row.text("PRIORITY") for _, rule in rules)}
        if any(ALL_PORTS in each.ports and not rule.accepts for each, rule in rules):
            names["drops on all ports"] = "yes"
        return names

    def filtered(self, service: Service, management_vrf: bool) -> Service:
        """The VRF alone does not stop a service listening."""
        port = service.port
        if port is None:
            return service
        if self._lists:
            guards = [each for each in self._lists if any(port in span for span in each.ports)]
            allowed = tuple(dict.fromkeys(source for each in guards for source in each.admits(port)))
            names = {**service.names, **dict(_own_rules(guards, port))}
            if guards and all(ALL_PORTS in each.ports for each in guards):
                names["guarded on all ports"] = "yes"
            lines = {"allowed": guards[0].rules[0].row.line, **service.lines} if guards else service.lines
            service = replace(service, names=names, lines=lines, blocked=not allowed)
            if not _is_everyone(allowed):
                return replace(service, confined=True, allowed=allowed)
        return replace(service, confined=service.confined or (None if management_vrf else False))


def _is_everyone(allowed: tuple[IPv4Network | IPv6Network, ...]) -> bool:
    joined = collapse_addresses(each for each in allowed if isinstance(each, IPv4Network))
    return any(network.prefixlen == 0 for network in (*joined, *allowed))


def _own_rules(guards: list[_List], port: int) -> Iterator[tuple[str, str]]:
    """The rules that accept, in their order. A fix must not narrow one that other services need."""
    for each in (each for each in guards if each.version == 4):
        for rule in (rule for rule in each.rules if rule.accepts):
            if each.ports == [range(port, port + 1)] and not rule.has_conditions:
                yield f"rule {rule.row.key}", str(rule.source)
                yield f"priority {rule.row.key}", rule.row.text("PRIORITY")
            else:
                yield f"shared {rule.row.key}", str(rule.source)


def _list_of(acl: Row, rows: list[Row]) -> _List | None:
    """None for one that caclmgrd skips: it must name an address somewhere, and a port."""
    rows = [row for row in rows if "PRIORITY" in row.fields]
    version = next(filter(None, map(_version, rows)), None)
    ports = []
    for service in acl.items("services"):
        if service == "EXTERNAL_CLIENT":
            ports += list(filter(None, map(_ports, rows)))[-1:]
        elif service in _PORTS:
            ports.append(_PORTS[service])
        else:
            acl.reject("services")
    if not (version and ports):
        return None
    # It keeps one rule for each priority, and sorts them as text: 9 comes before 10.
    by_priority = {row.text("PRIORITY"): row for row in rows if _version(row) in (None, version)}
    rules = [rule for key in sorted(by_priority, reverse=True) if (rule := _rule(by_priority[key], version))]
    return _List(ports, version, rules) if rules else None


def _version(row: Row) -> int | None:
    if row.text("SRC_IPV6") or row.text("DST_IPV6"):
        return 6
    return 4 if row.text("SRC_IP") or row.text("DST_IP") else None


def _ports(row: Row) -> range | None:
    def span(text: str) -> range:
        first, _, last = text.partition("-")
        return range(int(first), int(last or first) + 1)

    return row.parsed("L4_DST_PORT" if "L4_DST_PORT" in row.fields else "L4_DST_PORT_RANGE", span)


def _rule(row: Row, version: int) -> _Rule | None:
    """iptables refuses one whose action or source is not understood."""
    accepts = row.parsed("PACKET_ACTION", _ACTIONS.__getitem__)
    field, network = ("SRC_IP", IPv4Network) if version == 4 else ("SRC_IPV6", IPv6Network)
    source: IPv4Network | IPv6Network | None = ANYWHERE if version == 4 else IPv6Network("::/0")
    if row.text(field):
        source = row.parsed(field, lambda text: network(text, strict=False))
    return None if accepts is None or source is None else _Rule(row, accepts, source)
