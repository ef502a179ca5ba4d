"""Remedies as commands for SONiC's shell: `config` where it has one, and otherwise a write to the database."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from ipaddress import IPv4Network
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import PRIORITIES, DeviceConfig, Port, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.shell import BY_HAND, guarded, word
from railwright.devices.systems.sonic.read_management import FEATURES, GNMI, REST_SERVER, RESTAPI, TELEMETRY
from railwright.devices.systems.sonic.write_buffers import LOSSLESS_POOL, alpha_exponent, lossless_profile
from railwright.devices.systems.sonic.write_management import CREDENTIALS, access_list, credentials
from railwright.devices.systems.sonic.write_qos import priority_list, watchdog_ms, wred_fields

_SETTINGS = {GNMI: "GNMI|gnmi", TELEMETRY: "TELEMETRY|gnmi", REST_SERVER: "REST_SERVER|default"}
_CERTIFICATES = {GNMI: "GNMI|certs", TELEMETRY: "TELEMETRY|certs", REST_SERVER: "REST_SERVER|default"}
_SSH = "SSH_SERVER|POLICIES"


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> list[str]:
    lines = guarded(_commands(device, remedy))
    return lines if all(line.startswith("#") for line in lines) else [*lines, "sudo config save -y"]


def _put(key: str, fields: Mapping[str, object]) -> str:
    words = (
        f"{name}@ {','.join(value)}" if isinstance(value, list) else f"{name} {value}" for name, value in fields.items()
    )
    return f'sonic-db-cli CONFIG_DB hset "{key}" {" ".join(words)}'


def _each(ports: Sequence[Port], lines_for: Callable[[Port], Iterable[str]]) -> Iterator[str]:
    """The lines call the port `$port`. Ports with the same ones share a loop."""
    names: dict[str, list[str]] = defaultdict(list)
    for port in ports:
        for line in lines_for(port):
            names[line].append(word(port.name))
    for line, group in names.items():
        yield line.replace("$port", group[0]) if len(group) == 1 else f"for port in {' '.join(group)}; do {line}; done"


def _reference(device: DeviceConfig, table: str, name: str) -> str:
    return f"'[{table}|{name}]'" if device.names.get("references") == "brackets" else name


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    match remedy:
        case remedies.SetLossless(ports, priorities):
            fields = dict.fromkeys(("pfc_enable", "pfcwd_sw_enable"), priority_list(priorities) or "''")
            yield from _each(ports, lambda _: [_put("PORT_QOS_MAP|$port", fields)])
            if any(priorities - port.qos.lossless for port in ports):
                yield "# A priority that is newly lossless also needs its own group in tc_to_pg_map, and headroom."
        case remedies.SetWatchdog(ports, timeout_s):
            partly = [port for port in ports if "watched" in port.qos.names]
            yield from _each(partly, lambda port: [_put("PORT_QOS_MAP|$port", _watched(port))])
            names, milliseconds = " ".join(word(port.name) for port in ports), watchdog_ms(timeout_s)
            yield "sudo pfcwd interval 100"
            yield f"sudo pfcwd start --action drop --restoration-time {milliseconds} {names} {milliseconds}"
        case remedies.SetEcn(ports, priority, ecn):
            name = f"ECN_{round(ecn.kmin or 0)}_{round(ecn.kmax or 0)}"
            yield _put(f"WRED_PROFILE|{name}", wred_fields(ecn))
            bound = {"wred_profile": _reference(device, "WRED_PROFILE", name)}
            yield from _each(ports, lambda port: [_put(_row(port, "QUEUE", priority), bound)])
        case remedies.MapDscp(ports, dscp, priority):
            for port in ports:
                name = word(port.qos.names.get("dscp_map") or "ROCE")
                yield _put(f"DSCP_TO_TC_MAP|{name}", {str(dscp): port.qos.names.get(f"class {priority}", priority)})
            bound = {"dscp_to_tc_map": _reference(device, "DSCP_TO_TC_MAP", "ROCE")}
            unmapped = [port for port in ports if not port.qos.names.get("dscp_map")]
            yield from _each(unmapped, lambda _: [_put("PORT_QOS_MAP|$port", bound)])
        case remedies.EnablePorts(ports):
            yield from _each(ports, lambda _: ["sudo config interface startup $port"])
        case remedies.SetMtu(ports, mtu):
            bundles = (word(port.names["bundle"]) for port in ports if "bundle" in port.names)
            yield from (_put(f"PORTCHANNEL|{bundle}", {"mtu": mtu}) for bundle in bundles)
            alone = [port for port in ports if "bundle" not in port.names]
            yield from _each(alone, lambda _: [f"sudo config interface mtu $port {mtu}"])
        case remedies.SetHeadroom():
            yield from _headroom(device, remedy)
        case remedies.RemoveShell():
            yield "# Every SONiC account has a shell. Limit its commands with TACACS+ authorization."
        case _:
            yield from _service_commands(device, remedy)


def _watched(port: Port) -> dict[str, object]:
    """Those that it has stay, in case it is the lossless ones that are wrong."""
    watched = {priority for priority in PRIORITIES if str(priority) in port.qos.names["watched"]}
    return {"pfcwd_sw_enable": priority_list(port.qos.lossless | watched) or "''"}


def _row(port: Port, table: str, priority: int) -> str:
    """The row that holds the priority's queue or group, which may stand for a range of them."""
    return f"{table}|$port|{word(port.qos.names.get(f'{table} {priority}', str(priority)))}"


