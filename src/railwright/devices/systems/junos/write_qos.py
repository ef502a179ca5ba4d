"""Junos's `class-of-service`. Each priority has a forwarding class on the queue of its own number."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence

from railwright.devices.model import PRIORITIES, DeviceConfig, Ecn, Qos
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.junos.platform import Platform
from railwright.units import format_bytes, format_seconds

COS = "set class-of-service"
DEFAULT_FILL = (55, 90)
"""Percent, as in Juniper's validated design for GPU fabrics."""
LOSSLESS_PERCENT = 66
"""Of the shared buffer, at ingress and at egress, as in that design. By default it is 9 at ingress."""
MOST_LOSSLESS = 6
LARGEST_FRAME = 9216


def class_name(priority: int) -> str:
    return f"PRIORITY-{priority}"


def classify(classifier: str, name: str, dscp: int) -> str:
    return f"{COS} classifiers dscp {classifier} forwarding-class {name} loss-priority low code-points {dscp:06b}"


def spare_dscp(priority: int, taken: Collection[int]) -> int:
    return next((dscp for dscp in range(8 * priority, 8 * priority + 8) if dscp not in taken), 8 * priority)


def pause_lines(profile: str, priority: int, queue: int, points: Iterable[str], mru: int) -> list[str]:
    """`points` are such as `dscp code-point 011010`."""
    place = f"{COS} congestion-notification-profile {profile}"
    return [
        *(f"{place} input {point} {option}" for point in points for option in ("pfc", f"mru {mru}")),
        f"{place} output ieee-802.1 code-point {priority:03b} flow-control-queue {queue}",
    ]


def watchdog_timers(timeout_s: float) -> tuple[int, int]:
    """The poll interval, of 1, 10 or 100 ms, and how many must pass, from 2 to 15."""
    choices = ((interval_ms, polls) for interval_ms in (100, 10, 1) for polls in range(2, 16))
    return min(choices, key=lambda choice: round(abs(math.prod(choice) - 1000 * timeout_s), 6))


def watchdog_lines(profile: str, timeout_s: float) -> list[str]:
    interval_ms, polls = watchdog_timers(timeout_s)
    options = f"poll-interval {interval_ms}", f"detection {polls}", "watchdog-action drop"
    return [f"{COS} congestion-notification-profile {profile} pfc-watchdog {option}" for option in options]


def marking_lines(scheduler: str, drop_profile: str, fill: tuple[float, float], percent: int) -> list[str]:
    return [
        f"{COS} drop-profiles {drop_profile} interpolate fill-level [ {fill[0]:g} {fill[1]:g} ]",
        f"{COS} drop-profiles {drop_profile} interpolate drop-probability [ 0 {percent} ]",
        f"{COS} schedulers {scheduler} drop-profile-map loss-priority any protocol any drop-profile {drop_profile}",
        f"{COS} schedulers {scheduler} explicit-congestion-notification",
    ]


def partition_lines(is_evolved: bool) -> list[str]:
    """Those of Juniper's validated design. Junos OS also wants a multicast partition, which makes up 100%."""
    ingress, egress = (f"{COS} shared-buffer {side} buffer-partition" for side in ("ingress", "egress"))
    return [
        f"{ingress} lossless percent {LOSSLESS_PERCENT}",
        f"{ingress} lossless-headroom percent 24",
        f"{ingress} lossy percent 10",
        f"{egress} lossless percent {LOSSLESS_PERCENT}",
        f"{egress} lossy percent 10",
        f"{ingress} lossless dynamic-threshold 10" if is_evolved else f"{egress} multicast percent 24",
    ]


def write_qos(draft: Draft, device: DeviceConfig, platform: Platform, port_names: Sequence[str]) -> None:
    profiles, of_port = drafts.profiles(device)
    lossless = {priority for qos in profiles.values() for priority in qos.lossless}
    for priority in sorted(PRIORITIES):
        options = f" no-loss pfc-priority {priority}" if priority in lossless else ""
        draft.add(f"{COS} forwarding-classes class {class_name(priority)} queue-num {priority}{options}")
    if len(lossless) > MOST_LOSSLESS:
        draft.cannot_express.append(f"A QFX takes {MOST_LOSSLESS} lossless classes, so it will refuse {len(lossless)}.")
    if lossless:
        draft.add(*partition_lines(platform.is_evolved))
        draft.cannot_express.append(
            f"Lossless traffic gets {LOSSLESS_PERCENT}% of the shared buffer and its headroom 24%, as in Juniper's "
            "validated design for the QFX5240. A change of these partitions stops all traffic for a moment."
        )
    for name, qos in profiles.items():
        _pausing(draft, device, name, qos)
        _scheduling(draft, device, platform, name, qos)
    for port, name in zip(port_names, of_port, strict=True):
        place = f"{COS} interfaces {port}"
        draft.add(f"{place} congestion-notification-profile {name}" if profiles[name].lossless else None)
        draft.add(f"{place} scheduler-map {name}", f"{place} unit 0 classifiers dscp {name}")


