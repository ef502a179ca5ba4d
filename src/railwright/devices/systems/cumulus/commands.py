"""Remedies as NVUE commands."""

import math
from collections.abc import Iterator, Sequence
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import TRAPS, DeviceConfig, Management, Port, Service
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.commands_firewall import narrowing, opening
from railwright.devices.systems.cumulus.read_interfaces import DEFAULT_MTU, EVERY_PORT
from railwright.devices.systems.cumulus.read_management import FACTORY_USER, ROOT
from railwright.devices.systems.cumulus.read_qos import GLOBAL
from railwright.devices.systems.cumulus.release import Release
from railwright.devices.systems.cumulus.script import port_list
from railwright.devices.systems.cumulus.write_management import SERVERS
from railwright.devices.systems.cumulus.write_qos import ecn_settings, watchdog_timers
from railwright.devices.systems.ranges import condense
from railwright.devices.systems.shell import comments, guarded, word

_UNSTATED = Release(14)
"""A file of commands names no release. The keys used here that differ are those that older ones lack."""


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> list[str]:
    lines = guarded(_commands(device, remedy))
    return [*lines, "nv config apply"] if any(line.startswith("nv ") for line in lines) else lines


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    release = Release.of(device.version) if device.version and device.version.startswith("5.") else _UNSTATED
    match remedy:
        case remedies.SetLossless(ports, priorities):
            if paused := [port for port in ports if port.qos.global_pause]:
                for path in _profiles(paused, "link-pause"):
                    yield from (f"nv set {path} rx disable", f"nv set {path} tx disable")
            state = "enable" if priorities else "disable"
            for path in _profiles(ports, "pfc"):
                yield f"nv unset {path} switch-priority"
                if priorities:
                    yield f"nv set {path} switch-priority {condense(priorities)}"
                yield from (f"nv set {path} tx {state}", f"nv set {path} rx {state}")
            if priorities and not any(port.qos.lossless for port in device.ports):
                yield "# PFC also needs a lossless traffic pool, which `nv set qos roce mode lossless` makes."
        case remedies.SetWatchdog(ports, timeout_s):
            poll_ms, polls = watchdog_timers(timeout_s)
            yield from comments(release.lacks("the PFC watchdog")) or (
                f"nv set qos pfc-watchdog polling-interval {poll_ms}",
                f"nv set qos pfc-watchdog robustness {polls}",
                f"nv set interface {_port_names(ports)} qos pfc-watchdog state enable",
            )
        case remedies.SetEcn(ports, priority, ecn):
            queue = ports[0].qos.names.get(f"queue {priority}", str(priority)) if ports else str(priority)
            for path in _profiles(ports, "congestion-control"):
                yield from (f"nv set {path} traffic-class {queue} {setting}" for setting in ecn_settings(ecn))
        case remedies.MapDscp(ports, dscp, priority):
            for path in _profiles(ports, "mapping"):
                yield from (f"nv set {path} trust both", f"nv set {path} dscp {dscp} switch-priority {priority}")
        case remedies.EnablePorts(ports):
            yield f"nv set interface {_port_names(ports)} link state up"
        case remedies.SetMtu(ports, mtu):
            if bonds := dict.fromkeys(word(port.names["bond"]) for port in ports if "bond" in port.names):
                yield f"nv set interface {','.join(bonds)} link mtu {min(mtu, DEFAULT_MTU)}"
            if alone := [port for port in ports if "bond" not in port.names]:
                yield f"nv set interface {_port_names(alone)} link mtu {min(mtu, DEFAULT_MTU)}"
        case remedies.SetHeadroom(ports, _, cable_m):
            yield "# Without fixed sizes, the switch works out headroom from the cable's length."
            for path in _profiles(ports, "pfc"):
                yield from (f"nv unset {path} {key}" for key in ("port-buffer", "xoff-threshold", "xon-threshold"))
                longest = max(cable_m, *(port.cable_m or 0 for port in ports), 1)
                yield f"nv set {path} cable-length {math.ceil(longest)}"
        case remedies.RemoveShell(account) if account.name == FACTORY_USER:
            yield f"# `{FACTORY_USER}` keeps sudo, for the console."
            yield f"nv set system ssh-server deny-users {FACTORY_USER}"
        case remedies.RemoveShell(account) if account.name == ROOT:
            yield "nv set system ssh-server permit-root-login disabled"
        case remedies.RemoveShell(account):
            yield f"nv set system aaa user {word(account.name)} role nvue-admin"
        case _:
            yield from _service_commands(device, remedy, release)


