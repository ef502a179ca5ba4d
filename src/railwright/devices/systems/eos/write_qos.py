"""EOS's QoS profiles, watchdog and buffers."""

import math
import re
from fractions import Fraction

from railwright.devices.model import PRIORITIES, DeviceConfig, Ecn, Qos
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.eos.read_qos import traffic_class
from railwright.units import format_seconds

_RANKED = sorted(PRIORITIES, key=traffic_class, reverse=True)
_ON_CHIP_BYTES = 1e9
_DEEP_BUFFERS = re.compile(r"(?:DCS-)?(?:7020|7280|7289|75\d\d|7700|78\d\d)", re.IGNORECASE)


def has_deep_buffers(device: DeviceConfig) -> bool:
    """The R series, whose chips have other queues and buffers than those of the X series."""
    return bool(_DEEP_BUFFERS.match(device.model)) if device.model else (device.buffer_bytes or 0) > _ON_CHIP_BYTES


def ecn_line(ecn: Ecn, percent: int) -> str:
    low, high = round(ecn.kmin or 0), round(ecn.kmax or 0)
    return (
        f"random-detect ecn minimum-threshold {low} bytes maximum-threshold {high} bytes max-mark-probability {percent}"
    )


def watchdog_seconds(timeout_s: float) -> float:
    return min(max(round(timeout_s, 2), 0.01), 60)


def watchdog_lines(timeout_s: float) -> list[str]:
    seconds = watchdog_seconds(timeout_s)
    timers = {"timeout": seconds, "recovery-time": seconds, "polling-interval": min(seconds / 2, 0.1)}
    return [
        *(f"priority-flow-control pause watchdog default {timer} {value:g}" for timer, value in timers.items()),
        "priority-flow-control pause watchdog action drop",
    ]


def write_qos(draft: Draft, device: DeviceConfig) -> list[str]:
    """Gives the name of each port's profile."""
    profiles, of_port = drafts.profiles(device)
    for name, qos in profiles.items():
        _profile(draft, name, qos, "tx-queue" if has_deep_buffers(device) else "uc-tx-queue")
    dscps = {dscp: priority for qos in profiles.values() for dscp, priority in (qos.dscp_priority or {}).items()}
    draft.add(*(f"qos map dscp {dscp} to traffic-class {traffic_class(dscps[dscp])}" for dscp in sorted(dscps)), "!")
    if timeout_s := drafts.watchdog_timeout_s(draft, "EOS", profiles.values()):
        draft.add(*watchdog_lines(timeout_s), "!")
        if not math.isclose(seconds := watchdog_seconds(timeout_s), timeout_s):
            draft.cannot_express.append(f"EOS's watchdog counts in steps of 10 ms: it is {format_seconds(seconds)}.")
    _buffers(draft, device)
    return of_port


def _profile(draft: Draft, name: str, qos: Qos, queue: str) -> None:
    draft.add(
        f"qos profile {name}",
        "   no qos trust" if qos.trust == "none" else f"   qos trust {qos.trust or 'dscp'}",
        "   priority-flow-control on" if qos.lossless else None,
        *(f"   priority-flow-control priority {priority} no-drop" for priority in sorted(qos.lossless)),
    )
    strict = drafts.strict_from_the_top(draft, "EOS", qos, _RANKED)
    percent = drafts.shares(draft, "EOS", qos, _RANKED[len(strict) :])
    for priority in reversed(_RANKED):
        draft.add("   !", f"   {queue} {traffic_class(priority)}")
        if priority in strict:
            draft.add("      priority strict")
        else:
            draft.add("      no priority", f"      bandwidth percent {percent[priority]}")
        if ecn := qos.ecn.get(priority):
            draft.add(f"      {ecn_line(ecn, drafts.whole_percent(draft, 'EOS', ecn.pmax))}")
    draft.add("!")


def _buffers(draft: Draft, device: DeviceConfig) -> None:
    """One profile serves the whole switch, so every port gets what the longest cable needs."""
    headroom = max((port.qos.headroom_bytes or 0 for port in device.ports), default=0)
    alpha = max((port.qos.pause_alpha or 0 for port in device.ports), default=0)
    if not (headroom or alpha):
        return
    if has_deep_buffers(device):
        draft.cannot_express.append("Switches with deep buffers keep their own PFC headroom and pause threshold.")
        return
    draft.add("platform trident mmu queue profile LOSSLESS")
    if alpha:
        threshold = Fraction(2) ** min(max(round(math.log2(alpha)), -7), 3)
        draft.add(f"   ingress threshold {threshold}")
        if threshold != alpha:
            draft.cannot_express.append(f"EOS takes a power of two from 1/128 to 8 as PFC's alpha: it is {threshold}.")
    if len({port.qos.headroom_bytes for port in device.ports}) > 1:
        draft.cannot_express.append("EOS has one headroom for a whole switch, so each port gets the largest.")
    draft.add(f"   ingress headroom bytes {headroom}" if headroom else None, "!")
    draft.add("platform trident mmu queue profile LOSSLESS apply", "!")
