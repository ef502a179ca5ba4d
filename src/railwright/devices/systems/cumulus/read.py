"""An NVUE config, as a DeviceConfig."""

import re

from railwright.devices.model import DeviceConfig
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.doubts import doubt_unknown
from railwright.devices.systems.cumulus.firewall import Firewall
from railwright.devices.systems.cumulus.interfaces import Interfaces
from railwright.devices.systems.cumulus.read_acls import AccessLists
from railwright.devices.systems.cumulus.read_bgp import BgpReader
from railwright.devices.systems.cumulus.read_interfaces import read_interfaces, read_ports
from railwright.devices.systems.cumulus.read_management import read_management
from railwright.devices.systems.cumulus.read_qos import roce_mode
from railwright.devices.systems.cumulus.read_routing import read_static_routes, read_tenants, tunnel_source
from railwright.devices.systems.cumulus.statements import statements
from railwright.devices.systems.cumulus.tree import Config

_VERSION = re.compile(r"\d{1,3}\.\d{1,3}(?:\.\d{1,4})?", re.ASCII)


def read(text: str, name: str) -> DeviceConfig:
    return device_of(Config(statements(text, name), name))


def device_of(config: Config) -> DeviceConfig:
    """Adds to the config's doubts, and to its lines that are not understood."""
    root, version = config.root, _VERSION.search(config.header.word("version"))
    interfaces, lists = Interfaces(config), AccessLists(config)
    firewall = Firewall(config, interfaces, lists)
    ports, others = tuple(read_ports(config, interfaces, lists)), tuple(read_interfaces(config, interfaces, lists))
    loopbacks = [each.address.ip for each in others if each.is_loopback]
    loopback = tunnel_source(root) if tunnel_source(root) in loopbacks else next(iter(loopbacks), None)
    bgp = BgpReader(config, interfaces, firewall).read((*ports, *others))
    static_routes = tuple(read_static_routes(config, interfaces))
    tenants = tuple(read_tenants(config, interfaces, loopback, bgp.asn if bgp else 0))
    management = read_management(config, firewall)
    doubt_unknown(config, interfaces, bgp)
    adaptive = root.is_on("router", "adaptive-routing", default=True) and any(
        node.is_on("router", "adaptive-routing") for node in interfaces.nodes.values() if "router" in node
    )
    kinds = {id(port.qos): port.qos for port in ports}
    return DeviceConfig(
        nos="cumulus",
        hostname=root.word("system", "hostname") or None,
        version=version[0] if version else None,
        model=config.header.word("model") or None,
        ports=ports,
        loopback=loopback,
        interfaces=others,
        bgp=bgp,
        static_routes=static_routes,
        doubts=tuple(config.doubts),
        tenants=tenants,
        balancing="adaptive" if adaptive else "ecmp" if interfaces.nodes else None,
        declares_roce=bool(roce_mode(root.at("qos"))) or values.names_roce(kinds.values()),
        management=management,
        not_understood=tuple(sorted(config.not_understood)),
        ignored=len(config.ignored - config.not_understood),
        lines={
            "hostname": root.line_of("system", "hostname"),
            "version": config.header.line_of("version"),
            "balancing": root.line_of("router", "adaptive-routing"),
        },
    )
