"""QoS as NVUE profiles. What most ports share becomes `default-global`, and the others get profiles of their own."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from railwright.devices.model import PRIORITIES, DeviceConfig, Ecn, Port, Qos
from railwright.devices.systems.cumulus.read_qos import ALPHAS, GLOBAL, POLL_MS, ROCE_PRIORITY
from railwright.devices.systems.cumulus.script import Script
from railwright.devices.systems.drafts import shares, whole_percent
from railwright.devices.systems.ranges import condense

_LONGEST_POLL_MS, _MOST_POLLS = 5000, 1000
_LOSSLESS_PERCENT = 90
_TRUST = {"dscp": "both", "cos": "l2", "none": "port"}


def write_qos(script: Script, device: DeviceConfig, ports: dict[str, Port]) -> None:
    script.section("Queues")
    kinds = list({id(port.qos): port.qos for port in ports.values()}.values())
    lossless = frozenset[int]().union(*(qos.lossless for qos in kinds))
    paused = any(qos.global_pause for qos in kinds)
    roce = device.declares_roce and not paused
    if roce:
        script.set("qos roce", script.release.on, f"mode {'lossless' if lossless else 'lossy'}")
        script.set(
            f"qos egress-queue-mapping {GLOBAL}",
            *(f"switch-priority {priority} traffic-class {priority}" for priority in sorted(PRIORITIES)),
        )
    if lossless or paused:
        _write_pools(script, "roce-lossless" if roce else "default-lossless", lossless)
        _write_alpha(script, {qos.pause_alpha for qos in kinds})
        script.cannot_express.append("The switch works out headroom itself, from the cable lengths that are written.")
    for kind, settings in (("mapping", _mapping), ("congestion-control", _marking), ("egress-scheduler", _scheduler)):
        of_kind = {id(qos): tuple(settings(script, qos)) for qos in kinds}
        _write_profiles(script, kind, {name: of_kind[id(port.qos)] for name, port in ports.items()})
    if lossless:
        _write_profiles(script, "pfc", {name: tuple(_pfc(port)) for name, port in ports.items()})
    if pausing := {name: port for name, port in ports.items() if port.qos.global_pause}:
        profile = "roce-pause" if device.declares_roce else "pause"
        longest = max(_metres(port) for port in pausing.values())
        cable = [f"cable-length {longest}"] if longest else []
        script.set(f"qos link-pause {profile}", "rx enable", "tx enable", *cable)
        script.set_ports((name, f"qos link-pause profile {profile}") for name in pausing)
    _write_watchdog(script, {name: port.qos.watchdog_s for name, port in ports.items() if port.qos.watchdog_s != 0})


def _write_profiles(script: Script, kind: str, of_port: Mapping[str, tuple[str, ...]]) -> None:
    common_first = (settings for settings, _ in Counter(of_port.values()).most_common())
    names = {settings: f"{kind}-{rank}" if rank else GLOBAL for rank, settings in enumerate(common_first)}
    for settings, name in names.items():
        script.set(f"qos {kind} {name}", *settings)
    script.set_ports(
        (port, f"qos {kind} profile {names[settings]}")
        for port, settings in of_port.items()
        if names[settings] != GLOBAL
    )


def _write_pools(script: Script, pool: str, lossless: frozenset[int]) -> None:
    script.set("qos traffic-pool default-lossy", f"memory-percent {100 - _LOSSLESS_PERCENT}")
    script.set(f"qos traffic-pool {pool}", f"memory-percent {_LOSSLESS_PERCENT}")
    if lossless and (lossless != {ROCE_PRIORITY} or pool != "roce-lossless"):
        script.set(f"qos traffic-pool {pool}", f"switch-priority {condense(lossless)}")
        if lossy := condense(PRIORITIES - lossless):
            script.set("qos traffic-pool default-lossy", f"switch-priority {lossy}")
    script.cannot_express.append(
        f"Lossy traffic needs a pool, so lossless traffic gets {_LOSSLESS_PERCENT}% of the buffer."
    )


def _write_alpha(script: Script, alphas: set[float | None]) -> None:
    if not (wanted := min(filter(None, alphas), default=None)):
        return
    word = min(ALPHAS, key=lambda word: abs(math.log(ALPHAS[word] / wanted)))
    script.set(f"qos advance-buffer-config {GLOBAL} ingress-lossless-buffer", f"shared-alpha {word}")
    if alphas - {None, ALPHAS[word]}:
        script.cannot_express.append(f"A switch has one PFC alpha, a power of two: {wanted:g} is {ALPHAS[word]:g}.")


def _mapping(script: Script, qos: Qos) -> Iterator[str]:
    if qos.trust:
        yield f"trust {_TRUST[qos.trust]}"
    for priority in sorted(set((listed := qos.dscp_priority or {}).values())):
        yield f"dscp {condense(dscp for dscp in listed if listed[dscp] == priority)} switch-priority {priority}"


def ecn_settings(ecn: Ecn) -> list[str]:
    thresholds = {"min-threshold": ecn.kmin, "max-threshold": ecn.kmax}
    settings = ["ecn enable", *(f"{key} {max(round(size), 1)}" for key, size in thresholds.items() if size is not None)]
    return settings if ecn.pmax is None else [*settings, f"probability {max(round(ecn.pmax * 100), 1)}"]


def _marking(script: Script, qos: Qos) -> Iterator[str]:
    if unmarked := {0, ROCE_PRIORITY} - qos.ecn.keys():
        yield f"traffic-class {condense(unmarked)} ecn disable"
    for ecn in dict.fromkeys(qos.ecn.values()):
        queues = condense(priority for priority, other in qos.ecn.items() if other == ecn)
        rounded = replace(ecn, pmax=whole_percent(script, "NVUE", ecn.pmax) / 100)
        yield from (f"traffic-class {queues} {setting}" for setting in ecn_settings(rounded))


def _scheduler(script: Script, qos: Qos) -> Iterator[str]:
    if qos.strict:
        yield f"traffic-class {condense(qos.strict)} mode strict"
    percents = shares(script, "NVUE", qos, sorted(qos.weights))
    for percent in sorted(set(percents.values())):
        queues = condense(priority for priority in percents if percents[priority] == percent)
        yield from (f"traffic-class {queues} mode dwrr", f"traffic-class {queues} bw-percent {percent}")


def _metres(port: Port) -> int:
    return min(math.ceil(port.cable_m or 0), 100_000)


def _pfc(port: Port) -> Iterator[str]:
    if not port.qos.lossless:
        yield from ("tx disable", "rx disable")
        return
    yield from (f"switch-priority {condense(port.qos.lossless)}", "tx enable", "rx enable")
    if metres := _metres(port):
        yield f"cable-length {metres}"


def watchdog_timers(timeout_s: float) -> tuple[int, int]:
    """The polling interval in milliseconds, and how many polls a pause may last."""
    polls = min(max(round(timeout_s * 1000) // POLL_MS, 1), _MOST_POLLS)
    return min(max(round(timeout_s * 1000 / polls), POLL_MS), _LONGEST_POLL_MS), polls


def _write_watchdog(script: Script, timeouts_s: Mapping[str, float | None]) -> None:
    if not timeouts_s or not script.has("the PFC watchdog"):
        return
    if known := set(filter(None, timeouts_s.values())):
        poll_ms, polls = watchdog_timers(min(known))
        script.set("qos pfc-watchdog", f"polling-interval {poll_ms}", f"robustness {polls}")
        script.cannot_express += (
            f"The PFC watchdog polls at most every {POLL_MS} ms: {timeout_s * 1000:g} ms is {poll_ms * polls} ms."
            for timeout_s in sorted(known)
            if not math.isclose(timeout_s * 1000, poll_ms * polls)
        )
    script.set_ports((name, "qos pfc-watchdog state enable") for name in timeouts_s)
