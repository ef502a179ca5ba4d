"""Remedies for the filters that guard the switch. They add terms for one port, in front of all others."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network

from railwright.devices.filters import ANYWHERE, TCP, admitted
from railwright.devices.model import Management, Service
from railwright.devices.systems.drafts import plain
from railwright.devices.systems.junos.write_management import term_lines

_NEW = "MANAGEMENT-ACCESS"


def confine(plane: Management, service: Service, sources: Sequence[str]) -> Iterator[str]:
    protocol = "udp" if service.kind == "snmp" else "tcp"
    interfaces = plane.names.get("guarded", "lo0").split()
    yield from _once([_only_from(plane, each, sources, service.port or 0, protocol) for each in interfaces])


def admit(plane: Management, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """Lets these sources alone reach a port, through every filter on the way."""
    interfaces = dict.fromkeys((*plane.names.get("guarded", "lo0").split(), *(each.name for each in plane.filters)))
    yield from _once([_only_from(plane, each, list(map(str, sources)), port, "tcp") for each in interfaces])


def follow(plane: Management, service: Service, port: int) -> Iterator[str]:
    """Each filter lets those who reach the service reach its new port. If nobody does, those who reach SSH."""
    ssh_port = next((each.port for each in plane.services if each.kind == "ssh"), None) or 22
    fixes = []
    for guard in plane.filters:
        sources = admitted(guard.entries, TCP, service.port or 0)
        if service.blocked and not sources:
            sources = admitted(guard.entries, TCP, ssh_port) or (plane.address.network if plane.address else ANYWHERE,)
        if sources != admitted(guard.entries, TCP, port):
            fixes.append(_only_from(plane, guard.name, list(map(str, sources)), port, "tcp"))
    yield from _once(fixes)


def _once(fixes: list[list[str]]) -> Iterator[str]:
    """The loopback and the management port may share a filter."""
    return iter(dict.fromkeys(line for fix in fixes for line in fix))


def _only_from(plane: Management, interface: str, sources: Sequence[str], port: int, protocol: str) -> list[str]:
    name = plane.names.get(f"{interface} filter")
    hierarchy = plane.names.get(f"{interface} hierarchy", "family inet filter")
    place, stem = f"firewall {hierarchy} {plain(name or _NEW, 'filter')} term", f"{protocol}-{port}-"
    terms = plane.names.get(f"{interface} terms", "").splitlines() if name else ["rest"]
    lines = [f"delete {place} {stem}{end}" for end in ("refused", "allowed") if f"{stem}{end}" in terms]
    if not name:
        lines.append(f"set {place} rest then accept")
    lines += term_lines(f"{place} {stem}", sources, [port], protocol)
    # Terms that come from a group go last anyway.
    if first := next((term for term in terms if term not in (f"{stem}allowed", f"{stem}refused")), None):
        ends = ("allowed", "refused") if sources else ("refused",)
        lines += [f"insert {place} {stem}{end} before term {plain(first, 'term')}" for end in ends]
    if not name:
        lines.append(f"set interfaces {interface} unit 0 family inet filter input {_NEW}")
    return lines
