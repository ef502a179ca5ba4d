"""Turns the outline in `vocabulary` into rules that say which word may follow which."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from railwright.devices.lines import Status
from railwright.devices.systems.junos import vocabulary
from railwright.devices.systems.junos.words import KINDS


@dataclass(slots=True, eq=False)
class Rule:
    """What is known of a word at its place in a statement."""

    status: Status
    doubt: str = ""
    """What a statement from here on is called if it is not understood. Empty if it cannot move packets."""
    keywords: dict[str, "Rule"] = field(default_factory=dict)
    values: dict[str, tuple[Callable[[str], object], "Rule"]] = field(default_factory=dict)
    """By kind, the check of a value and its rule."""
    rest: "Rule | None" = None
    """For any other word."""
    is_in_group: bool = False
    """There a wildcard such as `<et-*>` may stand for a value."""
    is_complete: bool = False
    choice: object = None
    """Of the words with the same choice, only the one that was set last holds."""
    length: int = 0
    """The words of the option that ends here. Another option of the same block may follow it on the line."""

    def after(self, word: str) -> "Rule":
        if rule := self.keywords.get(word):
            return rule
        if word in ANYWHERE and self is not UNKNOWN:
            return ANYWHERE[word]
        for check, rule in self.values.values():
            if check(word) or (self.is_in_group and word.startswith("<")):
                return rule
        return self.rest or UNKNOWN


UNKNOWN = Rule("not understood")
_GROUPS = Rule("modelled", rest=Rule("modelled", is_complete=True))
_MACRO = Rule("harmless", is_complete=True)
_MACRO.rest = _MACRO
ANYWHERE = {"apply-groups": _GROUPS, "apply-groups-except": _GROUPS, "apply-macro": _MACRO, "apply-flags": _MACRO}


class _Entry(NamedTuple):
    pattern: str
    inner: list["_Entry"]


@cache
def root_rule(with_groups: bool) -> Rule:
    """Groups double the rules, so they are built only for a file that has any."""
    root, outline = Rule("modelled", is_complete=True), _outline(vocabulary.ROOT)
    _add(root, outline)
    if with_groups:
        group = Rule("modelled", is_in_group=True, is_complete=True)
        _add(group, outline)
        root.keywords["groups"] = Rule("modelled", rest=group)
    return root


def _outline(text: str) -> list[_Entry]:
    levels: list[list[_Entry]] = [[]]
    for line in filter(None, text.splitlines()):
        pattern = line.lstrip()
        del levels[(len(line) - len(pattern)) // 4 + 1 :]
        if pattern.startswith("@"):
            levels[-1] += _outline(vocabulary.BLOCKS[pattern[1:]])
            continue
        if levels[-1] and levels[-1][-1].pattern.endswith("|"):
            pattern = levels[-1].pop().pattern + pattern
        entry = _Entry(pattern, [])
        levels[-1].append(entry)
        levels.append(entry.inner)
    return levels[0]


def _add(block: Rule, entries: list[_Entry]) -> None:
    for entry in entries:
        pattern, has_doubt, doubt = entry.pattern.partition(" !")
        status = vocabulary.MARKS.get(pattern[0], block.status)
        tokens = pattern.lstrip("".join(vocabulary.MARKS)).split()
        blank = Rule(status, doubt.strip() if has_doubt else block.doubt, is_in_group=block.is_in_group)
        for end in _ends(block, tokens, blank, is_option=not entry.inner):
            end.is_complete, end.status, end.doubt = True, status, blank.doubt
            _add(end, entry.inner)


def _ends(block: Rule, tokens: list[str], blank: Rule, is_option: bool) -> Iterator[Rule]:
    """Adds the rules of one pattern, and gives those with which it may end."""
    rules = [block]
    for count, token in enumerate(tokens, 1):
        if token == "...":
            rest = Rule(blank.status, blank.doubt, is_complete=True)
            for rule in (rest, *rules):
                rule.rest = rest
            break
        if token.endswith("?"):
            yield from rules
        words = token.strip("=+?").split("|")
        rules = [_step(rule, word, blank) for rule in rules for word in words]
        if is_option and count == len(tokens):
            is_value = words[0] in KINDS or (count > 1 and len(words) > 1)
            is_single = token.startswith("=") or (is_value and not token.endswith("+"))
            for rule in rules:
                rule.choice, rule.length = token if is_single else None, count
    yield from rules


def _step(rule: Rule, word: str, blank: Rule) -> Rule:
    new = Rule(blank.status, blank.doubt, is_in_group=blank.is_in_group)
    if word in KINDS:
        return rule.values.setdefault(word, (KINDS[word].fullmatch, new))[1]
    return rule.keywords.setdefault(word, new)
