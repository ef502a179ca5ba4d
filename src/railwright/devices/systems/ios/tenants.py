"""EVPN tenants, from the lines that each system has for them."""

from collections.abc import Collection, Iterable, Iterator
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple

from railwright.devices.model import Tenant
from railwright.devices.policy import MatchPrefix, Policy
from railwright.devices.systems import values
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.bgp import BgpReader
from railwright.devices.systems.ios.route_maps import Use
from railwright.devices.systems.ios.statements import ABSENT, Statement

_POLICY = "a policy on a tenant's routes"


class Vrf(NamedTuple):
    name: str
    vni: int
    line: int
    """Of its VNI."""
    family: Statement
    """What it announces."""
    rd: Statement
    targets: Collection[Statement]
    """Their last two arguments are a direction and a route target."""
    tunnel: Statement
    faults: list[int]
    """The lines for which the system keeps its routes from EVPN."""
    unread: Iterable[Statement]
    vlan: int = 0
    auto_import: str = ""
    """The route target that `auto` stands for."""
    auto_export: str = ""


def tenant(reader: BgpReader, vrf: Vrf) -> Tenant:
    for one in (*vrf.unread, *vrf.tunnel.unread, *vrf.family.unread):
        reader.addressing.doubt_vrf(vrf.name, one.line, one.value)
    for one in vrf.family.each("network").values():
        if one.arguments[1]:
            reader.addressing.doubt_vrf(vrf.name, one.line, _POLICY)
    connected = next((one for one in vrf.family.each("redistribute").values() if one.value != "static"), ABSENT)
    networks, redistributes = reader.networks(vrf.family), bool(connected)
    if connected and connected.arguments[1]:
        networks, redistributes = (*networks, *_redistributed(reader, vrf, connected)), False
    imported, exported = _targets(vrf, "import"), _targets(vrf, "export")
    imports, exports = values.route_targets(imported, vrf.auto_import), values.route_targets(exported, vrf.auto_export)
    faults = [*vrf.faults, *_faults(reader, vrf, bool(imports and exports))]
    return Tenant(
        vrf=vrf.name,
        vni=vrf.vni,
        vlan=vrf.vlan,
        networks=networks,
        redistributes=redistributes,
        enabled=not faults,
        tunnel_source=_address_of(reader, vrf.tunnel["tunnel_source"].value),
        imports=imports,
        exports=exports,
        line=vrf.line,
        lines=values.set_lines(
            enabled=faults[0] if faults else 0,
            redistributes=connected.line,
            imports=min(imported.values(), default=0),
            exports=min(exported.values(), default=0),
        ),
    )


def _targets(vrf: Vrf, way: str) -> dict[str, int]:
    """Each with its line."""
    return {one.arguments[-1]: one.line for one in vrf.targets if one.arguments[-2] in (way, "both")}


def _faults(reader: BgpReader, vrf: Vrf, has_targets: bool) -> Iterator[int]:
    source = vrf.tunnel["tunnel_source"]
    if not _address_of(reader, source.value):
        yield source.line or vrf.tunnel.line or vrf.line
    if not (vrf.rd and has_targets):
        yield vrf.rd.line if vrf.rd.negated else vrf.line


def _address_of(reader: BgpReader, interface: str) -> IPv4Address | None:
    """None unless it is up."""
    try:
        names = interfaces.names(interface)
    except ValueError:
        return None
    return next((one.address.ip for one in reader.addressing.interfaces if one.name in names and one.enabled), None)


def _redistributed(reader: BgpReader, vrf: Vrf, binding: Statement) -> Iterator[IPv4Network]:
    policy = reader.policies.of_origin(Use(binding.arguments[1], binding.line), reader.own_routes)
    networks = [one.address.network for one in reader.addressing.by_vrf.get(vrf.name, ()) if one.address]
    verdicts = [_permits(reader, policy, network) for network in networks] if policy else []
    if None in verdicts:
        reader.addressing.doubt_vrf(vrf.name, binding.line, _POLICY)
    return (network for network, verdict in zip(networks, verdicts, strict=True) if verdict is not False)


def _permits(reader: BgpReader, policy: Policy, network: IPv4Network) -> bool | None:
    """None for a policy that goes by more than prefixes."""
    for term in policy.terms:
        lists = [one.entries for one in term.conditions if isinstance(one, MatchPrefix)]
        if len(lists) < len(term.conditions) or term.action == "continue":
            return None
        # An entry is a small part of a statement's work.
        reader.parsed.budget.spend(1 + sum(map(len, lists)) // 16)
        covering = (
            (one for one in entries if one.shortest <= network.prefixlen <= one.longest and network[0] in one.network)
            for entries in lists
        )
        if all(next((one.permit for one in entries), False) for entries in covering):
            return term.action == "permit"
    return False
