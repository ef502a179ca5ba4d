"""Static routes and tenants of a Cumulus switch."""

from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from railwright.devices.filters import ANYWHERE
from railwright.devices.model import StaticRoute, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.interfaces import MANAGEMENT_PORTS, Interfaces, ip_settings, vrf_of
from railwright.devices.systems.cumulus.node import Node
from railwright.devices.systems.cumulus.read_bgp import first_off
from railwright.devices.systems.cumulus.read_policies import named
from railwright.devices.systems.cumulus.tree import Config
from railwright.devices.systems.frr.router import exported_targets, imported_targets

_EBGP_DISTANCE, _NEVER_INSTALLED = 20, 255


def read_static_routes(config: Config, interfaces: Interfaces) -> Iterator[StaticRoute]:
    for word, route in config.root.at("vrf", "default", "router", "static").items():
        for network in values.ipv4_networks([word]):
            for distance, paths in ((1, route), *route.at("distance").numbered()):
                if distance >= _NEVER_INSTALLED:
                    continue
                for via, path in paths.at("via").items():
                    yield from _static_route(config, interfaces, network, via, path, distance > _EBGP_DISTANCE)
    for name, node in interfaces.nodes.items():
        if "gateway" in (settings := ip_settings(node)) and name not in MANAGEMENT_PORTS and not vrf_of(node):
            for word, gateway in settings["gateway"].items():
                if next_hop := values.address(word):
                    yield StaticRoute(ANYWHERE, next_hop, line=gateway.line)


def _static_route(
    config: Config, interfaces: Interfaces, network: IPv4Network, via: str, path: Node, is_floating: bool
) -> Iterator[StaticRoute]:
    next_hop = values.address(via)
    interface = path.word("interface") or ("" if next_hop or via in ("blackhole", "reject") else via)
    ports = interfaces.in_model(interface) if interface else [""]
    if not ports:
        config.doubt(path.line, "a static route")
    for port in ports[:1]:
        yield StaticRoute(network, next_hop, port, is_floating, path.line)


def tunnel_source(root: Node) -> IPv4Address | None:
    return values.address(root.word("nve", "vxlan", "source", "address"))


def read_tenants(config: Config, interfaces: Interfaces, loopback: IPv4Address | None, asn: int) -> Iterator[Tenant]:
    """The VLAN is 0 where the switch picks it."""
    root = config.root
    for name, vrf in root.at("vrf").items():
        if name == "default":
            continue
        vni, bgp = vrf.number("evpn", "vni"), vrf.at("router", "bgp")
        _doubt_routing(config, vrf, vni, interfaces.in_vrf(name))
        if not vni:
            continue
        family = bgp.at("address-family", "ipv4-unicast")
        exported = family.at("route-export", "to-evpn")
        needed = [root.at("evpn"), root.at("nve", "vxlan"), vrf.at("evpn")]
        off_line = first_off(*needed, root.at("router", "bgp"))
        if tunnel_source(root) not in (None, loopback):
            off_line = root.line_of("nve", "vxlan", "source", "address")
        as_hosts = not vrf.flag("evpn", "prefix-routes-only") and _is_all_bridged(root, interfaces, name)
        if not as_hosts:
            needed += [bgp, exported]
            off_line = off_line or first_off(bgp, family, exported)
        imports = bgp.at("route-import", "from-evpn", "route-target")
        exports = bgp.at("route-export", "to-evpn", "route-target")
        yield Tenant(
            vrf=name,
            vni=vni,
            vlan=vrf.number("evpn", "vlan") or 0,
            networks=values.ipv4_networks(family.at("network")),
            redistributes=as_hosts or family.is_on("redistribute", "connected"),
            enabled=not off_line and all(each.line for each in needed),
            imports=imported_targets(imports, vni),
            exports=exported_targets(exports, values.asn(bgp.word("autonomous-system")) or asn, vni),
            line=vrf.line,
            lines=values.set_lines(
                enabled=off_line, vni=vrf.line_of("evpn", "vni"), imports=imports.line, exports=exports.line
            ),
        )


def _is_all_bridged(root: Node, interfaces: Interfaces, vrf: str) -> bool:
    """Then EVPN announces each host by its MAC and IP address, and the VRF need export no prefix."""
    bridges, names = root.at("bridge", "domain").values(), interfaces.in_vrf(vrf)
    vlans = (str(interfaces.vlan_of(name)) for name in names)
    return bool(names) and all(any(bridge.at("vlan", vlan, "vni") for bridge in bridges) for vlan in vlans)


def _doubt_routing(config: Config, vrf: Node, vni: int | None, ports: list[str]) -> None:
    """Of a VRF, the model has only the connected networks that EVPN carries."""
    bgp = vrf.at("router", "bgp")
    family = bgp.at("address-family", "ipv4-unicast")
    for word, route in vrf.at("router", "static").items():
        if ":" not in word and word != str(ANYWHERE) and ports:
            config.doubt(route.line, "a static route in a VRF", ports)
    if not vni:
        for sessions in (bgp.at("neighbor"), bgp.at("dynamic-neighbor"), family.at("route-import", "from-vrf")):
            if sessions and ports:
                config.doubt(sessions.line, "BGP in a VRF without EVPN", ports)
        return
    filtered = family.at("route-export", "to-evpn"), family.at("redistribute", "connected")
    for settings in (*filtered, *family.at("network").values()):
        if named(settings, "route-map"):
            config.doubt(settings.line_of("route-map"), "a route map in a VRF", ports)
