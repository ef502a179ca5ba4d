"""What holds on an NX-OS port, after the policies of `system qos` and its own."""

import re
from contextlib import suppress
from dataclasses import replace

from railwright.devices.model import PRIORITIES, Ecn, Qos
from railwright.devices.systems import ranges
from railwright.devices.systems.ios import classes, interfaces
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.values import by_priority, set_lines

_BUILT_IN = re.compile(r"c-(?:out-|in-)?(8q-)?n?q([1-7]|-default)|class-default")


class QosReader:
    def __init__(self, root: Statement) -> None:
        self._root = root
        self._network = self._by_group(root.named("network_policy", root["system"]["network"].value))
        self._paused: dict[int, list[int]] = {}
        for group, one in self._network.items():
            with suppress(ValueError):
                if one["pause"]:
                    listed = ranges.expand(one["pause"].arguments[2] or str(group), len(PRIORITIES))
                    self._paused[group] = [priority for priority in listed if priority in PRIORITIES] or [group]
        self._shared: dict[tuple[str, str, str, bool], Qos] = {}

    def of(self, port: Statement) -> Qos:
        root = self._root
        bound = [port[kind] or root["system"][kind] for kind in ("classification", "queuing", "ingress")]
        pfc = port["pfc"].value == "on" and not root["pfc_off"]
        key = bound[0].value, bound[1].value, bound[2].value, pfc
        if key not in self._shared:
            self._shared[key] = self._from_policies(*key)
        shared, watchdog, pause = self._shared[key], port["watchdog"], interfaces.global_pause(port)
        watchdog_s = 0.0
        if root["watchdog"].value == watchdog.value == "on" and not watchdog.arguments[1]:
            polls = int(watchdog.arguments[2] or root["multiplier"].value or 1)
            watchdog_s = polls * int(root["interval"].value or 100) / 1000
        own = set_lines(
            lossless=0 if shared.lossless else port["pfc"].line,
            global_pause=pause,
            watchdog_s=watchdog.line or port["pfc"].line,
            trust=bound[0].line,
        )
        return replace(
            shared, global_pause=bool(pause), watchdog_s=watchdog_s, line=port.line, lines={**shared.lines, **own}
        )

    def _from_policies(self, classification: str, queuing: str, ingress: str, pfc: bool) -> Qos:
        root, paused = self._root, self._paused if pfc else {}
        lossless = frozenset(priority for listed in paused.values() for priority in listed)
        priorities = {group: group for group in PRIORITIES - lossless}
        priorities |= {group: group if group in listed else listed[0] for group, listed in paused.items()}
        policy, egress = root.named("policy", classification), root.named("queuing_policy", queuing)
        picked = classes.classified(root, policy, paused)
        by_dscp = picked is None or classes.matches(root, policy, "dscp", "precedence", "access_list")
        by_cos = not by_dscp and classes.matches(root, policy, "cos")
        groups = dict.fromkeys(classes.DSCPS, 0) | (picked or {})
        queues = self._by_group(egress)
        ecn = {group: Ecn(line=one["ecn"].line) for group, one in self._network.items() if one["ecn"]}
        ecn |= {group: marking for group, queue in queues.items() if (marking := _ecn(queue))}
        sized = [*self._by_group(root.named("queuing_policy", ingress)).items(), *self._network.items()]
        buffer = next((one["pause"] for group, one in sized if group in paused and one["pause"].value), Statement())
        return Qos(
            lossless=lossless,
            trust="dscp" if by_dscp else "cos" if by_cos else "none",
            dscp_priority=None
            if picked is None or by_cos
            else {dscp: priorities[group] for dscp, group in groups.items() if group in priorities},
            ecn=by_priority(ecn, priorities),
            headroom_bytes=int(buffer.value) - int(buffer.arguments[1]) if buffer else None,
            pause_bytes=int(buffer.arguments[1]) if buffer else None,
            strict=frozenset(by_priority({group: one for group, one in queues.items() if one["strict"]}, priorities)),
            weights=by_priority(
                {group: weight for group, one in queues.items() if (weight := int(one["weight"].value or 0))},
                priorities,
            ),
            lines=set_lines(
                lossless=min((self._network[group]["pause"].line for group in paused), default=0),
                dscp_priority=policy.line,
                ecn=min((marking.line for marking in ecn.values()), default=egress.line),
                headroom_bytes=buffer.line,
                pause_bytes=buffer.line,
            ),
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

    def _by_group(self, policy: Statement) -> dict[int, Statement]:
        found = {}
        for name, one in policy.each("classes").items():
            if match := _BUILT_IN.fullmatch(name):
                found[int(match[2]) if match[2] and match[2].isdigit() else 0] = one
            else:
                found |= {int(group): one for group in self._root.named("group_map", name).each("group")}
        return found


def _ecn(queue: Statement) -> Ecn | None:
    """Without the word `ecn`, both ways of managing a queue drop."""
    wred, afd = queue["wred"], queue["afd"]
    if wred and wred.arguments[-1]:
        low, low_unit, high, high_unit, percent, _ = wred.arguments
        return classes.thresholds(low, low_unit, high, high_unit, percent, wred.line)
    if afd and afd.arguments[-1]:
        depth, unit, _ = afd.arguments
        return replace(classes.thresholds(depth, unit, depth, unit, "", afd.line), kmax=None)
    return None