def _pausing(draft: Draft, device: DeviceConfig, name: str, qos: Qos) -> None:
    dscps = dict(qos.dscp_priority or {})
    for priority in sorted(qos.lossless - set(dscps.values())):
        dscps[dscp := spare_dscp(priority, dscps)] = priority
        draft.cannot_express.append(
            f"Junos turns on PFC by DSCP, so DSCP {dscp} is put on lossless priority {priority}."
        )
    draft.add(*(classify(name, class_name(dscps[dscp]), dscp) for dscp in sorted(dscps)))
    timeout_s = drafts.watchdog_timeout_s(draft, "Junos", [qos])
    if not qos.lossless:
        return
    mru = min(max(port.mtu or 1500 for port in device.ports) + 22, LARGEST_FRAME)
    for priority in sorted(qos.lossless):
        points = [f"dscp code-point {dscp:06b}" for dscp in sorted(dscps) if dscps[dscp] == priority]
        draft.add(*pause_lines(name, priority, priority, points, mru))
    if cable_m := math.ceil(max(port.cable_m or 0 for port in device.ports)):
        draft.add(f"{COS} congestion-notification-profile {name} input cable-length {cable_m}")
    draft.cannot_express.append(
        "Junos works out headroom itself, from the longest cable and the largest frame. PFC's alpha is Juniper's."
    )
    if timeout_s:
        draft.add(*watchdog_lines(name, timeout_s))
        if not math.isclose(seconds := math.prod(watchdog_timers(timeout_s)) / 1000, timeout_s):
            limits = "2 to 15 polls of 1, 10 or 100 ms"
            draft.cannot_express.append(f"Junos's watchdog counts {limits}: it is {format_seconds(seconds)}.")


def _scheduling(draft: Draft, device: DeviceConfig, platform: Platform, name: str, qos: Qos) -> None:
    strict = qos.strict
    if platform.has_one_strict_queue and len(strict) > 1:
        kept = next((priority for priority in strict if priority == device.cnp_priority), max(strict))
        strict = frozenset({kept})
        draft.cannot_express.append(f"A QFX5100 has one strict-high queue, which goes to priority {kept}.")
    percent = drafts.shares(draft, "Junos", qos, sorted(PRIORITIES - strict))
    for priority in sorted(PRIORITIES):
        scheduler = f"{name}-{class_name(priority)}"
        turn = "priority strict-high" if priority in strict else f"transmit-rate percent {percent[priority]}"
        draft.add(f"{COS} scheduler-maps {name} forwarding-class {class_name(priority)} scheduler {scheduler}")
        draft.add(f"{COS} schedulers {scheduler} {turn}")
        if ecn := qos.ecn.get(priority):
            base_bytes = (device.buffer_bytes or 0) * _partition_share(qos, priority)
            fill = fill_levels(ecn, base_bytes, platform.fill_decimals)
            draft.add(*marking_lines(scheduler, scheduler, fill, drafts.whole_percent(draft, "Junos", ecn.pmax)))
            draft.cannot_express += _rounding(ecn, fill[0] * base_bytes / 100, platform)


def _partition_share(qos: Qos, priority: int) -> float:
    """Of the shared buffer at egress, for this priority's queue. Without PFC the lossy partition has its default."""
    if priority in qos.lossless:
        return LOSSLESS_PERCENT / 100
    return 0.1 if qos.lossless else 0.31


def _rounding(ecn: Ecn, kmin: float, platform: Platform) -> Iterator[str]:
    yield (
        "Junos takes ECN thresholds as percentages of a queue's buffer. They are reckoned on the queue's partition of "
        "the shared buffer: check them against what a queue gets on the switch."
    )
    if ecn.kmin and kmin > 2 * ecn.kmin:
        # One digit makes one sentence of switches whose pools hardly differ.
        yield (
            f"At Junos's least threshold, marks begin at up to {format_bytes(float(f'{kmin:.1g}'))}, where the design "
            f"has {format_bytes(ecn.kmin)}. Simulate that as ecn.kmin, with twice as much as ecn.kmax."
        )
        if platform.is_evolved and not platform.fill_decimals:
            yield "From release 24.4, Junos OS Evolved takes fractions of a percent for ECN. Set site.junos_version."


def fill_levels(ecn: Ecn, base_bytes: float, decimals: int) -> tuple[float, float]:
    if not base_bytes or ecn.kmin is None or ecn.kmax is None:
        return DEFAULT_FILL
    step = 10.0**-decimals
    low = min(max(round(100 * ecn.kmin / base_bytes, decimals), step), 98)
    return low, min(max(round(100 * ecn.kmax / base_bytes, decimals), low + step), 99)  # Juniper advises against 100.
