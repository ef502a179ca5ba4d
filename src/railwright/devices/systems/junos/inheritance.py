"""Groups and interface ranges, copied to where they apply."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase

from railwright.devices.systems import ranges
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import ABSENT, Node
from railwright.devices.systems.limits import Budget

_LIST = re.compile(r"(.*[/:])\[([\d, -]+)\](:\d+)?")
_NUMBERED = re.compile(r"(.*[/:])(\d{1,4})")
_OF_THE_RANGE = ("member", "member-range")


def inherit(root: Node, survey: Survey, budget: Budget) -> Node:
    """Gives the groups. A port's own settings go before those of its range, and these before those of a group."""
    heir = _Heir(survey, budget)
    heir.expand_ranges(root["interfaces"])
    if groups := root.pop("groups", ABSENT):
        heir.apply_groups(root, {name: [group] for name, group in groups.items()}, [])
        heir.expand_ranges(root["interfaces"])
        heir.sift(groups)
    return groups


def matches(pattern: str, name: str) -> bool:
    return len(pattern) <= 256 and fnmatchcase(name, pattern)


class _Heir:
    def __init__(self, survey: Survey, budget: Budget) -> None:
        self._survey, self._budget = survey, budget

    def sift(self, templates: Node) -> None:
        """What is not understood in them is in doubt only where it was copied to."""
        own = Survey()
        own.sift(templates)
        self._survey.absorb(own)

    def apply_groups(self, node: Node, groups: dict[str, list[Node]], applied: list[str]) -> None:
        """`groups` holds each group's nodes at this place. Deeper ones, then those listed first, count most."""
        excepted = node.pop("apply-groups-except", ())
        applied = [name for name in dict.fromkeys([*node.pop("apply-groups", ()), *applied]) if name not in excepted]
        self._budget.spend(len(applied) // 16)
        for source in (source for name in applied for source in groups.get(name, ())):
            for word, child in source.items():
                if word.startswith("apply-groups"):
                    self._survey.doubt(child.line, "a group that applies other groups")
                elif not word.startswith("<"):
                    _copy(node, word, child)
        below: dict[str, dict[str, list[Node]]] = {}
        for name, sources in groups.items():
            for word, child in (item for source in sources for item in source.items()):
                wild = word.startswith("<")
                self._budget.spend(len(node) if wild else 1)
                for own in [own for own in node if matches(word[1:-1], own)] if wild else [word]:
                    below.setdefault(own, {}).setdefault(name, []).append(child)
        for word, child in node.items():
            if word in below:
                self.apply_groups(child, below[word], applied)

    def expand_ranges(self, interfaces: Node) -> None:
        templates = interfaces.pop("interface-range", ABSENT)
        for settings in templates.values():
            members = [name for member in settings["member"] for name in self._members(member, interfaces)]
            for first, rest in settings["member-range"].items():
                members += _between(first, rest["to"].value)
                self._budget.spend(len(members))
            for name in members:
                port = interfaces[name] or interfaces.grow(name, settings.line, interfaces.rule.after(name))
                self._underlay(port, settings)
        if templates:
            self.sift(templates)

    def _members(self, member: str, interfaces: Node) -> list[str]:
        with suppress(ValueError):
            if match := _LIST.fullmatch(member):
                self._budget.spend(len(numbers := ranges.expand(match[2])))
                return [f"{match[1]}{number}{match[3] or ''}" for number in numbers]
        if not {"*", "["} & set(member):
            return [member]
        self._budget.spend(len(interfaces))
        return [name for name in interfaces if matches(member, name)]

    def _underlay(self, node: Node, source: Node) -> None:
        self._budget.spend(len(source))
        for word, child in source.items():
            if word not in _OF_THE_RANGE and (own := _copy(node, word, child)):
                self._underlay(own, child)


def _copy(node: Node, word: str, source: Node) -> Node:
    """Lists are joined, and a single value that is there already stays."""
    rule = node.rule.after(word)
    return node[word] if word in node or node.rivals(rule) else node.grow(word, source.line, rule)


def _between(first: str, last: str) -> list[str]:
    low, high = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not (low and high and low[1] == high[1]):
        return [name for name in (first, last) if name]
    return [f"{low[1]}{number}" for number in range(int(low[2]), int(high[2]) + 1)]
