"""Remedies as Junos commands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import Account, DeviceConfig, Located, Service
from railwright.devices.systems.drafts import plain, sources, sources_or_own
from railwright.devices.systems.junos import mend_qos
from railwright.devices.systems.junos.read_management import GRPC
from railwright.devices.systems.junos.write_management import CLASS, CLASS_LINES, SERVICES, filter_lines, mutual_lines

_WITH_TLS = {
    f"{GRPC} clear-text": f"{GRPC} ssl",
    "rest http": "rest https",
    "web-management http": "web-management https",
    "xnm-clear-text": "xnm-ssl",
}


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> Sequence[str]:
    return list(_commands(device, remedy))


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    match remedy:
        case remedies.SetLossless(ports, priorities):
            yield from mend_qos.set_lossless(ports, priorities)
        case remedies.SetWatchdog(ports, timeout_s):
            yield from mend_qos.set_watchdog(ports, timeout_s)
        case remedies.SetEcn(ports, priority, ecn):
            yield from mend_qos.set_ecn(ports, priority, ecn)
        case remedies.MapDscp(ports, dscp, priority):
            yield from mend_qos.map_dscp(ports, dscp, priority)
        case remedies.SetHeadroom(ports, _, cable_m):
            yield from mend_qos.set_cable(ports, cable_m)
        case remedies.EnablePorts(ports):
            names = (name for port in ports for name in (plain(port.name, "port"), mend_qos.owner(port)))
            yield from (f"delete interfaces {name} disable" for name in dict.fromkeys(names))
        case remedies.SetMtu(ports, mtu):
            for port in {mend_qos.owner(port): port for port in ports}.values():
                place = f"set interfaces {mend_qos.owner(port)}"
                yield f"{place} mtu {mtu + int(port.names.get('overhead', 14))}"
                if port.names.get("own_mtu"):
                    yield f"{place} unit {plain(port.names['unit'], 'unit')} family inet mtu {mtu}"
        case remedies.StopService(service):
            yield from _stop(service)
        case remedies.MoveService(service, port):
            yield from _move(device, service, port)
        case remedies.UseCertificate(service):
            yield from _use_certificate(service)
        case remedies.ConfineService(service, given):
            yield from _confine(device, service, sources_or_own(device, given))
        case remedies.RefusePasswords(service):
            yield from _refuse_passwords(service)
        case remedies.RemoveShell(account):
            yield from _remove_shell(account)
        case _:
            assert_never(remedy)


def _path(service: Service) -> str:
    before, found, name = service.names.get("path", "").partition("http servers server ")
    return f"{found}{plain(name, 'server')}" if found else before


def _delete(thing: Located, path: str) -> Iterator[str]:
    """What a group sets can be deleted only there."""
    yield f"delete {path}"
    yield from (f"delete groups {plain(group, 'group')} {path}" for group in thing.names.get("groups", "").split())


def _stop(service: Service) -> Iterator[str]:
    snmp = "snmp v3" if service.encrypted else "snmp community"
    return _delete(service, snmp if service.kind == "snmp" else f"system services {_path(service)}")


def _move(device: DeviceConfig, service: Service, port: int) -> Iterator[str]:
    """Filters go by port, so the new one needs its own."""
    if service.kind in ("snmp", "telnet", "ftp") or service.name.startswith(("xnm", "finger")):
        yield f"# Junos cannot move {service.name}."
        return
    if allowed := sources([service]):
        yield from _confine(device, replace(service, port=port), list(map(str, allowed)))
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


def _confine(device: DeviceConfig, service: Service, allowed: list[str]) -> Iterator[str]:
    """A filter of its own goes before those that the loopback has."""
    name, binding = f"MANAGEMENT-{service.port}", "interfaces lo0 unit 0 family inet filter"
    yield from filter_lines(name, allowed, [service.port or 0], "udp" if service.kind == "snmp" else "tcp")
    names = device.management.names if device.management else {}
    others = [plain(other, "filter") for other in names.get("filters", "").split() if other != name]
    if not others:
        yield "set firewall family inet filter ACCEPT-REST term rest then accept"
    elif names["binding"] == "input":
        yield f"delete {binding} input"
    others = others or ["ACCEPT-REST"]
    yield f"set {binding} input-list [ {' '.join([*others, name])} ]"
    yield f"insert {binding} input-list {name} before {others[0]}"


def _refuse_passwords(service: Service) -> Iterator[str]:
    if service.alternative == "SSH keys":
        yield 'set system login user <user> authentication ssh-ed25519 "<key>"'
        yield f"{SERVICES} ssh no-passwords"
    elif service.alternative:
        yield from () if service.encrypted else _use_certificate(service)
        yield from mutual_lines(service, _secure_path(service), "<authority>")
    else:
        yield from _stop(service)


def _remove_shell(account: Account) -> Iterator[str]:
    if account.name == "root":
        yield f"{SERVICES} ssh root-login deny"
        return
    user = f"system login user {plain(account.name, 'user')}"
    yield from (*CLASS_LINES, f"set {user} class {CLASS}")
    if account.names.get("shell"):
        yield from _delete(account, f"{user} shell")
