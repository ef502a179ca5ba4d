"""BGP, static routes and tenants of a SONiC switch. Either of two managers turns its tables into FRR's commands."""

from collections.abc import Iterator
from ipaddress import IPv4Address
from typing import NamedTuple

from railwright.devices.model import Bgp, Doubt, StaticRoute, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.frr.router import Flag, exported_targets, imported_targets
from railwright.devices.systems.frr.sessions import DIALECT, Links, Sessions
from railwright.devices.systems.frr.static_routes import Static, in_use
from railwright.devices.systems.ios.route_maps import Policies
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.sonic import read_bgpcfgd, read_frrcfgd
from railwright.devices.systems.sonic.read_interfaces import Interfaces
from railwright.devices.systems.sonic.read_policies import PolicyCommands, add_policies
from railwright.devices.systems.sonic.tables import ABSENT, Row, Tables, whole

_RUNS = {"enabled": True, "always_enabled": True, "disabled": False, "always_disabled": False}
_PER_NEXT_HOP = ("nexthop", "ifname", "blackhole", "distance", "nexthop-vrf")


class Routing(NamedTuple):
    bgp: Bgp | None
    static_routes: tuple[StaticRoute, ...]
    tenants: tuple[Tenant, ...]
    doubts: tuple[Doubt, ...]


def read_routing(tables: Tables, interfaces: Interfaces, budget: Budget) -> Routing:
    commands = PolicyCommands(budget)
    statics, tenants = list(_statics(tables, interfaces)), tuple(_tenants(tables, interfaces))
    if has_frrcfgd(tables):
        add_policies(commands, tables)
        router = read_frrcfgd.read_router(tables)
        # frrcfgd does not read it, but the command that sets it may have changed FRR's route maps.
        if (state := tables["BGP_DEVICE_GLOBAL"]["STATE"]).is_true("tsa_enabled"):
            state.reject("tsa_enabled")
    else:
        router = read_bgpcfgd.read_router(tables, interfaces, commands)
    if line := line_stopping_frr(tables):
        statics = []
        if router:
            router.running = Flag(False, line)
    bgp, parsed = None, commands.parsed
    if router:
        links = Links(interfaces.routed, interfaces.ipv6)
        sessions = Sessions(router, parsed, Policies(parsed, DIALECT), links, bool(tenants))
        bgp = sessions.bgp(statics, interfaces.stand_ins)
    static_routes = in_use(statics, parsed)
    commands.reject_unread(tables)
    return Routing(bgp, static_routes, tenants, tuple(parsed.doubts))


def line_stopping_frr(tables: Tables) -> int:
    """The line that stops FRR's one container, or 0. An image's first config has a template in place of a state."""
    feature = tables["FEATURE"]["bgp"]
    field = "state" if "state" in feature.fields else "status"
    is_stopped = "{%" not in feature.text(field) and feature.choice(field, _RUNS) is False
    return feature.line_of(field) if is_stopped else 0


def has_frrcfgd(tables: Tables) -> bool:
    """Vendors' editions have no other manager, and may not say so."""
    metadata = tables["DEVICE_METADATA"]["localhost"]
    implied = "BGP_GLOBALS" in tables and "bgp_asn" not in metadata.fields
    return metadata.is_true("frr_mgmt_framework_config", default=implied)


def _statics(tables: Tables, interfaces: Interfaces) -> Iterator[Static]:
    for key, row in tables["STATIC_ROUTE"].items():
        vrf, _, prefix = key.rpartition("|")
        if ":" in prefix or vrf == "mgmt":
            continue
        try:
            (network,) = values.ipv4_networks([prefix] if vrf in ("", "default") else [])
            hops = list(_next_hops(row))
        except ValueError:
            row.reject()
            continue
        tag = read_bgpcfgd.ADVERTISED_TAG if row.text("advertise") != "false" else ""
        for address, port, distance in hops:
            yield Static(
                StaticRoute(network, address, interfaces.stand_ins.get(port, port), line=row.line), distance, tag
            )


