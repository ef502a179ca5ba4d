"""Addresses, BGP and tenants of a Cumulus switch."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address, IPv4Interface, IPv4Network

from railwright.devices.model import Bgp, Port, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.tree import Node


def ip_settings(interface: Node) -> Node:
    """Release 5.15 renamed them."""
    return interface.at("ipv4") or interface.at("ip")


def address_of(interface: Node) -> IPv4Interface | None:
    return next(filter(None, map(values.interface, ip_settings(interface).at("address"))), None)


def vrf_of(interface: Node, usual: str = "default") -> str | None:
    vrf = interface.word("vrf") or interface.word("ip", "vrf") or usual
    return None if vrf == "default" else vrf


def read_bgp(root: Node, ports: Sequence[Port]) -> Bgp | None:
    """None also where the switch picks its own AS number."""
    common, bgp = root.at("router", "bgp"), root.at("vrf", "default", "router", "bgp")
    if not (asn := bgp.number("autonomous-system") or common.number("autonomous-system")):
        return None
    sessions = (*bgp.at("neighbor").values(), *bgp.at("peer-group").values())
    return Bgp(
        asn=asn,
        router_id=bgp.parsed(IPv4Address, "router-id") or common.parsed(IPv4Address, "router-id"),
        neighbours=values.neighbours(_sessions(bgp, asn), ports),
        networks=_networks(bgp),
        max_paths=bgp.number("address-family", "ipv4-unicast", "multipaths", "ebgp") or 64,
        evpn=any(session.is_on("address-family", "l2vpn-evpn") for session in sessions),
        line=common.line or bgp.line,
    )


def _sessions(bgp: Node, own_asn: int) -> Iterator[tuple[str, int | None, int]]:
    for name, node in bgp.at("neighbor").items():
        stating = node if "remote-as" in node else bgp.at("peer-group", node.word("peer-group"))
        yield name, own_asn if stating.word("remote-as") == "internal" else stating.number("remote-as"), node.line


def _networks(bgp: Node) -> tuple[IPv4Network, ...]:
    return values.ipv4_networks(bgp.at("address-family", "ipv4-unicast", "network"))


def read_tenants(root: Node) -> Iterator[Tenant]:
    """The VLAN is 0 where the switch picks it."""
    for name, vrf in root.at("vrf").items():
        if vni := vrf.number("evpn", "vni"):
            networks = _networks(vrf.at("router", "bgp"))
            yield Tenant(vrf=name, vni=vni, vlan=vrf.number("evpn", "vlan") or 0, networks=networks, line=vrf.line)
