"""Remedies as Junos commands."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import TRAPS, Account, DeviceConfig, Located, Management, Port, Service
from railwright.devices.systems.drafts import plain, sources_or_own, unused_name
from railwright.devices.systems.junos import commands_filters, commands_qos
from railwright.devices.systems.junos.read_management import GRPC, SUPER_USERS
from railwright.devices.systems.junos.write_management import CLASS, SERVICES, class_lines, mutual_lines

_WITH_TLS = {
    f"{GRPC} clear-text": f"{GRPC} ssl",
    "rest http": "rest https",
    "web-management http": "web-management https",
    "xnm-clear-text": "xnm-ssl",
}


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> Sequence[str]:
    return list(_commands(device, remedy))


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    plane = device.management or Management()
    match remedy:
        case remedies.SetLossless(ports, priorities):
            yield from commands_qos.set_lossless(ports, priorities)
        case remedies.SetWatchdog(ports, timeout_s):
            yield from commands_qos.set_watchdog(ports, timeout_s)
        case remedies.SetEcn(ports, priority, ecn):
            yield from commands_qos.set_ecn(ports, priority, ecn)
        case remedies.MapDscp(ports, dscp, priority):
            yield from commands_qos.map_dscp(ports, dscp, priority)
        case remedies.SetHeadroom(ports, _, cable_m):
            yield from commands_qos.set_headroom(ports, cable_m, is_evolved="EVO" in (device.version or "EVO"))
        case remedies.EnablePorts(ports):
            yield from dict.fromkeys(line for port in ports for line in _enable(port))
        case remedies.SetMtu(ports, mtu):
            for port in {commands_qos.owner(port): port for port in ports}.values():
                place = f"set interfaces {commands_qos.owner(port)}"
                yield f"{place} mtu {mtu + int(port.names.get('overhead', 14))}"
                if port.names.get("own_mtu"):
                    yield f"{place} unit {plain(port.names['unit'], 'unit')} family inet mtu {mtu}"
        case remedies.StopService(service):
            yield from _stop(service)
        case remedies.MoveService(service, port, sources):
            yield from _move(plane, service, port, sources)
        case remedies.UseCertificate(service):
            yield from _use_certificate(service)
        case remedies.ConfineService(service, given):
            yield from commands_filters.confine(plane, service, sources_or_own(device, given))
        case remedies.RefusePasswords(service):
            yield from _refuse_passwords(plane, service)
        case remedies.RemoveShell(account):
            yield from _remove_shell(plane, account)
        case _:
            assert_never(remedy)


def _enable(port: Port) -> list[str]:
    """The reader notes the commands that undo what turns the port off."""
    commands = port.names.get("enabling", f"delete interfaces {port.name} disable").splitlines()
    return [" ".join(plain(word, "name") for word in command.split(" ")) for command in commands]


def _path(service: Service) -> str:
    before, found, name = service.names.get("path", "").partition("http servers server ")
    return f"{found}{plain(name, 'server')}" if found else before


def _delete(thing: Located, path: str) -> Iterator[str]:
    """What a group sets can be deleted only there."""
    yield f"delete {path}"
    yield from (f"delete groups {plain(group, 'group')} {path}" for group in thing.names.get("groups", "").split())


def _stop(service: Service) -> Iterator[str]:
    if service.kind != "snmp":
        paths = [f"system services {_path(service)}"]
    elif service.name == TRAPS:
        # A trap group's name is its community, so it is not printed.
        paths = ["snmp trap-group"] if service.names.get("trap groups") else []
        paths += [f"snmp v3 target-address {plain(name, 'target')}" for name in service.names["targets"].splitlines()]
    elif service.encrypted:
        paths = ["snmp v3"]
    else:
        paths = ["snmp community", "snmp v3 snmp-community"] if service.names.get("mapped") else ["snmp community"]
    for path in paths:
        yield from _delete(service, path)


def _move(plane: Management, service: Service, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """Filters go by port, so the new one needs its own terms."""
    is_fixed = service.kind in ("snmp", "telnet", "ftp") or service.name.startswith(("xnm", "finger"))
    if service.kind == "snmp" or (is_fixed and port != service.port):
        yield f"# Junos cannot move {service.name}."
        return
    if sources:
        yield from commands_filters.admit(plane, port, sources)
    else:
        yield from commands_filters.follow(plane, service, port)
    if port != service.port:
        yield f"{SERVICES} {_path(service)} port {port}"


def _secure_path(service: Service) -> str:
    path = _path(service)
    return f"{path} tls" if path.startswith("http servers") else _WITH_TLS.get(path, path)


def _use_certificate(service: Service) -> Iterator[str]:
    path = _secure_path(service)
    if service.kind == "snmp":
        user = "set snmp v3 usm local-engine user <user>"
        yield f"{user} authentication-sha authentication-password <password>"
        yield f"{user} privacy-aes128 privacy-password <password>"
    if not service.encrypted and not path.startswith("http servers"):
        yield from _stop(service)
    if path.endswith(("ssl", "https", "tls")):
        yield f"{SERVICES} {path} {'server' if service.kind == 'rest' else 'local'}-certificate <certificate>"
        if service.kind == "gnmi" and not service.encrypted and path.endswith("ssl"):
            yield f"{SERVICES} {path} port {service.port}"


def _refuse_passwords(plane: Management, service: Service) -> Iterator[str]:
    if service.alternative == "SSH keys":
        if not any(account.login == "key" for account in plane.accounts):
            yield 'set system login user <user> authentication ssh-ed25519 "<key>"'
        yield f"{SERVICES} ssh no-passwords"
    elif service.alternative:
        if not service.encrypted:
            yield from _use_certificate(service)
        yield from mutual_lines(service, _secure_path(service), "<authority>")
    else:
        yield from _stop(service)


def _remove_shell(plane: Management, account: Account) -> Iterator[str]:
    """The account gains no right. Only a super-user changes its class, since a built-in one cannot be edited."""
    if account.name == "root":
        yield f"{SERVICES} ssh root-login deny"
        return
    user = f"system login user {plain(account.name, 'user')}"
    if account.names.get("shell"):
        yield from _delete(account, f"{user} shell")
    name = account.names.get("class with shell")
    if name in SUPER_USERS:
        name = unused_name(CLASS, plane.names.get("classes", "").split())
        yield from (*class_lines(name), f"set {user} class {name}")
    elif name:
        name = plain(name, "class")
        yield f"# This holds for every account of the class {name}."
        if statement := account.names["free deny statement"]:
            yield f'set system login class {name} {statement} "start shell"'
        else:
            yield "# Add `|(start shell)` to its deny-commands. A second such statement would replace the first."
