"""Remedies as commands for SONiC's shell: `config` where it has one, and otherwise a write to the database."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from railwright.devices import remedies
from railwright.devices.model import PRIORITIES, DeviceConfig, Management, Port
from railwright.devices.systems.drafts import is_note
from railwright.devices.systems.shell import guarded, word
from railwright.devices.systems.sonic.commands_management import put, service_commands
from railwright.devices.systems.sonic.write_buffers import (
    LOSSLESS_POOL,
    UNMANAGED,
    alpha_exponent,
    lossless_profile,
    profile_name,
)
from railwright.devices.systems.sonic.write_qos import priority_list, watchdog_ms, wred_fields

_SAVE = "sudo config save -y"


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> list[str]:
    lines = guarded(_commands(device, remedy))
    if all(is_note("#", line) for line in lines):
        return lines
    is_held = all(line.startswith("#") for line in lines)
    return [*lines, f"#   {_SAVE}" if is_held else _SAVE]


def _each(ports: Sequence[Port], lines_for: Callable[[Port], Iterable[str]]) -> Iterator[str]:
    """The lines call the port `$port`. Ports with the same ones share a loop."""
    names: dict[str, list[str]] = defaultdict(list)
    for port in ports:
        for line in lines_for(port):
            names[line].append(word(port.name))
    for line, group in names.items():
        if len(group) == 1:
            yield line.replace('"$port"', "$port").replace("$port", group[0])
        else:
            yield f"for port in {' '.join(group)}; do {line}; done"


def _reference(device: DeviceConfig, table: str, name: str) -> str:
    return f"'[{table}|{name}]'" if device.names.get("references") == "brackets" else name


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    match remedy:
        case remedies.SetLossless(ports, priorities):
            fields = dict.fromkeys(("pfc_enable", "pfcwd_sw_enable"), priority_list(priorities) or "''")
            yield from _each(ports, lambda _: [put("PORT_QOS_MAP|$port", fields)])
            if any(priorities - port.qos.lossless for port in ports):
                yield "# A priority that is newly lossless also needs its own group in tc_to_pg_map, and headroom."
        case remedies.SetWatchdog(ports, timeout_s):
            partly = [port for port in ports if "watched" in port.qos.names]
            yield from _each(partly, lambda port: [put("PORT_QOS_MAP|$port", _watched(port))])
            names, milliseconds = " ".join(word(port.name) for port in ports), watchdog_ms(timeout_s)
            yield "sudo pfcwd interval 100"
            yield f"sudo pfcwd start --action drop --restoration-time {milliseconds} {names} {milliseconds}"
        case remedies.SetEcn(ports, priority, ecn):
            name = f"ECN_{round(ecn.kmin or 0)}_{round(ecn.kmax or 0)}"
            yield put(f"WRED_PROFILE|{name}", wred_fields(ecn))
            bound = {"wred_profile": _reference(device, "WRED_PROFILE", name)}
            yield from _each(ports, lambda port: [put(_row(port, "QUEUE", priority), bound)])
        case remedies.MapDscp(ports, dscp, priority):
            for port in ports:
                name = word(port.qos.names.get("dscp_map") or "ROCE")
                yield put(f"DSCP_TO_TC_MAP|{name}", {str(dscp): port.qos.names.get(f"class {priority}", priority)})
            bound = {"dscp_to_tc_map": _reference(device, "DSCP_TO_TC_MAP", "ROCE")}
            unmapped = [port for port in ports if not port.qos.names.get("dscp_map")]
            yield from _each(unmapped, lambda _: [put("PORT_QOS_MAP|$port", bound)])
        case remedies.EnablePorts(ports):
            yield from _each(ports, lambda _: ['sudo config interface startup "$port"'])
        case remedies.SetMtu(ports, mtu):
            bundles = (word(port.names["bundle"]) for port in ports if "bundle" in port.names)
            yield from (put(f"PORTCHANNEL|{bundle}", {"mtu": mtu}) for bundle in bundles)
            alone = [port for port in ports if "bundle" not in port.names]
            yield from _each(alone, lambda _: [f'sudo config interface mtu "$port" {mtu}'])
        case remedies.SetHeadroom():
            yield from _headroom(device, remedy)
        case remedies.RemoveShell():
            yield "# Every SONiC account has a shell. Limit its commands with TACACS+ authorization."
        case _:
            yield from service_commands(device.management or Management(), remedy)


def _watched(port: Port) -> dict[str, object]:
    """Those that it has stay, in case it is the lossless ones that are wrong."""
    watched = {priority for priority in PRIORITIES if str(priority) in port.qos.names["watched"]}
    return {"pfcwd_sw_enable": priority_list(port.qos.lossless | watched) or "''"}


def _row(port: Port, table: str, priority: int) -> str:
    """The row that holds the priority's queue or group, which may stand for a range of them."""
    return f"{table}|$port|{word(port.qos.names.get(f'{table} {priority}', str(priority)))}"


def _headroom(device: DeviceConfig, remedy: remedies.SetHeadroom) -> Iterator[str]:
    def name(port: Port) -> str:
        return profile_name(remedy.headroom_bytes, port.cable_m or 0, alpha_exponent(port.qos.pause_alpha))

    def bind(port: Port, profile: str) -> Iterable[str]:
        rows = dict.fromkeys(_row(port, "BUFFER_PG", priority) for priority in sorted(port.qos.lossless))
        return (put(row, {"profile": profile}) for row in rows)

    if device.names.get("buffer_model") == "dynamic":
        yield from _each(remedy.ports, lambda port: bind(port, "NULL"))
        metres = max(math.ceil(remedy.cable_m), 1)
        yield from _each(remedy.ports, lambda _: [f'sudo config interface cable-length "$port" {metres}m'])
        return
    yield "# Check xon and xoff against the HwSKU's pg_profile_lookup.ini, and shrink the pool by what they add."
    for port in remedy.ports:
        pool = _reference(device, "BUFFER_POOL", word(device.names.get("pool") or LOSSLESS_POOL))
        fields = lossless_profile(pool, remedy.headroom_bytes, alpha_exponent(port.qos.pause_alpha))
        yield put(f"BUFFER_PROFILE|{name(port)}", fields)
    yield f"# At any length but {UNMANAGED}, the buffer manager would put the HwSKU's profile back."
    cables = f"CABLE_LENGTH|{word(device.names.get('cables') or 'AZURE')}"
    yield from _each(remedy.ports, lambda _: [put(cables, {'"$port"': UNMANAGED})])
    yield from _each(remedy.ports, lambda port: bind(port, _reference(device, "BUFFER_PROFILE", name(port))))
