"""Remedies as EOS commands."""

from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import Account, DeviceConfig, Port, Qos, Service
from railwright.devices.systems.drafts import Draft, plain, sources_or_own, whole_percent
from railwright.devices.systems.eos import write_management, write_qos
from railwright.devices.systems.eos.read_qos import traffic_class
from railwright.devices.systems.ios.interfaces import headers

_PORT_WATCHDOG = ["priority-flow-control pause watchdog", "priority-flow-control pause watchdog port action drop"]
_SECTIONS = {"SSH": "management ssh", "Telnet": "management telnet", "eAPI": "management api http-commands"}


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> Sequence[str]:
    return list(_commands(device, remedy))


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    match remedy:
        case remedies.SetLossless(ports, priorities):
            if any(port.qos.names.get("pfc_off") for port in ports):
                yield "no priority-flow-control all off"
            paused = [port for port in ports if port.qos.global_pause]
            yield from _on_ports(paused, "flowcontrol send off", "flowcontrol receive off")
            yield from _in_qos(device, ports, lambda qos: _lossless(qos, priorities))
        case remedies.SetWatchdog(ports, timeout_s):
            yield from write_qos.watchdog_lines(timeout_s)
            opted_out = [port for port in ports if port.qos.names.get("watchdog_off")]
            yield from _in_qos(device, opted_out, lambda _: _PORT_WATCHDOG)
        case remedies.SetEcn(ports, priority, ecn):
            line = write_qos.ecn_line(ecn, whole_percent(Draft(), "EOS", ecn.pmax))
            yield from _in_qos(device, ports, lambda qos: [_queue(qos, priority), f"   {line}"])
        case remedies.MapDscp(ports, dscp, priority):
            yield f"qos map dscp {dscp} to traffic-class {traffic_class(priority)}"
            yield from _in_qos(device, ports, lambda _: ["qos trust dscp"])
            for policy in dict.fromkeys(filter(None, (port.qos.names.get("policy") for port in ports))):
                yield f"! Policy map {plain(policy, 'policy')} goes first: see that it leaves DSCP {dscp} alone."
        case remedies.EnablePorts(ports):
            yield from _on_ports(ports, "no shutdown")
        case remedies.SetMtu(ports, mtu):
            yield from _on_ports([port for port in ports if port.names.get("mode") != "switched"], f"mtu {mtu}")
            yield from _on_ports([port for port in ports if port.names.get("mode") == "switched"], f"l2 mtu {mtu + 18}")
        case remedies.SetHeadroom(ports, headroom_bytes, _):
            name = plain(next((port.qos.names.get("buffers") for port in ports), "") or "LOSSLESS", "profile")
            yield from (f"platform trident mmu queue profile {name}", f"   ingress headroom bytes {headroom_bytes}")
            yield f"platform trident mmu queue profile {name} apply"
        case remedies.StopService(service):
            yield from _stop(service)
        case remedies.MoveService(service, port):
            eapi = "protocol https port" if service.encrypted else "protocol http port"
            setting = {"SSH": "server-port", "eAPI": eapi}.get(service.name, "port")
            yield from _in_service(service, f"{setting} {port}")
        case remedies.UseCertificate(service):
            yield from _use_certificate(service)
        case remedies.ConfineService(service, sources):
            yield from _confine(
                service, device.management.vrf if device.management else None, sources_or_own(device, sources)
            )
        case remedies.RefusePasswords(service):
            if service.kind in ("ssh", "netconf"):
                yield from _keys_only(device.management.accounts if device.management else ())
            else:
                yield from _use_certificate(service, "trust certificate <authority>.crt")
        case remedies.RemoveShell(account):
            if account.name == "root":
                yield "no aaa root"
            else:
                yield from write_management.ROLE_LINES
                yield f"username {plain(account.name, 'user')} role {write_management.ROLE}"
        case _:
            assert_never(remedy)


def _on_ports(ports: Sequence[Port], *lines: str) -> Iterator[str]:
    for header in headers(ports):
        yield from (header, *(f"   {line}" for line in lines))


def _in_qos(device: DeviceConfig, ports: Sequence[Port], change: Callable[[Qos], list[str]]) -> Iterator[str]:
    """In a profile if that changes no other port, and else on the ports."""
    chosen = {port.name for port in ports}
    in_use = {port.qos.names.get("profile") for port in device.ports if port.enabled and port.name not in chosen}
    groups: dict[tuple[str, tuple[str, ...]], list[Port]] = {}
    for port in ports:
        profile = port.qos.names.get("profile", "")
        alone = port.qos.names.get("scope") == "profile" and profile not in in_use and plain(profile, "") == profile
        groups.setdefault((profile if alone else "", tuple(change(port.qos))), []).append(port)
    for (profile, lines), members in groups.items():
        if profile:
            yield from (f"qos profile {profile}", *(f"   {line}" for line in lines))
        else:
            yield from _on_ports(members, *lines)


