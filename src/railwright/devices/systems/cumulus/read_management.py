"""The management services and accounts of a Cumulus switch."""

from collections.abc import Iterator
from dataclasses import replace
from ipaddress import IPv4Address, IPv4Network, IPv6Network

from railwright.devices.model import Account, Management, Service, ServiceKind
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.read_routing import address_of, ip_settings, vrf_of
from railwright.devices.systems.cumulus.tree import Config, Node
from railwright.devices.systems.ranges import expand

API, GNMI = "NVUE API", "gNMI"
API_PORT, GNMI_PORT = 8765, 9339
FACTORY_USER = "cumulus"
_LOOPBACK = {"localhost", "localhost-v6", "127.0.0.1", "::1"}


def read_management(config: Config) -> Management | None:
    root, system = config.root, config.root.at("system")
    eth0 = root.at("interface", "eth0")
    if not (config.sections or config.header or eth0.line):
        return None
    services = [*_ssh(system.at("ssh-server")), *_snmp(root)]
    if system.is_on("api", default=bool(system.at("api"))):
        services.append(_api("rest", API, API_PORT, system.at("api"), root))
    if system.is_on("gnmi-server"):
        services.append(_api("gnmi", GNMI, GNMI_PORT, system.at("gnmi-server"), root))
    rules = dict(_control_plane_rules(root))
    return Management(
        services=tuple(_filtered(service, rules) for service in services),
        accounts=tuple(_accounts(system.at("aaa"), system.at("ssh-server", "deny-users"))),
        address=address_of(eth0),
        gateway=ip_settings(eth0).parsed(IPv4Address, "gateway"),
        vrf=vrf_of(eth0, "mgmt"),
        unknown=() if system.at("api") else (API,),
        line=eth0.line or system.line,
    )


def _ports(node: Node) -> list[int]:
    try:
        return [port for word in node for port in expand(word, 64)]
    except ValueError:
        return []


def _ssh(server: Node) -> Iterator[Service]:
    if not server.is_on(default=True):
        return
    for port in _ports(server.at("port")) or [22]:
        yield Service(
            kind="ssh",
            name="SSH",
            port=port,
            usual_port=22,
            encrypted=True,
            confined=set(server.at("vrf")) == {"mgmt"},
            passwords=server.word("pka-only") != "enabled",
            alternative="SSH keys",
            line=server.line,
            lines=_lines(server, port="port", confined="vrf", passwords="pka-only"),
        )


def _lines(node: Node, **keys: str) -> dict[str, int]:
    return {name: node.line_of(key) for name, key in keys.items() if key in node}


def _api(kind: ServiceKind, name: str, usual_port: int, server: Node, root: Node) -> Service:
    certificate = server.word("certificate").removeprefix("self-signed")
    return Service(
        kind=kind,
        name=name,
        port=server.number("port") or usual_port,
        usual_port=usual_port,
        encrypted=True,
        certificate="named" if certificate else "self-signed",
        certificate_name=certificate,
        confined=_only_on_management(set(server.at("listening-address")), root),
        passwords=not server.word("mtls", "ca-certificate"),
        alternative="client certificates",
        line=server.line_of("state") or server.line,
        lines=_lines(server, port="port", certificate="certificate", confined="listening-address"),
    )


def _only_on_management(listeners: set[str], root: Node) -> bool | None:
    """With no address, a server listens on all. One that no interface has may be what DHCP gives eth0."""
    owner = {
        address.partition("/")[0]: name
        for name, interface in root.at("interface").items()
        for address in ip_settings(interface).at("address")
    }
    owners = {owner.get(address) for address in listeners - _LOOPBACK}
    if not listeners or listeners & {"0.0.0.0", "::", "all", "all-v6"} or owners - {"eth0", "eth1", None}:
        return False
    return None if None in owners else True


def _snmp(root: Node) -> Iterator[Service]:
    section = "system" if root.at("system", "snmp-server") else "service"
    server = root.at(section, "snmp-server")
    if not server.is_on():
        return
    users, listeners = server.at("username"), server.at("listening-address")
    clear = server.at("readonly-community").line or users.at("clear").line
    elsewhere = {address for address, node in listeners.items() if node.word("vrf") != "mgmt"}
    yield Service(
        kind="snmp",
        name="SNMP",
        port=161,
        usual_port=161,
        encrypted=not clear if clear or users else None,
        confined=_only_on_management(elsewhere, root) if elsewhere else True,
        names={"path": f"{section} snmp-server"},
        line=clear or server.line,
    )


def _accounts(aaa: Node, denied: Node) -> Iterator[Account]:
    """The factory's account exists whether or not the file names it. One that SSH denies has only the console."""
    for name in dict.fromkeys([*aaa.at("user"), FACTORY_USER]):
        user = aaa.at("user", name)
        role = user.word("role") or ("system-admin" if name == FACTORY_USER else "nvue-monitor")
        if user.is_on(default=True):
            has_password = name == FACTORY_USER or "password" in user or "hashed-password" in user
            yield Account(
                name=name,
                shell=name not in denied and (role == "system-admin" or "sudo" in aaa.at("role", role, "class")),
                login="key" if "ssh" in user else "password" if has_password else "locked",
                line=user.line_of("role") or user.line,
            )


def _control_plane_rules(root: Node) -> Iterator[tuple[str, Node]]:
    """The site's rules that guard the switch itself from every port, in order, each with its list and number."""
    ports = [node for name, node in root.at("interface").items() if name.startswith("swp")]
    for name, acl in root.at("acl").items():
        everywhere = ports and all(_guards(port, name) for port in ports)
        if acl.word("type") in ("ipv4", "") and (_guards(root.at("system", "control-plane"), name) or everywhere):
            for number in sorted(acl.at("rule"), key=lambda number: number.zfill(12)):
                yield f"{name} {number}", acl.at("rule", number)


def _guards(place: Node, acl: str) -> bool:
    return acl in place.at("acl") and place.at("acl", acl).keys() != {"outbound"}


def _filtered(service: Service, rules: dict[str, Node]) -> Service:
    allowed: list[IPv4Network | IPv6Network] = []
    protocol = ("udp", "17") if service.kind == "snmp" else ("tcp", "6")
    names = dict(service.names)
    for path, rule in rules.items():
        match = rule.at("match", "ip")
        ports = match.at(protocol[0], "dest-port") or match.at("dest-port")
        narrower = match.keys() - {"source-ip", "protocol", "dest-port", protocol[0]}
        if narrower or match.word("protocol") not in ("", *protocol) or (ports and not _lists(ports, service)):
            continue
        source = values.network(match.word("source-ip"))
        if source and source.prefixlen:
            if "permit" in rule.at("action"):
                allowed.append(source)
                if source.version == 4 and ports and _is_only_for(ports, service):
                    names[f"rule {path}"] = str(source)
        elif "deny" in rule.at("action"):
            return replace(service, confined=True, allowed=tuple(dict.fromkeys(allowed)), names=names)
        elif "permit" in rule.at("action"):
            break
    return service


def _is_only_for(ports: Node, service: Service) -> bool:
    """A fix must not narrow a rule that other traffic needs, such as BGP."""
    return ports.keys() <= {service.kind, str(service.port)}


def _lists(ports: Node, service: Service) -> bool:
    return bool(ports.keys() & {"ANY", service.kind, str(service.port)}) or service.port in _ports(ports)
