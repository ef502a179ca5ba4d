"""Remedies as NX-OS commands. One that changes a policy reaches every port that uses the policy."""

from collections.abc import Iterator, Sequence

from railwright.devices import remedies
from railwright.devices.model import PRIORITIES, DeviceConfig, Management, Port, Qos
from railwright.devices.systems.drafts import Draft, plain, whole_percent
from railwright.devices.systems.ios.interfaces import headers
from railwright.devices.systems.nxos import write_qos
from railwright.devices.systems.nxos.commands_management import management_commands


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> Sequence[str]:
    return list(_commands(device, remedy))


def _commands(device: DeviceConfig, remedy: remedies.Remedy) -> Iterator[str]:
    match remedy:
        case remedies.SetLossless(ports, priorities):
            if ports and priorities:
                yield from _pause_only(ports[0].qos, priorities)
            paused = [port for port in ports if port.qos.global_pause]
            yield from _on_ports(paused, "flowcontrol receive off", "flowcontrol send off")
            yield from _on_ports(ports, f"priority-flow-control mode {'on' if priorities else 'off'}")
        case remedies.SetWatchdog(ports, timeout_s):
            yield from write_qos.watchdog_lines(timeout_s)
            yield from _on_ports(ports, write_qos.PORT_WATCHDOG)
        case remedies.SetEcn(ports, priority, ecn):
            line = write_qos.ecn_line(ecn, whole_percent(Draft(), "NX-OS", ecn.pmax))
            for policy, members in _by_policy(ports, "queuing").items():
                qos = members[0].qos
                group = _group(qos, priority)
                name = plain(qos.names.get(f"queuing {group}", write_qos.queuing_class(group)), "class")
                yield f"policy-map type queuing {policy or 'ROCE-QUEUES'}"
                yield from (f"  class type queuing {name}", f"    {line}")
                if not policy:
                    yield from ("system qos", "  service-policy type queuing output ROCE-QUEUES")
        case remedies.MapDscp(ports, dscp, priority):
            yield from write_qos.class_map(dscp)
            for policy, members in _by_policy(ports, "classification").items():
                qos = members[0].qos
                others = [name for name in qos.names.get("classes", "").split() if name != "class-default"]
                first = f" insert-before {plain(others[0], 'class')}" if others and others[0] != f"DSCP-{dscp}" else ""
                yield f"policy-map type qos {policy or 'ROCE-CLASSES'}"
                yield from (f"  class DSCP-{dscp}{first}", f"    set qos-group {_group(qos, priority)}")
                yield from _on_ports([] if policy else members, "service-policy type qos input ROCE-CLASSES")
        case remedies.EnablePorts(ports):
            yield from _on_ports(ports, "no shutdown")
        case remedies.SetMtu(ports, mtu):
            yield from _on_ports(ports, f"mtu {mtu}")
        case remedies.SetHeadroom(ports, headroom_bytes, _):
            yield from _headroom(ports[0].qos, headroom_bytes) if ports else ()
        case _:
            yield from management_commands(device.management or Management(), remedy)


def _on_ports(ports: Sequence[Port], *lines: str) -> Iterator[str]:
    for header in headers(ports):
        yield from (header, *(f"  {line}" for line in lines))


def _by_policy(ports: Sequence[Port], kind: str) -> dict[str, list[Port]]:
    groups: dict[str, list[Port]] = {}
    for port in ports:
        name = port.qos.names.get(kind, "")
        groups.setdefault(name and plain(name, "policy"), []).append(port)
    return groups


def _group(qos: Qos, priority: int) -> int:
    return int(qos.names.get(f"group {priority}", priority))


def _network_class(qos: Qos, group: int) -> str:
    return (
        f"  class type network-qos {plain(qos.names.get(f'network {group}', write_qos.network_class(group)), 'class')}"
    )


def _pause_only(qos: Qos, priorities: frozenset[int]) -> Iterator[str]:
    if qos.names.get("pfc_off"):
        yield "no priority-flow-control override-interface mode off"
    paused = {priority for priority in PRIORITIES if f"group {priority}" in qos.names}
    if paused == priorities:
        return
    policy = qos.names.get("network")
    yield f"policy-map type network-qos {plain(policy or 'ROCE-NETWORK', 'policy')}"
    for priority in sorted(paused - priorities):
        yield from (_network_class(qos, _group(qos, priority)), f"    no pause pfc-cos {priority}")
    for priority in sorted(priorities):
        yield from (_network_class(qos, _group(qos, priority)), f"    pause pfc-cos {priority}")
        yield f"    mtu {write_qos.LARGEST_MTU}"
    if not policy:
        yield from ("system qos", "  service-policy type network-qos ROCE-NETWORK")


def _headroom(qos: Qos, headroom_bytes: int) -> Iterator[str]:
    if qos.pause_bytes is None:
        yield f"! Give pause a buffer-size that is {headroom_bytes} bytes above its pause-threshold."
        return
    yield f"policy-map type network-qos {plain(qos.names.get('network', ''), 'policy')}"
    for priority in sorted(qos.lossless):
        yield _network_class(qos, _group(qos, priority))
        yield f"    {write_qos.pause_line(priority, qos.pause_bytes, headroom_bytes)}"
