"""What holds on an EOS port, after its profile and the global switches."""

from collections.abc import Iterator
from fractions import Fraction

from railwright.devices.model import PRIORITIES, Qos, RateLimit
from railwright.devices.systems.ios import classes, interfaces, rates
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.values import set_lines

_OWN = ("trust", "policy", "pfc", "watchdog", "timeout", "action", "shape")
_OWN_LISTS = ("priority", "queue", "unicast_queue", "pause")


def traffic_class(priority: int) -> int:
    """EOS swaps 0 and 1, as 802.1Q ranks priority 1 lowest. So this is its own inverse."""
    return priority ^ 1 if priority < 2 else priority


def _has_own(port: Statement) -> bool:
    return not (port.lists.keys().isdisjoint(_OWN_LISTS) and port.settings.keys().isdisjoint(_OWN))


class QosReader:
    def __init__(self, parsed: Parsed) -> None:
        self._root, self._parsed = parsed.root, parsed
        self._shared: dict[tuple[str, bool], Qos] = {}
        self._maps: dict[tuple[str, bool], tuple[classes.Classification, dict[int, int]]] = {}

    def of(self, port: Statement, routed: bool) -> Qos:
        if _has_own(port):
            return self._resolve(port, routed)
        key = port["profile"].value, routed
        if key not in self._shared:
            self._shared[key] = self._resolve(port, routed)
        return self._shared[key]

    def _resolve(self, port: Statement, routed: bool) -> Qos:
        root, profile = self._root, self._root.named("profile", port["profile"].value)
        shared_by_profile = bool(profile) and not _has_own(port)
        self._parsed.doubt_unread(profile)
        port = port.over(profile)
        no_drop = {int(key): one.line for key, one in port.each("priority").items() if one.arguments[1] == "no-drop"}
        lossless = frozenset(no_drop if port["pfc"] and not root["pfc_off"] else ())
        trust = "none" if port["trust"].negated else port["trust"].value or ("dscp" if routed else "cos")
        policy = root.named("policy", port["policy"].value)
        picked, dscp_priority = self._classify(port["policy"].value, trust == "dscp")
        obscure = any(traffic_class(priority) in picked.obscure for priority in lossless)
        picked.check_rewrites(self._parsed, dscp_priority, lossless)
        by_dscp = trust == "dscp" or picked.by_dscp
        queues = {priority: self._queue(port, priority) for priority in sorted(PRIORITIES)}
        # One queue in round robin takes all those below it along.
        shared = max((traffic_class(key) for key, queue in queues.items() if queue["strict"].negated), default=-1)
        timeout = port["timeout"] or root["timeout"]
        watched = not port["watchdog"].negated and (port["action"] or root["action"]).value != "notify-only"
        buffers = root.named("buffers", root["active_buffers"].value)
        headroom = buffers["headroom"]
        ecn = {key: queue["ecn"] for key, queue in queues.items() if queue["ecn"]}
        return Qos(
            lossless=lossless,
            global_pause=bool(pause := interfaces.global_pause(port)),
            watchdog_s=float(timeout.value or 0) if watched else 0,
            trust="dscp" if by_dscp else None if obscure else "cos" if trust == "cos" else "none",
            dscp_priority=dscp_priority if by_dscp and not obscure else None,
            ecn={
                key: classes.thresholds(one.arguments, one.arguments[4] or "100", one.line) for key, one in ecn.items()
            },
            headroom_bytes=int(headroom.arguments[1]) if headroom and headroom.value != "cells" else None,
            pause_alpha=float(Fraction(buffers["alpha"].value)) if buffers["alpha"] else None,
            strict=frozenset(key for key in PRIORITIES if traffic_class(key) > shared),
            weights={key: int(queue["weight"].value) for key, queue in queues.items() if queue["weight"]},
            limits=(*self._shapers(port, queues), *picked.limits(dscp_priority)),
            line=profile.line or port.line,
            lines=set_lines(
                lossless=root["pfc_off"].line if root["pfc_off"] else min(no_drop.values(), default=port["pfc"].line),
                global_pause=pause,
                watchdog_s=port["watchdog"].line or timeout.line or port["pfc"].line,
                trust=port["trust"].line,
                dscp_priority=policy.line or min((one.line for one in root.each("dscp").values()), default=0),
                ecn=min((one.line for one in ecn.values()), default=0),
                headroom_bytes=headroom.line,
                pause_alpha=buffers["alpha"].line,
            ),
            queue_lines={priority: queue.line for priority, queue in queues.items()},
            dscp_lines={int(dscp): one.line for dscp, one in root.each("dscp").items()} | picked.lines,
            names={
                "profile": port["profile"].value if profile else "",
                "scope": "profile" if shared_by_profile else "port",
                "policy": port["policy"].value,
                "buffers": root["active_buffers"].value,
                "queue": "tx-queue" if port.all("queue") and not port.all("unicast_queue") else "uc-tx-queue",
                "no_drop": "".join(map(str, no_drop)),
                "watchdog_off": "yes" if port["watchdog"].negated or port["action"].value == "notify-only" else "",
                "pfc_off": "yes" if root["pfc_off"] else "",
            }
            | {f"queue {key}": self._queue_number(key) for key in PRIORITIES if root.all("queue")},
        )

    def _shapers(self, port: Statement, queues: dict[int, Statement]) -> Iterator[RateLimit]:
        for queue in queues.values():
            self._parsed.doubt_unread(queue)
        for priority, section in ((None, port), *queues.items()):
            if shaper := rates.limit(self._parsed, section["shape"], unit="kbps"):
                yield shaper._replace(priority=priority)

    def _queue_number(self, priority: int) -> str:
        own = str(traffic_class(priority))
        mapped = self._root.named("queue", own)
        return mapped.arguments[1] if mapped else own

    def _queue(self, port: Statement, priority: int) -> Statement:
        number = self._queue_number(priority)
        return port.named("unicast_queue", number).over(port.named("queue", number))

    def _classify(self, policy: str, trusted: bool) -> tuple[classes.Classification, dict[int, int]]:
        """What the policy does, and the priority of each DSCP after it and the global map."""
        key, root = (policy, trusted), self._root
        if key not in self._maps:
            picked = classes.classification(self._parsed, root.named("policy", policy))
            found = {dscp: traffic_class(dscp // 8 if trusted else 0) for dscp in classes.DSCPS}
            found |= {int(dscp): int(one.arguments[1]) for dscp, one in root.each("dscp").items() if trusted}
            self._maps[key] = picked, {dscp: traffic_class(to) for dscp, to in (found | picked.classes).items()}
        return self._maps[key]
