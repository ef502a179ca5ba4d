"""Addresses, BGP and tenants of a SONiC switch, from the tables of either routing daemon manager."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address, IPv4Interface

from railwright.devices.model import Bgp, Port, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.sonic.tables import Row, Table, Tables, whole


def addresses(table: Table) -> dict[str, tuple[IPv4Interface, Row]]:
    """The first IPv4 address of each interface, from keys such as `Ethernet0|10.0.0.0/31`."""
    found: dict[str, tuple[IPv4Interface, Row]] = {}
    for key, row in table.items():
        name, _, address = key.partition("|")
        if address and ":" not in address and name not in found:
            if interface := values.interface(address):
                found[name] = interface, row
            else:
                row.reject()
    return found


def read_bgp(tables: Tables, ports: Sequence[Port]) -> Bgp | None:
    metadata, row = tables["DEVICE_METADATA"]["localhost"], tables["BGP_GLOBALS"]["default"]
    if not (asn := row.number("local_asn") or metadata.number("bgp_asn")):
        return None
    families = *tables.fields("BGP_NEIGHBOR_AF"), *tables.fields("BGP_PEER_GROUP_AF")
    return Bgp(
        asn=asn,
        router_id=row.parsed("router_id", IPv4Address) or metadata.parsed("bgp_router_id", IPv4Address),
        neighbours=values.neighbours(_sessions(tables), ports),
        networks=values.ipv4_networks(_networks(tables)["default"]),
        max_paths=tables["BGP_GLOBALS_AF"]["default|ipv4_unicast"].number("max_ebgp_paths"),
        evpn=any(key.endswith("|l2vpn_evpn") for key in families),
        line=row.line or metadata.line_of("bgp_asn"),
    )


def _sessions(tables: Tables) -> Iterator[tuple[str, int | None, int]]:
    for key, row in tables["BGP_NEIGHBOR"].items():
        vrf, _, name = key.rpartition("|")
        if vrf in ("", "default"):
            yield name, row.number("asn"), row.line


def _networks(tables: Tables) -> defaultdict[str, list[str]]:
    """By VRF."""
    networks = defaultdict(list)
    for key in tables.fields("BGP_GLOBALS_AF_NETWORK"):
        vrf, _, network = key.partition("|ipv4_unicast|")
        networks[vrf].append(network)
    return networks


def read_tenants(tables: Tables) -> Iterator[Tenant]:
    vlan_of = {
        row.number("vni"): row.parsed("vlan", lambda name: whole(name.removeprefix("Vlan")))
        for row in tables["VXLAN_TUNNEL_MAP"].values()
    }
    networks = _networks(tables)
    for name, row in tables["VRF"].items():
        if (vni := row.number("vni")) and (vlan := vlan_of.get(vni)):
            yield Tenant(vrf=name, vni=vni, vlan=vlan, networks=values.ipv4_networks(networks[name]), line=row.line)