def _lossless(qos: Qos, priorities: frozenset[int]) -> list[str]:
    declared = {int(priority) for priority in qos.names.get("no_drop", "")} | qos.lossless
    return [
        "priority-flow-control on" if priorities else "no priority-flow-control",
        *(f"priority-flow-control priority {priority} drop" for priority in sorted(declared - priorities)),
        *(f"priority-flow-control priority {priority} no-drop" for priority in sorted(priorities)),
    ]


def _queue(qos: Qos, priority: int) -> str:
    return f"{qos.names.get('queue', 'uc-tx-queue')} {qos.names.get(f'queue {priority}', traffic_class(priority))}"


def _in_service(service: Service, *lines: str) -> Iterator[str]:
    if transport := service.names.get("transport"):
        protocol, _, name = transport.partition(" ")
        yield from (f"management api {service.names['api']}", f"   transport {protocol} {plain(name, 'name')}")
        yield from (f"      {line}" for line in lines)
    elif service.name == "TerminAttr":
        yield "! Change the options on the exec line of daemon TerminAttr, or use management api gnmi in its place."
    elif service.name == "SNMP":
        yield "! EOS has no such setting for SNMP."
    else:
        yield from (_SECTIONS[service.name], *(f"   {line}" for line in lines))


def _vrfs(service: Service) -> list[str]:
    return [plain(vrf, "vrf") for vrf in service.names.get("vrfs", "default").split()]


def _stop(service: Service) -> Iterator[str]:
    if service.kind == "snmp":
        yield "no snmp-server user <user> <group> v3" if service.encrypted else "no snmp-server community <community>"
    elif service.name == "eAPI" and not service.encrypted:
        yield from _in_service(service, "no protocol http")
    else:
        yield from _in_service(service, "shutdown")
        for vrf in _vrfs(service) if service.kind in ("ssh", "telnet") else ():
            yield from (f"   vrf {vrf}", "      shutdown") if vrf != "default" else ()


def _use_certificate(service: Service, *more: str) -> Iterator[str]:
    if service.kind == "snmp":
        yield "snmp-server user <user> <group> v3 auth sha <password> priv aes <password>"
    if service.kind in ("snmp", "telnet"):
        yield from _stop(service)
        return
    profile = plain(service.names.get("ssl") or write_management.SSL_PROFILE, "profile")
    yield from ("management security", f"   ssl profile {profile}")
    if not (more and service.certificate == "named"):
        yield "      certificate <certificate>.crt key <certificate>.key"
    yield from (f"      {line}" for line in more)
    if service.name == "eAPI":
        yield from _in_service(service, "no protocol http", f"protocol https ssl profile {profile}")
    else:
        yield from _in_service(service, f"ssl profile {profile}")


def _keys_only(accounts: Sequence[Account]) -> Iterator[str]:
    for account in (account for account in accounts if account.name != "root"):
        user = f"username {plain(account.name, 'user')}"
        yield from [f"{user} secret <password>"] if account.login == "open" else ()
        yield from [f"{user} ssh-key <key>"] if account.login != "key" else ()
    yield from ("management ssh", "   authentication protocol public-key")


def _confine(service: Service, vrf: str | None, sources: list[str]) -> Iterator[str]:
    name = "MANAGEMENT-SOURCES"
    yield from write_management.access_list(name, sources)
    if service.name not in (*_SECTIONS, "SNMP"):
        moved = [f"vrf {plain(vrf, 'vrf')}"] if vrf else []
        yield from _in_service(
            service, *moved, *([] if service.kind == "netconf" and vrf else [f"ip access-group {name}"])
        )
        return
    lines = []
    for one in _vrfs(service):
        place = "" if one == "default" else f" vrf {one}"
        if service.name == "SNMP":
            yield f"snmp-server ipv4 access-list {name}{place}"
        elif service.name == "eAPI":
            lines += [f"vrf {one}", "   no shutdown", f"   ip access-group {name}"]
        else:
            lines.append(f"ip access-group {name}{place} in")
    yield from _in_service(service, *lines) if lines else ()
