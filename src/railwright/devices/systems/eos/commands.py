"""Remedies as EOS commands."""

from collections.abc import Callable, Iterator, Sequence

from railwright.devices import remedies
from railwright.devices.model import DeviceConfig, Management, Port, Qos
from railwright.devices.systems.drafts import Draft, plain, whole_percent
from railwright.devices.systems.eos import write_qos
from railwright.devices.systems.eos.commands_management import management_commands
from railwright.devices.systems.eos.read_qos import traffic_class
from railwright.devices.systems.ios.interfaces import headers

_PORT_WATCHDOG = ["priority-flow-control pause watchdog", "priority-flow-control pause watchdog port action drop"]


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
        case _:
            yield from management_commands(device.management or Management(), remedy)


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