def _headroom(device: DeviceConfig, remedy: remedies.SetHeadroom) -> Iterator[str]:
    def name(port: Port) -> str:
        return f"headroom_{remedy.headroom_bytes}_th{alpha_exponent(port.qos.pause_alpha)}"

    def bind(port: Port, profile: str) -> Iterable[str]:
        rows = dict.fromkeys(_row(port, "BUFFER_PG", priority) for priority in sorted(port.qos.lossless))
        return (_put(row, {"profile": profile}) for row in rows)

    if device.names.get("buffer_model") == "dynamic":
        yield from _each(remedy.ports, lambda port: bind(port, "NULL"))
        metres = max(math.ceil(remedy.cable_m), 1)
        yield from _each(remedy.ports, lambda _: [f"sudo config interface cable-length $port {metres}m"])
        return
    yield "# Check xon and xoff against the HwSKU's pg_profile_lookup.ini, and shrink the pool by what they add."
    for port in remedy.ports:
        pool = _reference(device, "BUFFER_POOL", word(device.names.get("pool") or LOSSLESS_POOL))
        fields = lossless_profile(pool, remedy.headroom_bytes, alpha_exponent(port.qos.pause_alpha))
        yield _put(f"BUFFER_PROFILE|{name(port)}", fields)
    yield from _each(remedy.ports, lambda port: bind(port, _reference(device, "BUFFER_PROFILE", name(port))))


def _service_commands(device: DeviceConfig, remedy: remedies.ServiceRemedy) -> Iterator[str]:
    service = remedy.service
    name, files = service.name, credentials("switch", "site-ca")
    match remedy:
        case remedies.StopService() | remedies.UseCertificate() if name == RESTAPI and not service.encrypted:
            yield _put("RESTAPI|config", {"allow_insecure": "false"})
        case remedies.StopService() if name in FEATURES:
            yield f"sudo config feature state {FEATURES[name]} disabled"
            return
        case remedies.MoveService(_, port) if name in _SETTINGS or service.kind == "ssh":
            yield _put(_SETTINGS[name], {"port": port}) if name in _SETTINGS else _put(_SSH, {"ports": port})
            if service.allowed:
                yield from _access_list(service, port, drafts.sources([service]))
        case remedies.UseCertificate() | remedies.RefusePasswords() if service.kind == "snmp":
            yield "# Add a user with `sudo config snmp user add NAME Priv RO SHA PASSWORD AES PASSWORD`,"
            yield "# and then remove each community with `sudo config snmp community del`."
            return
        case remedies.RefusePasswords() if service.kind == "ssh":
            yield "# First put each operator's key in ~/.ssh/authorized_keys."
            yield _put(_SSH, {"password_authentication": "false"})
        case remedies.UseCertificate() | remedies.RefusePasswords() if name in _CERTIFICATES:
            if isinstance(remedy, remedies.UseCertificate):
                del files["ca_crt"]
            elif service.certificate == "named":
                files = {"ca_crt": files["ca_crt"]}
            yield f"# First put the site's files in {CREDENTIALS}, under the names below."
            yield _put(_CERTIFICATES[name], files)
            if isinstance(remedy, remedies.RefusePasswords):
                by_certificate = {"client_auth": "true", "user_auth": "cert", "port": service.port or 8080}
                yield _put(_SETTINGS[name], {"client_auth": "cert"} if name == REST_SERVER else by_certificate)
        case remedies.ConfineService(_, sources):
            yield from _confine(device, service, sources)
            return
        case remedies.StopService() | remedies.MoveService() | remedies.UseCertificate() | remedies.RefusePasswords():
            yield f"# config_db.json has no setting that does this for {name}."
            return
        case _:
            assert_never(remedy)
    if name in FEATURES:
        yield f"sudo systemctl restart {FEATURES[name]}"


def _access_list(service: Service, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    return (_put(f"{table}|{key}", fields) for table, key, fields in access_list(service.kind, port, sources))


def _confine(device: DeviceConfig, service: Service, sources: Sequence[IPv4Network]) -> Iterator[str]:
    management = device.management
    sources = sources or ([management.address.network] if management and management.address else [])
    if not sources or not service.port:
        yield "# Name the management network in the site block, to get the control-plane ACL that confines this."
        return
    yield "# Once there is one control-plane rule, the switch drops what none accepts. Confine SSH first."
    for rule in drafts.too_wide(service, sources):
        yield _put("|".join(["ACL_RULE", *map(word, rule.split("|"))]), {"SRC_IP": sources[0]})
    yield from _access_list(service, service.port, sources)
    if service.allowed:
        yield BY_HAND
