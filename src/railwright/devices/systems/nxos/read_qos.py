"""What holds on an NX-OS port, after the policies of `system qos` and its own."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace

from railwright.devices.model import PRIORITIES, Ecn, Qos, RateLimit
from railwright.devices.systems import ranges
from railwright.devices.systems.ios import classes, interfaces, rates
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.values import by_priority, set_lines

_BUILT_IN = re.compile(r"c-(?:out-|in-)?(8q-)?n?q([1-7]|-default)|class-default")


class QosReader:
    def __init__(self, parsed: Parsed) -> None:
        root = parsed.root
        self._root, self._parsed, self._budget = root, parsed, parsed.budget
        self._network = self._by_group(root.named("network_policy", root["system"]["network"].value))
        self._paused: dict[int, list[int]] = {}
        for group, one in self._network.items():
            with suppress(ValueError):
                if one["pause"]:
                    listed = ranges.expand(one["pause"].arguments[2] or str(group), len(PRIORITIES))
                    self._paused[group] = [priority for priority in listed if priority in PRIORITIES] or [group]
        self._shared: dict[Hashable, Qos] = {}

    def of(self, port: Statement) -> Qos:
        """Like ports share one, which has the lines of the first."""
        own = map(port.settings.get, ("classification", "queuing", "ingress", "pfc", "watchdog"))
        key = *[one.arguments if one else None for one in own], bool(port.lists and interfaces.global_pause(port))
        if key not in self._shared:
            self._shared[key] = self._resolve(port)
        return self._shared[key]

    def check_frames(self, mtu: int) -> None:
        """A lossless class that is sized for smaller frames than the ports carry is beyond the model."""
        for group in self._paused:
            if (size := self._network[group]["mtu"]) and int(size.value) < mtu:
                self._parsed.reject(size)

    def _resolve(self, port: Statement) -> Qos:
        root, watchdog, pause = self._root, port["watchdog"], interfaces.global_pause(port)
        classification, queuing, ingress = (
            port[kind] or root["system"][kind] for kind in ("classification", "queuing", "ingress")
        )
        pfc = port["pfc"].value == "on" and not root["pfc_off"]
        qos = self._from_policies(classification.value, queuing.value, ingress.value, pfc)
        watchdog_s = 0.0
        if root["watchdog"].value == watchdog.value == "on" and not watchdog.arguments[1]:
            polls = int(watchdog.arguments[2] or root["multiplier"].value or 1)
            watchdog_s = polls * int(root["interval"].value or 100) / 1000
        own = set_lines(
            lossless=0 if qos.lossless else port["pfc"].line,
            global_pause=pause,
            watchdog_s=watchdog.line or port["pfc"].line,
            trust=classification.line,
        )
        return replace(qos, global_pause=bool(pause), watchdog_s=watchdog_s, line=port.line, lines={**qos.lines, **own})

    def _from_policies(self, classification: str, queuing: str, ingress: str, pfc: bool) -> Qos:
        root, paused = self._root, self._paused if pfc else {}
        lossless = frozenset(priority for listed in paused.values() for priority in listed)
        priorities = {group: group for group in PRIORITIES - lossless}
        priorities |= {group: group if group in listed else listed[0] for group, listed in paused.items()}
        policy, egress = root.named("policy", classification), root.named("queuing_policy", queuing)
        self._budget.spend(len(policy.all("classes")))
        picked = classes.classification(self._parsed, policy)
        obscure, by_cos = not picked.obscure.isdisjoint(paused), picked.by_cos and not picked.by_dscp
        groups = dict.fromkeys(classes.DSCPS, 0) | picked.classes
        dscp_priority = {dscp: priorities[group] for dscp, group in groups.items() if group in priorities}
        picked.check_rewrites(self._parsed, dscp_priority, lossless)
        queues = self._by_group(egress)
        ecn = {group: Ecn(line=one["ecn"].line) for group, one in self._network.items() if one["ecn"]}
        ecn |= {group: marking for group, queue in queues.items() if (marking := _ecn(queue))}
        sized = [*self._by_group(root.named("queuing_policy", ingress)).items(), *self._network.items()]
        buffer = next((one["pause"] for group, one in sized if group in paused and one["pause"].value), Statement())
        return Qos(
            lossless=lossless,
            lossless_queues=frozenset(paused) if len(paused) == len(lossless) else None,
            trust="dscp" if picked.by_dscp else None if obscure else "cos" if by_cos else "none",
            dscp_priority=None if obscure or by_cos else dscp_priority,
            ecn=by_priority(ecn, priorities),
            headroom_bytes=int(buffer.value) - int(buffer.arguments[1]) if buffer else None,
            pause_bytes=int(buffer.arguments[1]) if buffer else None,
            strict=frozenset(by_priority({group: one for group, one in queues.items() if one["strict"]}, priorities)),
            weights=by_priority(
                {group: weight for group, one in queues.items() if (weight := int(one["weight"].value or 0))},
                priorities,
            ),
            limits=(*self._shapers(by_priority(queues, priorities)), *picked.limits(dscp_priority)),
            lines=set_lines(
                lossless=min((self._network[group]["pause"].line for group in paused), default=0),
                dscp_priority=policy.line,
                ecn=min((marking.line for marking in ecn.values()), default=egress.line),
                headroom_bytes=buffer.line,
                pause_bytes=buffer.line,
            ),
            queue_lines={key: one["wred"].line or one.line for key, one in by_priority(queues, priorities).items()},
            dscp_lines=picked.lines,
            names={
                "classification": classification if policy else "",
                "classes": " ".join(policy.each("classes")),
                "queuing": queuing if egress else "",
                "network": root["system"]["network"].value if self._network else "",
                "pfc_off": "yes" if root["pfc_off"] else "",
            }
            | {f"group {priority}": str(group) for group, listed in self._paused.items() for priority in listed}
            | {f"network {group}": one.value for group, one in self._network.items()}
            | {f"queuing {group}": one.value for group, one in queues.items()},
        )

    def _shapers(self, queues: dict[int, Statement]) -> Iterator[RateLimit]:
        for priority, queue in queues.items():
            self._parsed.doubt_unread(queue)
            if shaper := rates.limit(self._parsed, queue["shape"]):
                yield shaper._replace(priority=priority)

    def _by_group(self, policy: Statement) -> dict[int, Statement]:
        self._budget.spend(len(policy.all("classes")))
        found = {}
        for name, one in policy.each("classes").items():
            if match := _BUILT_IN.fullmatch(name):
                found[int(match[2]) if match[2] and match[2].isdigit() else 0] = one
            else:
                found |= {int(group): one for group in self._root.named("group_map", name).each("group")}
        return {group: one for group, one in found.items() if group in PRIORITIES}


def _ecn(queue: Statement) -> Ecn | None:
    """Without the word `ecn`, both ways of managing a queue drop."""
    wred, afd = queue["wred"], queue["afd"]
    if wred and wred.arguments[-1]:
        return classes.thresholds(wred.arguments, wred.arguments[4], wred.line)
    if afd and afd.arguments[-1]:
        return replace(classes.thresholds(afd.arguments[:2] * 2, "", afd.line), kmax=None)
    return None