def _port_names(ports: Sequence[Port]) -> str:
    return "PORTS" if any(port.name == EVERY_PORT for port in ports) else port_list(word(port.name) for port in ports)


def _profiles(ports: Sequence[Port], kind: str) -> list[str]:
    """Those that the ports use. Other ports that share one change with them."""
    return [f"qos {kind} {name}" for name in dict.fromkeys(word(port.qos.names.get(kind, GLOBAL)) for port in ports)]


def _service_commands(device: DeviceConfig, remedy: remedies.ServiceRemedy, release: Release) -> Iterator[str]:
    service = remedy.service
    path = SERVERS.get(service.kind) or service.names.get("path", release.snmp)
    match remedy:
        case _ if service.name == TRAPS:
            targets = (target for key, target in service.names.items() if key.startswith("target"))
            yield from (f"nv unset {path} trap-destination {_words(target)}" for target in targets)
        case remedies.StopService():
            yield f"nv set {path} {'enable off' if path.startswith('service') else 'state disabled'}"
        case remedies.MoveService(_, port) if service.kind == "snmp" and port != service.port:
            yield f"# From 5.11 on: nv set system snmp-server listening-address ADDRESS port {port}"
        case remedies.MoveService(_, port, sources):
            if sources and not release.lacks("access lists by TCP port"):
                yield from narrowing(device, service, port, sources)
            else:
                yield from opening(device, service, port, release)
            if port != service.port:
                yield f"nv set {path} port {port}"
                if service.kind == "ssh":
                    yield f"nv unset {path} port {service.port}"
        case remedies.UseCertificate() | remedies.RefusePasswords() if service.kind == "snmp":
            yield from (f"nv unset {path} readonly-community", f"nv unset {path} readonly-community-v6")
            yield f"# Then: nv set {path} username NAME auth-sha PASSWORD encrypt-aes PASSWORD"
        case remedies.UseCertificate():
            yield "# nv action import system security certificate switch uri-bundle URL"
            yield from comments(release.lacks("API certificates")) or [f"nv set {path} certificate switch"]
        case remedies.ConfineService(_, sources):
            if not service.confined:
                yield from _confine(device, service, path)
            if sources:
                lacking = comments(release.lacks("access lists by TCP port"))
                yield from lacking or narrowing(device, service, service.port or 0, sources)
        case remedies.RefusePasswords() if service.kind == "ssh":
            yield "# To add a key: nv set system aaa user NAME ssh authorized-key ID key KEY"
            yield from comments(release.lacks("key-only SSH")) or [f"nv set {path} pka-only enabled"]
        case remedies.RefusePasswords():
            yield "# nv action import system security ca-certificate site-ca uri URL"
            yield from comments(release.lacks("client certificates")) or [f"nv set {path} mtls ca-certificate site-ca"]
        case _:
            assert_never(remedy)


def _words(path: str) -> str:
    """A word may be an IPv6 address."""
    return " ".join(each if values.network(each) and "%" not in each else word(each) for each in path.split(" "))


def _confine(device: DeviceConfig, service: Service, path: str) -> Iterator[str]:
    management = device.management or Management()
    if service.kind == "ssh":
        if management.vrf == "mgmt":
            yield from (f"nv unset {path} vrf", f"nv set {path} vrf mgmt")
    elif management.address:
        yield f"nv unset {path} listening-address"
        listener = f"nv set {path} listening-address {management.address.ip}"
        yield f"{listener} vrf {word(management.vrf)}" if service.kind == "snmp" and management.vrf else listener
    else:
        yield f"# Give eth0 a fixed address, and then: nv set {path} listening-address ADDRESS"
