"""Remedies for `class-of-service`. One that changes a profile reaches every port that uses the profile."""

import math
from collections.abc import Iterator, Sequence

from railwright.devices.model import Ecn, Port, Qos
from railwright.devices.systems.drafts import Draft, plain, whole_percent
from railwright.devices.systems.junos import write_qos
from railwright.devices.systems.junos.write_qos import COS

_NEW = "ROCE"
_BINDINGS = {
    "profile": "congestion-notification-profile",
    "scheduler_map": "scheduler-map",
    "classifier": "unit {unit} classifiers dscp",
}


def owner(port: Port) -> str:
    return plain(port.names.get("owner", port.name), "port")


def set_lossless(ports: Sequence[Port], priorities: frozenset[int]) -> Iterator[str]:
    for port in (port for port in ports if port.qos.global_pause):
        options = f"interfaces {owner(port)} {port.names['options']}"
        yield from (f"delete {options} flow-control", f"delete {options} configured-flow-control")
    for members in _alike(ports):
        qos, mru = members[0].qos, max(port.mtu or 9194 for port in members) + 22
        profile, free = _name(qos, "profile"), list(qos.names.get("free_queues", ""))
        if qos.names.get("profile"):
            yield from (
                f"delete class-of-service congestion-notification-profile {profile} {part}"
                for part in ("input dscp", "input ieee-802.1", "output")
            )
        for priority in sorted(priorities):
            name, queue = _class(qos, priority, free)
            if qos.names.get("paused_by") == "ieee-802.1":
                points = [f"ieee-802.1 code-point {priority:03b}"]
                yield f"{COS} forwarding-classes class {name} queue-num {queue} no-loss"
            else:
                dscps = [dscp for dscp in range(64) if qos.names.get(f"dscp {dscp}") == name]
                yield f"{COS} forwarding-classes class {name} queue-num {queue} no-loss pfc-priority {priority}"
                if not dscps:
                    dscps = [26 if priority == 3 else 8 * priority]
                    yield from _classify(members, name, dscps[0])
                points = [f"dscp code-point {dscp:06b}" for dscp in dscps]
            yield from write_qos.pause_lines(profile, priority, queue, points, mru)
        yield from _bind(members, "profile") if priorities else ()


def set_watchdog(ports: Sequence[Port], timeout_s: float) -> Iterator[str]:
    for profile in dict.fromkeys(_name(port.qos, "profile") for port in ports):
        yield from write_qos.watchdog_lines(profile, timeout_s)
    yield from _bind(ports, "profile")


def set_headroom(ports: Sequence[Port], cable_m: float, is_evolved: bool) -> Iterator[str]:
    if any(port.qos.names.get("starved") for port in ports):
        yield "# A change of the buffer's partitions stops all traffic for a moment."
        yield "delete class-of-service shared-buffer"
        yield from write_qos.partition_lines(is_evolved)
    for profile in dict.fromkeys(_name(port.qos, "profile") for port in ports):
        yield f"{COS} congestion-notification-profile {profile} input cable-length {max(math.ceil(cable_m), 1)}"


def set_ecn(ports: Sequence[Port], priority: int, ecn: Ecn) -> Iterator[str]:
    if ecn.unit == "percent" and ecn.kmin is not None and ecn.kmax is not None:
        fill = ecn.kmin, ecn.kmax
    else:
        fill = write_qos.DEFAULT_FILL
        yield "# Junos takes percentages of a queue's buffer, not bytes. These are from Juniper's validated design."
    for members in _alike(ports):
        qos = members[0].qos
        name, queue = _class(qos, priority, list(qos.names.get("free_queues", "")))
        yield from _declare(qos, name, queue)
        scheduler = plain(qos.names.get(f"scheduler {name}") or f"{_NEW}-{priority}", "scheduler")
        yield f"{COS} scheduler-maps {_name(qos, 'scheduler_map')} forwarding-class {name} scheduler {scheduler}"
        if priority in qos.ecn:
            yield f"delete class-of-service schedulers {scheduler} drop-profile-map"
        percent = whole_percent(Draft(), "Junos", ecn.pmax)
        yield from write_qos.marking_lines(
            scheduler, f"ECN-{fill[0]:g}-{fill[1]:g}-{percent}".replace(".", "_"), fill, percent
        )
        yield from _bind(members, "scheduler_map")


def map_dscp(ports: Sequence[Port], dscp: int, priority: int) -> Iterator[str]:
    for members in _alike(ports):
        qos = members[0].qos
        name, queue = _class(qos, priority, list(qos.names.get("free_queues", "")))
        yield from _declare(qos, name, queue)
        yield from _classify(members, name, dscp)
        if priority in qos.lossless and qos.names.get("paused_by") == "dscp":
            yield f"{COS} congestion-notification-profile {_name(qos, 'profile')} input dscp code-point {dscp:06b} pfc"


def _alike(ports: Sequence[Port]) -> list[list[Port]]:
    groups: dict[tuple[str, ...], list[Port]] = {}
    for port in ports:
        groups.setdefault(tuple(port.qos.names.get(kind, "") for kind in _BINDINGS), []).append(port)
    return list(groups.values())


def _name(qos: Qos, kind: str) -> str:
    return plain(qos.names.get(kind) or _NEW, "name")


def _bind(ports: Sequence[Port], kind: str) -> Iterator[str]:
    """For the ports that have nothing of this kind yet."""
    for port in {owner(port): port for port in ports if not port.qos.names.get(kind)}.values():
        binding = _BINDINGS[kind].format(unit=plain(port.names.get("unit", "0"), "unit"))
        yield f"{COS} interfaces {owner(port)} {binding} {_NEW}"


def _class(qos: Qos, priority: int, free: list[str]) -> tuple[str, int]:
    """The class of a priority and its queue, or a new one, which takes a queue from `free`."""
    if name := qos.names.get(f"class {priority}"):
        return plain(name, "class"), int(qos.names[f"queue {name}"])
    queue = str(priority) if str(priority) in free or not free else free[-1]
    free[:] = [other for other in free if other != queue]
    return write_qos.class_name(priority), int(queue)


def _declare(qos: Qos, name: str, queue: int) -> Iterator[str]:
    if name.startswith("PRIORITY-") and f"queue {name}" not in qos.names:
        yield f"{COS} forwarding-classes class {name} queue-num {queue}"


def _classify(ports: Sequence[Port], name: str, dscp: int) -> Iterator[str]:
    qos = ports[0].qos
    classifier, before = _name(qos, "classifier"), qos.names.get(f"dscp {dscp}", name)
    if before != name:
        yield write_qos.classify(classifier, plain(before, "class"), dscp).replace("set", "delete", 1)
    yield write_qos.classify(classifier, name, dscp)
    yield from _bind(ports, "classifier")
