"""Class maps, policy maps and thresholds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from railwright.devices.model import Ecn, RateLimit
from railwright.devices.systems import ranges, values
from railwright.devices.systems.ios import access_lists, rates
from railwright.devices.systems.ios.grammar import Grammar, Rule, each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

DSCPS = range(64)
_UNITS: dict[str, tuple[float, Literal["bytes", "segments", "seconds"]]] = {
    "bytes": (1, "bytes"),
    "kbytes": (2**10, "bytes"),
    "mbytes": (2**20, "bytes"),
    "segments": (1, "segments"),
    "milliseconds": (1e-3, "seconds"),
    "microseconds": (1e-6, "seconds"),
    "ms": (1e-3, "seconds"),
    "us": (1e-6, "seconds"),
}


def code_points(text: str) -> list[str]:
    """A list of numbers, ranges and names such as `af31`."""
    words = (str(values.DSCP_NAMES.get(word, word)) for word in text.replace(",", " ").split())
    points = ranges.expand(" ".join(words), len(DSCPS))
    if max(points, default=0) not in DSCPS:
        raise ValueError("not a code point")
    return list(map(str, points))


CLASS_MAP = Grammar(
    "description ...",
    dscp=Rule("match (?:ip )?dscp (.+?)(?: ecn .*)?", keys=code_points),
    precedence=Rule("match (?:ip )?precedence (.+)", keys=code_points),
    cos=Rule("match cos (.+)", keys=code_points),
    group=Rule("match qos-group (.+)", keys=code_points),
    access_list=each(r"match (?:ip access-group|access-group name) (\S+)"),
    other=each("match (.+)"),
)
ACTIONS = {"police": "police (.+)", "rewrite": r"set dscp (\w+)"}


@dataclass
class Classification:
    """What a policy does to arriving packets."""

    classes: dict[int, int] = field(default_factory=dict)
    """By DSCP."""
    lines: dict[int, int] = field(default_factory=dict)
    """By DSCP, the line that gives it its class."""
    obscure: set[int] = field(default_factory=set)
    """The classes for which it picks packets by more than DSCP and CoS."""
    by_dscp: bool = False
    by_cos: bool = False
    policers: list[tuple[RateLimit, list[int]]] = field(default_factory=list)
    """Each with the DSCPs that it acts on."""
    rewrites: dict[int, Statement] = field(default_factory=dict)
    """By DSCP, the `set dscp` that acts on it."""

    def check_rewrites(self, parsed: Parsed, dscp_priority: Mapping[int, int], lossless: frozenset[int]) -> None:
        """The model has a packet keep its DSCP, so a new one must lead to the same lossless priority."""
        for dscp, rewrite in self.rewrites.items():
            new = values.DSCP_NAMES.get(rewrite.value, values.number(rewrite.value))
            priority = dscp_priority.get(dscp)
            if priority in lossless and (new is None or dscp_priority.get(new) != priority):
                parsed.doubt(rewrite.line, "a new DSCP for lossless traffic")

    def limits(self, dscp_priority: Mapping[int, int]) -> Iterator[RateLimit]:
        for policer, dscps in self.policers:
            for priority in sorted({dscp_priority[dscp] for dscp in dscps if dscp in dscp_priority}):
                yield policer._replace(priority=priority)


def classification(parsed: Parsed, policy: Statement) -> Classification:
    found, root, taken = Classification(), parsed.root, set[int]()
    for name, action in _in_order(policy):
        class_map = root.named("class_map", name)
        dscps, whole = (list(DSCPS), True) if name == "class-default" else _matched(parsed, class_map)
        parsed.doubt_unread(action)
        if policer := rates.limit(parsed, action["police"]):
            if class_map and (not whole or class_map.each("cos")):
                parsed.doubt(policer.line, "a policer")
            found.policers.append((policer._replace(drops=True, inbound=True), sorted(set(dscps) - taken)))
        if rewrite := action["rewrite"]:
            # Where it lifts other traffic into a lossless class, the model does not follow that.
            if not whole or rewrite.value not in map(str, dscps):
                parsed.reject(rewrite)
            found.rewrites |= dict.fromkeys(set(dscps) - taken, rewrite)
        taken.update(dscps)
        if not action["target"]:
            continue
        target = int(action["target"].value)
        found.classes = dict.fromkeys(dscps, target) | found.classes
        found.lines = dict.fromkeys(dscps if class_map else (), action["target"].line) | found.lines
        found.obscure |= set() if whole else {target}
        found.by_dscp |= bool(class_map and dscps)
        found.by_cos |= bool(class_map.each("cos"))
    return found


def _in_order(policy: Statement) -> list[tuple[str, Statement]]:
    listed = policy.each("classes")
    places = {name: (float(place), 0) for place, name in enumerate(listed)} | {"class-default": (math.inf, 0)}
    for name, action in listed.items():
        if before := places.get("".join(action.arguments[1:])):
            places[name] = before[0], before[1] - 1
    return sorted(listed.items(), key=lambda item: places[item[0]])


def _matched(parsed: Parsed, class_map: Statement) -> tuple[list[int], bool]:
    """The DSCPs of a class, and whether these and CoS are all that it goes by."""
    dscps = [int(dscp) for dscp in class_map.each("dscp")]
    dscps += [8 * int(precedence) + low for precedence in class_map.each("precedence") for low in range(8)]
    whole = bool(class_map) and not class_map.all("other")
    parsed.unread.update(one.line for text, one in class_map.each("other").items() if not text.startswith("ipv6 "))
    for name in class_map.each("access_list"):
        for words in access_lists.entries(parsed.root.named("access_list", name), parsed.budget) or [[]]:
            plain = len(words) == 6 and words[:5] in (["permit", kind, "any", "any", "dscp"] for kind in ("ip", "udp"))
            if plain and (dscp := values.DSCP_NAMES.get(words[5], values.number(words[5]))) is not None:
                dscps.append(dscp)
            else:
                whole = False
    return [dscp for dscp in dscps if dscp in DSCPS], whole


def thresholds(words: Sequence[str], percent: str, line: int) -> Ecn:
    """`words` begin with the lower threshold, its unit, the upper one and its unit."""
    low, low_unit, high, high_unit = words[:4]
    pmax = int(percent) / 100 if percent else None
    if low_unit not in _UNITS or high_unit not in _UNITS or _UNITS[low_unit][1] != _UNITS[high_unit][1]:
        return Ecn(pmax=pmax, line=line)
    (low_scale, unit), (high_scale, _) = _UNITS[low_unit], _UNITS[high_unit]
    return Ecn(kmin=int(low) * low_scale, kmax=int(high) * high_scale, unit=unit, pmax=pmax, line=line)
