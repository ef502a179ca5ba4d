"""What holds on a Junos port, from the profiles that `class-of-service` binds to it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from railwright.devices.model import PRIORITIES, Ecn, Qos
from railwright.devices.systems.junos.inheritance import matches
from railwright.devices.systems.junos.tree import ABSENT, Node
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.values import DSCP_NAMES, number, set_lines

_CONTROL = "output-traffic-control-profile"
_IEEE_NAMES = {"be": 0, "be1": 1, "ef": 2, "ef1": 3, "af11": 4, "af12": 5, "nc1": 6, "cs6": 6, "nc2": 7, "cs7": 7}
_USUAL_DSCPS = {48: "network-control", 56: "network-control"}
_USUAL_PRIORITIES = {3: "fcoe", 4: "no-loss", 6: "network-control", 7: "network-control"}


@dataclass(frozen=True)
class _Class:
    queue: int
    no_loss: bool = False
    pfc_priority: int | None = None
    line: int = 0


_USUAL_CLASSES = {
    "best-effort": _Class(0),
    "fcoe": _Class(3, no_loss=True),
    "no-loss": _Class(4, no_loss=True),
    "network-control": _Class(7),
}


class _Bound(NamedTuple):
    profile: str
    dscp: str
    ieee: str
    scheduler_maps: tuple[str, ...]
    routed: bool


class QosReader:
    def __init__(self, cos: Node, budget: Budget) -> None:
        self._cos, self._budget = cos, budget
        self._classes = _classes(cos["forwarding-classes"])
        self._patterns = sorted((name for name in cos["interfaces"] if "*" in name), key=len, reverse=True)
        self._shared: dict[_Bound, Qos] = {}

    def of(self, names: list[str], routed: bool) -> Qos:
        """`names` are the port's and its bundle's. Like ports share one, which has the line of the first."""
        interfaces = self._cos["interfaces"]
        places = [interfaces[name] for name in names if name in interfaces]
        places += [interfaces[pattern] for pattern in self._patterns if any(matches(pattern, name) for name in names)]
        bindings: dict[str, Node] = {}
        # Each binding comes from the most exact place that has it.
        for place in reversed(places):
            for holder in (place, *reversed(place["unit"].values())):
                bindings |= holder
                bindings |= holder["classifiers"]
            self._budget.spend(1 + len(place["unit"]) + len(bindings))
        self._budget.spend(len(self._patterns))
        bound = self._bound(bindings, routed)
        if bound not in self._shared:
            self._shared[bound] = replace(self._resolve(bound), line=places[0].line if places else 0)
        return self._shared[bound]

    def _bound(self, bindings: dict[str, Node], routed: bool) -> _Bound:
        kinds = "congestion-notification-profile", "dscp", "ieee-802.1", "scheduler-map", _CONTROL
        profile, dscp, ieee, *maps, control = [bindings[kind].value if kind in bindings else "" for kind in kinds]
        sets = bindings.get("forwarding-class-set", ABSENT)
        self._budget.spend(len(sets))
        for name in filter(None, (control, *(one[_CONTROL].value for one in sets.values()))):
            maps.append(self._cos["traffic-control-profiles"][name]["scheduler-map"].value)
        return _Bound(profile, dscp, ieee, tuple(filter(None, maps)), routed)

    def cable_m(self, qos: Qos) -> int | None:
        return number(self._cos["congestion-notification-profile"][qos.names["profile"]].at("input cable-length").value)

    def _resolve(self, bound: _Bound) -> Qos:
        cos, classes = self._cos, self._classes
        profile, classifier = (
            cos["congestion-notification-profile"][bound.profile],
            cos.at("classifiers dscp")[bound.dscp],
        )
        by_dscp = bool(bound.dscp) or (bound.routed and not bound.ieee)
        dscps, tags = self._classified("dscp", bound.dscp), self._classified("ieee-802.1", bound.ieee)
        paused_dscps, paused_tags = self._paused(profile, "dscp"), self._paused(profile, "ieee-802.1")
        paused: dict[str, int] = {}
        for name, one in classes.items():
            tag = next((tag for tag in paused_tags if tags.get(tag) == name), None)
            if one.no_loss and any(dscps.get(dscp) == name for dscp in paused_dscps):
                paused[name] = one.queue if one.pfc_priority is None else one.pfc_priority
            elif one.no_loss and (tag is not None or (one.queue in paused_tags and not bound.ieee)):
                paused[name] = one.queue if tag is None else tag
        if paused_dscps and not paused:
            # PFC waits for a DSCP that the classifier sends elsewhere, and does not pause those that it sends there.
            paused = {
                name: one.pfc_priority for name, one in classes.items() if one.no_loss and one.pfc_priority is not None
            }
            dscps = {dscp: "" if name in paused else name for dscp, name in dscps.items()}
        paused = {name: priority for name, priority in paused.items() if priority in PRIORITIES}
        lossless = PRIORITIES & {*paused.values(), *paused_tags}
        declared = {name: one.pfc_priority for name, one in classes.items() if one.pfc_priority is not None}
        priorities = {name: priority for name, priority in (declared | paused).items() if priority in PRIORITIES}
        free = PRIORITIES - lossless - set(priorities.values())
        priorities = {name: one.queue for name, one in classes.items() if one.queue in free} | priorities
        default = next((name for name, one in classes.items() if one.queue == 0), "")
        maps = [cos["scheduler-maps"][name] for name in bound.scheduler_maps]
        used = {name: one["scheduler"].value for each in maps for name, one in each["forwarding-class"].items()}
        schedulers = {priorities[name]: cos["schedulers"][used[name]] for name in used if name in priorities}
        ecn = {
            priority: self._ecn(one) for priority, one in schedulers.items() if one["explicit-congestion-notification"]
        }
        weights = {key: number(one.at("transmit-rate percent").value) for key, one in schedulers.items()}
        strict = frozenset(key for key, one in schedulers.items() if one["priority"].value in ("strict-high", "high"))
        self._budget.spend(len(classes) + len(used) + 64)
        return Qos(
            lossless=lossless,
            lossless_queues=None if paused_tags else frozenset(classes[name].queue for name in paused),
            watchdog_s=_watchdog_s(profile["pfc-watchdog"]),
            trust="dscp" if by_dscp else "cos",
            dscp_priority={
                dscp: priorities[name] for dscp in range(64) if (name := dscps.get(dscp, default)) in priorities
            }
            if by_dscp and (classifier or bound.dscp in ("", "default"))
            else None,
            ecn={priority: marking for priority, marking in ecn.items() if marking},
            strict=strict,
            weights={key: weight for key, weight in weights.items() if weight and key not in strict},
            lines=set_lines(
                lossless=min([*paused_dscps.values(), *paused_tags.values()], default=profile.line),
                watchdog_s=profile["pfc-watchdog"].line or profile.line,
                dscp_priority=classifier.line,
                ecn=min((one.line for one in ecn.values() if one), default=maps[0].line if maps else 0),
            ),
            queue_lines={priority: one.line for priority, one in schedulers.items()},
            dscp_lines={dscp: line for line, dscp, _ in self._entries("dscp", classifier)},
            names={
                "profile": bound.profile if profile else "",
                "classifier": bound.dscp if classifier else "",
                "scheduler_map": bound.scheduler_maps[0] if maps and maps[0] else "",
                "free_queues": "".join(
                    str(queue)
                    for queue in sorted(PRIORITIES - {one.queue for one in classes.values() if one.line} - {0, 7})
                ),
                "paused_by": "ieee-802.1" if paused_tags else "dscp",
            }
            | {f"class {priority}": name for name, priority in priorities.items()}
            | {f"queue {name}": str(one.queue) for name, one in classes.items()}
            | {f"scheduler {name}": scheduler for name, scheduler in used.items()}
            | {f"dscp {dscp}": name for dscp, name in dscps.items() if classifier and name},
        )

    def _code_point(self, kind: str, word: str) -> int | None:
        bits = self._cos["code-point-aliases"][kind][word].value or word
        if len(bits) == (6 if kind == "dscp" else 3) and not bits.strip("01"):
            return int(bits, 2)
        return (DSCP_NAMES if kind == "dscp" else _IEEE_NAMES).get(word)

    def _paused(self, profile: Node, kind: str) -> dict[int, int]:
        """Code points with their lines."""
        points = ((self._code_point(kind, word), one) for word, one in profile["input"][kind]["code-point"].items())
        return {point: one.find("pfc").line for point, one in points if point is not None and one.find("pfc")}

    def _classified(self, kind: str, name: str, imported: bool = False) -> dict[int, str]:
        if name in ("", "default"):
            return _USUAL_DSCPS if kind == "dscp" else _USUAL_PRIORITIES
        classifier = self._cos["classifiers"][kind][name]
        base = classifier["import"].value
        found = dict(self._classified(kind, base, imported=True)) if base and not imported else {}
        return found | {point: target for _, point, target in self._entries(kind, classifier)}

    def _entries(self, kind: str, classifier: Node) -> list[tuple[int, int, str]]:
        """Each code point's line, value and class, in the order of the file."""
        entries = [
            (word.line, point, target)
            for target, one in classifier["forwarding-class"].items()
            for level in one["loss-priority"].values()
            for text, word in level["code-points"].items()
            if (point := self._code_point(kind, text)) is not None
        ]
        self._budget.spend(len(entries))
        return sorted(entries)

    def _ecn(self, scheduler: Node) -> Ecn | None:
        """A scheduler marks by its drop profile, and without one only a full queue would."""
        losses = scheduler.at("drop-profile-map loss-priority")
        if not (named := (losses["low"] or losses["any"]).find("drop-profile")):
            return None
        profile = self._cos["drop-profiles"][named.value]
        levels = profile.at("interpolate fill-level") or profile["fill-level"]
        odds = profile.at("interpolate drop-probability").own or [
            one["drop-probability"].value for one in levels.values()
        ]
        fills, odds = ([word for word in words if number(word) is not None] for words in (levels.own, odds))
        if not (fills and odds):
            return Ecn(unit="percent", line=named.line)
        points = list(zip(map(int, fills), map(int, odds), strict=False))
        return Ecn(
            kmin=max((fill for fill, percent in points if not percent), default=points[0][0]),
            kmax=int(fills[-1]),
            unit="percent",
            pmax=int(odds[-1]) / 100,
            line=levels.value_line,
        )


def _classes(section: Node) -> dict[str, _Class]:
    """One of the config's own takes the place of the usual class of its queue."""
    own = {
        one.value: _Class(queue, line=one.line)
        for word, one in section["queue"].items()
        if (queue := number(word)) is not None
    }
    for name, one in section["class"].items():
        if (queue := number(one.find("queue-num").value)) is not None:
            no_loss = any("no-loss" in node for node in one.walk())
            own[name] = _Class(queue, no_loss, number(one.find("pfc-priority").value), one.line)
    taken = {one.queue for one in own.values()}
    return {name: one for name, one in _USUAL_CLASSES.items() if one.queue not in taken} | own


def _watchdog_s(watchdog: Node) -> float | None:
    """The usual timers differ between platforms."""
    interval_ms, polls = number(watchdog.find("poll-interval").value), number(watchdog.find("detection").value)
    return 0 if not watchdog else interval_ms * polls / 1000 if interval_ms and polls else None