def _next_hops(row: Row) -> Iterator[tuple[IPv4Address | None, str, int]]:
    """Each field lists one item for each next hop. With neither an address nor a port, it drops."""
    given = {field: row.text(field).split(",") for field in _PER_NEXT_HOP if row.text(field).strip()}
    if not given:
        raise ValueError("no next hop")
    for items in zip(*given.values(), strict=True):
        hop = {field: item.strip() for field, item in zip(given, items, strict=True)}
        address, port = IPv4Address(hop.get("nexthop") or 0), hop.get("ifname", "")
        distance = whole(hop.get("distance") or "0") or 1
        if hop.get("blackhole") == "true" or port.lower() == "null0":
            yield None, "", distance
        elif (int(address) or port) and hop.get("nexthop-vrf", "") in ("", "default"):
            yield address if int(address) else None, port, distance
        else:
            raise ValueError("no next hop in this VRF")


def _tenant_vrfs(tables: Tables) -> list[tuple[str, Row, int, Row]]:
    """Each one's name, row and VNI, and the row that maps that to a VLAN."""
    vrfs = [(name, row, vni) for name, row in tables["VRF"].items() if (vni := row.number("vni"))]
    maps = {row.number("vni"): row for row in tables["VXLAN_TUNNEL_MAP"].values()} if vrfs else {}
    return [(name, row, vni, maps.get(vni, ABSENT)) for name, row, vni in vrfs]


def tunnel_needs(tables: Tables, interfaces: Interfaces) -> dict[str, list[tuple[bool, int]]]:
    """By VRF, whether each thing that its tunnel needs is there, and the line that says so."""
    loopbacks = {str(each.address.ip) for each in interfaces.others if each.is_loopback and each.enabled}
    overlay = next(iter(tables["VXLAN_EVPN_NVO"].values()), ABSENT)
    tunnel, needs = tables["VXLAN_TUNNEL"][overlay.text("source_vtep")], {}
    for name, _, _, mapping in _tenant_vrfs(tables):
        carrier = tables["VLAN_INTERFACE"][mapping.text("vlan")]
        needs[name] = [
            (tunnel.text("src_ip") in loopbacks, tunnel.line_of("src_ip")),
            (carrier.text("vrf_name") == name, carrier.line or mapping.line),
        ]
    return needs


def _tenants(tables: Tables, interfaces: Interfaces) -> Iterator[Tenant]:
    if not (vrfs := _tenant_vrfs(tables)):
        return
    tunnels, families = tunnel_needs(tables, interfaces), tables["BGP_GLOBALS_AF"]
    underlay = families["default|l2vpn_evpn"]
    for name, row, vni, mapping in vrfs:
        own = families[f"{name}|l2vpn_evpn"]
        announced = list(read_frrcfgd.announcements(tables, name))
        asn = tables["BGP_GLOBALS"][name].number("local_asn")
        needs = [
            *tunnels[name],
            (underlay.is_true("advertise-all-vni"), underlay.line_of("advertise-all-vni")),
            (own.is_true("advertise-ipv4-unicast"), own.line_of("advertise-ipv4-unicast")),
            (asn is not None, 0),
        ]
        _reject_beyond(tables, name)
        yield Tenant(
            vrf=name,
            vni=vni,
            vlan=mapping.parsed("vlan", lambda vlan: whole(vlan.removeprefix("Vlan"))) or 0,
            networks=tuple(each.network for each in announced if each.network and each.source == "connected"),
            redistributes=any(not each.network and each.source == "connected" for each in announced),
            enabled=all(is_met for is_met, _ in needs),
            imports=imported_targets(own.items("import-rts"), vni),
            exports=exported_targets(own.items("export-rts"), asn or 0, vni),
            line=row.line,
            lines=values.set_lines(
                enabled=next((line for is_met, line in needs if not is_met), 0),
                imports=own.line_of("import-rts"),
                exports=own.line_of("export-rts"),
            ),
        )


def _reject_beyond(tables: Tables, vrf: str) -> None:
    """A tenant has no policy and no aggregate in the model."""
    for table, field in (("BGP_GLOBALS_AF_NETWORK", "policy"), ("ROUTE_REDISTRIBUTE", "route_map")):
        for _, row in tables.under(table, vrf):
            if field in row.fields:
                row.reject(field)
    for _, row in tables.under("BGP_GLOBALS_AF_AGGREGATE_ADDR", vrf):
        row.reject()
