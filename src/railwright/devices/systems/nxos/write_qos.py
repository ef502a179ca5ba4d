"""NX-OS's policies for classification, pausing and queuing, and its watchdog."""

import math

from railwright.devices.model import PRIORITIES, DeviceConfig, Ecn, Qos
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.units import format_seconds

LARGEST_MTU = 9216
DEFAULT_REACH_M = 100
"""The switch's own headroom covers cables up to this length."""
PORT_WATCHDOG = "priority-flow-control watch-dog-interval on"
_RANKED = sorted(PRIORITIES, reverse=True)


def network_class(group: int) -> str:
    return f"c-8q-nq{group or '-default'}"


def queuing_class(group: int) -> str:
    return f"c-out-8q-q{group or '-default'}"


def ecn_line(ecn: Ecn, percent: int) -> str:
    low, high = round(ecn.kmin or 0), round(ecn.kmax or 0)
    limits = f"minimum-threshold {low} bytes maximum-threshold {high} bytes"
    return f"random-detect {limits} drop-probability {percent} weight 0 ecn"


def pause_line(priority: int, pause_bytes: int, headroom_bytes: int) -> str:
    sizes = f"buffer-size {pause_bytes + headroom_bytes} pause-threshold {pause_bytes}"
    return f"pause {sizes} resume-threshold {max(pause_bytes - LARGEST_MTU, 0)} pfc-cos {priority}"


def watchdog_timers(timeout_s: float) -> tuple[int, int]:
    """The interval, from 100 to 1,000 ms, and how many must pass, from 1 to 10."""
    polls = min(math.ceil(timeout_s), 10)
    return min(max(round(1000 * timeout_s / polls), 100), 1000), polls


def watchdog_lines(timeout_s: float) -> list[str]:
    interval_ms, polls = watchdog_timers(timeout_s)
    return [
        PORT_WATCHDOG,
        f"priority-flow-control watch-dog interval {interval_ms}",
        f"priority-flow-control watch-dog shutdown-multiplier {polls}",
    ]


def class_map(dscp: int) -> list[str]:
    return [f"class-map type qos match-any DSCP-{dscp}", f"  match dscp {dscp}"]


def write_qos(draft: Draft, device: DeviceConfig) -> list[list[str]]:
    """Gives the lines that bind each port."""
    profiles, of_port = drafts.profiles(device)
    if not profiles:
        return []
    first = of_port[0]
    dscps = {dscp: priority for qos in profiles.values() for dscp, priority in (qos.dscp_priority or {}).items()}
    draft.add(*(line for dscp in sorted(dscps) for line in class_map(dscp)), f"policy-map type qos {first}-CLASSES")
    for dscp in sorted(dscps):
        draft.add(f"  class DSCP-{dscp}", f"    set qos-group {dscps[dscp]}")
    draft.add("  class class-default", "    set qos-group 0", "!")
    _network_policy(draft, device, f"{first}-NETWORK")
    for name, qos in profiles.items():
        _queuing_policy(draft, f"{name}-QUEUES", qos)
    draft.add("system qos", f"  service-policy type network-qos {first}-NETWORK")
    draft.add(f"  service-policy type queuing output {first}-QUEUES", "!")
    if timeout_s := drafts.watchdog_timeout_s(draft, "NX-OS", profiles.values()):
        draft.add(*watchdog_lines(timeout_s), "!")
        if not math.isclose(seconds := math.prod(watchdog_timers(timeout_s)) / 1000, timeout_s):
            limits = "whole milliseconds from 100 ms to 10 s"
            draft.cannot_express.append(f"NX-OS's watchdog takes {limits}: it is {format_seconds(seconds)}.")
    bindings = {name: _bindings(qos, name, first) for name, qos in profiles.items()}
    return [bindings[name] for name in of_port]


def _bindings(qos: Qos, name: str, first: str) -> list[str]:
    lines = [f"priority-flow-control mode {'on' if qos.lossless else 'off'}"]
    lines += [PORT_WATCHDOG] if qos.lossless and qos.watchdog_s else []
    lines += ["flowcontrol receive on", "flowcontrol send on"] if qos.global_pause else []
    lines += [f"service-policy type queuing output {name}-QUEUES"] if name != first else []
    return [*lines, f"service-policy type qos input {first}-CLASSES"]


def _network_policy(draft: Draft, device: DeviceConfig, name: str) -> None:
    ports = device.ports
    lossless = {priority for port in ports for priority in port.qos.lossless}
    headroom_bytes = max(port.qos.headroom_bytes or 0 for port in ports)
    pause_bytes = max(port.qos.pause_bytes or 0 for port in ports)
    far = headroom_bytes and pause_bytes and any((port.cable_m or 0) > DEFAULT_REACH_M for port in ports)
    draft.add(f"policy-map type network-qos {name}")
    for group in sorted(lossless | {0}, reverse=True):
        draft.add(f"  class type network-qos {network_class(group)}", f"    mtu {LARGEST_MTU}")
        if group in lossless:
            draft.add(f"    {pause_line(group, pause_bytes, headroom_bytes) if far else f'pause pfc-cos {group}'}")
    draft.add("!")
    if len(lossless) > 3:
        draft.cannot_express.append(f"A Nexus 9000 may refuse {len(lossless)} lossless classes: its chip sets a limit.")
    if lossless and far:
        draft.cannot_express.append(
            f"For cables over {DEFAULT_REACH_M} m NX-OS takes one fixed pause threshold and headroom for a whole "
            "switch, in place of PFC's alpha. Check them against the range that the model allows."
        )
    elif headroom_bytes or any(port.qos.pause_alpha for port in ports):
        draft.cannot_express.append(
            f"NX-OS keeps its own pause threshold, and its own headroom, which covers cables up to {DEFAULT_REACH_M} m."
        )


def _queuing_policy(draft: Draft, name: str, qos: Qos) -> None:
    strict = drafts.strict_from_the_top(draft, "NX-OS", qos, _RANKED)
    percent = drafts.shares(draft, "NX-OS", qos, _RANKED[len(strict) :])
    draft.add(f"policy-map type queuing {name}")
    for level, group in enumerate(_RANKED, 1):
        turn = f"priority level {level}" if group in strict else f"bandwidth remaining percent {percent[group]}"
        draft.add(f"  class type queuing {queuing_class(group)}", f"    {turn}")
        if ecn := qos.ecn.get(group):
            draft.add(f"    {ecn_line(ecn, drafts.whole_percent(draft, 'NX-OS', ecn.pmax))}")
    draft.add("!")
