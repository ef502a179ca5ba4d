"""What holds on a Junos port, from the profiles that `class-of-service` binds to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from railwright.devices.model import PRIORITIES, Ecn, Qos, RateLimit
from railwright.devices.systems.junos.inheritance import matches
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import ABSENT, Node
from railwright.devices.systems.junos.words import rate_bps
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.values import DSCP_NAMES, number, set_lines

_CONTROL = "output-traffic-control-profile"
_BINDINGS = "congestion-notification-profile", "dscp", "ieee-802.1", "forwarding-class", "scheduler-map", _CONTROL
_IEEE_NAMES = {"be": 0, "be1": 1, "ef": 2, "ef1": 3, "af11": 4, "af12": 5, "nc1": 6, "cs6": 6, "nc2": 7, "cs7": 7}
_DEFAULT_DSCPS = {48: "network-control", 56: "network-control"}
_DEFAULT_PRIORITIES = {3: "fcoe", 4: "no-loss", 6: "network-control", 7: "network-control"}


@dataclass(frozen=True)
class _Class:
    queue: int
    no_loss: bool = False
    pfc_priority: int | None = None
    line: int = 0


_DEFAULT_CLASSES = {
    "best-effort": _Class(0),
    "fcoe": _Class(3, no_loss=True),
    "no-loss": _Class(4, no_loss=True),
    "network-control": _Class(7),
}


class _Bound(NamedTuple):
    profile: str
    dscp: str
    ieee: str
    fixed: str
    """The class of all packets, whatever their marks."""
    scheduler_maps: tuple[str, ...]
    routed: bool
    shapers: tuple[RateLimit, ...]
    rewrite: str


class ClassOfService(NamedTuple):
    """The section with what has been worked out from it, which switches with the same section share."""

    section: Node
    by_binding: dict[_Bound, Qos]
    by_port: dict[tuple[tuple[str, ...], bool], Qos]


class QosReader:
    def __init__(self, cos: ClassOfService, survey: Survey, budget: Budget) -> None:
        self._cos, self._shared, self._by_port = cos
        self._budget = budget
        self._classes = _classes(self._cos["forwarding-classes"])
        self._patterns = sorted((name for name in self._cos["interfaces"] if "*" in name), key=len, reverse=True)
        self._cables_m: dict[str, int | None] = {}
        self._check_pausing(survey)

    @property
    def bound_ports(self) -> Node:
        return self._cos["interfaces"]

    def _check_pausing(self, survey: Survey) -> None:
        """The model takes a pause frame to stop the lossless queues, and no others."""
        lossless = {one.queue for one in self._classes.values() if one.no_loss}
        for profile in self._cos["congestion-notification-profile"].values():
            for point in profile.at("output ieee-802.1 code-point").values():
                for queue, node in point["flow-control-queue"].items():
                    if int(queue) not in lossless:
                        survey.give_up(node.line)

    def of(self, names: tuple[str, ...], routed: bool) -> Qos:
        """`names` are the port's and its bundle's. Like ports share one."""
        if (names, routed) not in self._by_port:
            self._by_port[names, routed] = self._of(names, routed)
        return self._by_port[names, routed]

    def _of(self, names: tuple[str, ...], routed: bool) -> Qos:
        interfaces = self._cos["interfaces"]
        places = [interfaces[name] for name in names if name in interfaces]
        if self._patterns:
            places += [
                interfaces[pattern] for pattern in self._patterns if any(matches(pattern, name) for name in names)
            ]
        bindings: dict[str, Node] = {}
        # Each binding comes from the most exact place that has it.
        for place in reversed(places):
            units = place["unit"]
            for holder in (place, *reversed(units.values())):
                bindings.update(holder)
                bindings.update(holder.get("classifiers", ()))
            self._budget.spend(1 + len(units) + len(bindings) + len(self._patterns))
        bound = self._bound(bindings, routed)
        if bound not in self._shared:
            self._shared[bound] = self._resolve(bound).changed(line=self._first_binding(bound))
        return self._shared[bound]

    def _first_binding(self, bound: _Bound) -> int:
        """The line of the first port that has one of these profiles."""
        wanted = {bound.profile, bound.dscp, bound.ieee, *bound.scheduler_maps}
        for place in self._cos["interfaces"].values():
            self._budget.spend(1)
            if any(not wanted.isdisjoint(node) for node in place.walk()):
                return place.line
        return 0

    def _bound(self, bindings: dict[str, Node], routed: bool) -> _Bound:
        profile, dscp, ieee, fixed, *maps, control = [bindings.get(kind, ABSENT).value for kind in _BINDINGS]
        shapers = _limits(bindings["shaping-rate"]) if "shaping-rate" in bindings else ()
        if control or "forwarding-class-set" in bindings:
            sets, profiles = bindings.get("forwarding-class-set", ABSENT), self._cos["traffic-control-profiles"]
            self._budget.spend(len(sets))
            maps.append(profiles[control]["scheduler-map"].value)
            shapers += _limits(profiles[control]["shaping-rate"])
            for name, one in sets.items():
                of_set = profiles[one[_CONTROL].value]
                maps.append(of_set["scheduler-map"].value)
                members = self._cos["forwarding-class-sets"][name]["class"]
                self._budget.spend(len(members))
                for member in (self._classes[each] for each in members if each in self._classes):
                    priority = member.queue if member.pfc_priority is None else member.pfc_priority
                    shapers += _limits(of_set["shaping-rate"], priority)
        rewrite = bindings.get("rewrite-rules", ABSENT)["dscp"].value
        return _Bound(profile, dscp, ieee, fixed, tuple(filter(None, maps)), routed, shapers, rewrite)

    def cable_m(self, qos: Qos) -> int | None:
        if (name := qos.names["profile"]) not in self._cables_m:
            length = self._cos["congestion-notification-profile"][name].at("input cable-length")
            self._cables_m[name] = number(length.value)
        return self._cables_m[name]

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
        if bound.fixed:
            dscps = dict.fromkeys(range(64), bound.fixed)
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
        starved = _starved(cos["shared-buffer"])
        frames = (one["mru"] for kind in profile["input"].values() for one in kind["code-point"].values())
        smallest = min(filter(None, frames), key=lambda mru: int(mru.value), default=ABSENT)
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
            limits=(*bound.shapers, *(limit for key, one in schedulers.items() for limit in _queue_limits(one, key))),
            lacks_buffers=bool(lossless and starved),
            lines=set_lines(
                lacks_buffers=starved.line,
                mru=smallest.value_line,
                rewrite=self._changed_label(bound.rewrite, paused, dscps),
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
                "mru": smallest.value,
                "starved": "yes" if starved else "",
                "paused_by": "ieee-802.1" if paused_tags else "dscp",
            }
            | {f"class {priority}": name for name, priority in priorities.items()}
            | {f"queue {name}": str(one.queue) for name, one in classes.items()}
            | {f"scheduler {name}": scheduler for name, scheduler in used.items()}
            | {f"dscp {dscp}": name for dscp, name in dscps.items() if classifier and name},
        )

    def _changed_label(self, name: str, lossless: Iterable[str], dscps: dict[int, str]) -> int:
        """The line of a rewrite rule that gives a lossless class a DSCP which does not lead back to it, or 0."""
        rule = self._cos.at("rewrite-rules dscp")[name]
        for each in lossless:
            point = rule["forwarding-class"][each].at("loss-priority low code-point")
            dscp = self._code_point("dscp", point.value)
            if point and (dscp is None or dscps.get(dscp) != each):
                return point.value_line
        return 0

    def _code_point(self, kind: str, word: str) -> int | None:
        bits = self._cos["code-point-aliases"][kind][word].value or word
        if len(bits) == (6 if kind == "dscp" else 3) and not bits.strip("01"):
            return int(bits, 2)
        return (DSCP_NAMES if kind == "dscp" else _IEEE_NAMES).get(word)

    def _paused(self, profile: Node, kind: str) -> dict[int, int]:
        """Code points with their lines."""
        points = ((self._code_point(kind, word), one) for word, one in profile["input"][kind]["code-point"].items())
        return {point: one["pfc"].line for point, one in points if point is not None and one["pfc"]}

    def _classified(self, kind: str, name: str, imported: bool = False) -> dict[int, str]:
        if name in ("", "default"):
            return _DEFAULT_DSCPS if kind == "dscp" else _DEFAULT_PRIORITIES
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
        if not (named := (losses["low"] or losses["any"]).at("protocol any drop-profile")):
            return None
        profile = self._cos["drop-profiles"][named.value]
        levels = profile.at("interpolate fill-level") or profile["fill-level"]
        fills = list(map(float, levels))
        odds = list(map(int, profile.at("interpolate drop-probability"))) or [
            int(word) for one in levels.values() for word in one["drop-probability"]
        ]
        if not (fills and odds):
            return Ecn(unit="percent", line=named.line)
        return Ecn(
            kmin=max((fill for fill, percent in zip(fills, odds, strict=False) if not percent), default=fills[0]),
            kmax=fills[-1],
            unit="percent",
            pmax=odds[-1] / 100,
            line=max(one.line for one in levels.values()),
        )


def _limits(rate: Node, priority: int | None = None, drops: bool = False) -> tuple[RateLimit, ...]:
    """Of a statement that has a rate or a percentage, the later one."""
    stated = [RateLimit(bps=rate_bps(word), line=one.line) for word, one in rate.items() if word[0].isdigit()]
    stated += [RateLimit(share=float(word) / 100, line=one.line) for word, one in rate["percent"].items()]
    return (max(stated, key=lambda each: each.line)._replace(priority=priority, drops=drops),) if stated else ()


def _queue_limits(scheduler: Node, priority: int) -> Iterator[RateLimit]:
    yield from _limits(scheduler["shaping-rate"], priority)
    rate = scheduler["transmit-rate"]
    if cap := rate["exact"] or rate["rate-limit"]:
        yield from (each._replace(line=cap.line) for each in _limits(rate, priority, drops="rate-limit" in rate))


def _starved(shared_buffer: Node) -> Node:
    """The statement that gives a partition for lossless traffic nothing."""
    partitions = (side["buffer-partition"] for side in shared_buffer.values())
    shares = (each[name]["percent"]["0"] for each in partitions for name in ("lossless", "lossless-headroom"))
    return next(filter(None, shares), ABSENT)


def _classes(section: Node) -> dict[str, _Class]:
    """One of the config's own takes the place of the default class of its queue."""
    own = {
        one.value: _Class(queue, line=one.line)
        for word, one in section["queue"].items()
        if (queue := number(word)) is not None
    }
    for name, one in section["class"].items():
        if (queue := number(one["queue-num"].value)) is not None:
            own[name] = _Class(queue, "no-loss" in one, number(one["pfc-priority"].value), one.line)
    taken = {one.queue for one in own.values()}
    return {name: one for name, one in _DEFAULT_CLASSES.items() if one.queue not in taken} | own


def _watchdog_s(watchdog: Node) -> float | None:
    """The default timers differ between platforms."""
    interval_ms, polls = number(watchdog["poll-interval"].value), number(watchdog["detection"].value)
    return 0 if not watchdog else interval_ms * polls / 1000 if interval_ms and polls else None
