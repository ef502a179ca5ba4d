"""Prefix lists, community lists and AS-path lists, as conditions of a Policy."""

import re
from collections.abc import Callable
from typing import TypeVar

from railwright.devices.policy import AsPathEntry, CommunityEntry, PrefixRange
from railwright.devices.systems import values
from railwright.devices.systems.ios.grammar import Grammar, Rule, each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.sequences import in_sequence
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.route_words import as_path_entry, communities

T = TypeVar("T")

_ENTRY = r"(?: seq (\d{1,10}))?(?: ((?:permit|deny) .+))?"
_RANGE = re.compile(r"(\S+)((?: (?:eq|ge|le) \d\d?){0,2})", re.ASCII)

HARMLESS = (
    r"ip prefix-list \S+ description ...|(?:ip|bgp) (?:extcommunity|large-community)-list ...|"
    "ip as-path regex-mode (?:asn|string)|ip prefix-list sequence-number"
)
RULES: dict[str, str | Rule] = {
    "prefix_list": each(
        r"ip prefix-list (\S+)",
        Grammar(
            r"(?:seq \d+ )?remark ...",
            doubt="a prefix list's entry",
            entry=each(r"((?:seq (\d{1,10}) ?)?((?:permit|deny) .+|(?<=\d)))"),
        ),
    ),
    "prefix_entry": each(rf"ip prefix-list ((\S+){_ENTRY})"),
    "community_entry": each(rf"(?:ip|bgp) community-list ((?:standard |expanded |regexp )?(\S+){_ENTRY})"),
    "as_path_entry": each(rf"(?:ip|bgp) as-path access-list ((\S+){_ENTRY})"),
}


class RouteLists:
    """Each method gives a list's entries, none if it is not defined, and None if any is beyond the model."""

    def __init__(self, parsed: Parsed, step: int) -> None:
        self._parsed, self._step = parsed, step
        self._statements: dict[tuple[str, str], list[Statement]] = {}
        for kind in ("prefix_entry", "community_entry", "as_path_entry"):
            for statement in parsed.root.all(kind).values():
                self._statements.setdefault((kind, statement.arguments[1]), []).append(statement)

    def prefixes(self, name: str) -> tuple[PrefixRange, ...] | None:
        block = self._parsed.root.named("prefix_list", name)
        statements = [*self._statements.get(("prefix_entry", name), ()), *block.all("entry").values()]
        if block.negated:
            statements = [one for one in statements if one.line > block.line]
        return None if any(block.unread) else self._entries(statements, _prefix_range)

    def communities(self, name: str) -> tuple[CommunityEntry, ...] | None:
        return self._entries(self._statements.get(("community_entry", name), []), _community_entry)

    def as_paths(self, name: str) -> tuple[AsPathEntry, ...] | None:
        return self._entries(self._statements.get(("as_path_entry", name), []), _as_path_entry)

    def _entries(
        self, statements: list[Statement], convert: Callable[[bool, str, Statement], T | None]
    ) -> tuple[T, ...] | None:
        self._parsed.budget.spend(len(statements))
        found, is_known = [], True
        for _, statement in in_sequence(statements, self._step):
            action, _, text = statement.arguments[-1].partition(" ")
            if (entry := convert(action == "permit", text, statement)) is None:
                self._parsed.unread.add(statement.line)
                is_known = False
            else:
                found.append(entry)
        return tuple(found) if is_known else None


def _prefix_range(permit: bool, text: str, statement: Statement) -> PrefixRange | None:
    match = _RANGE.fullmatch("0.0.0.0/0 le 32" if text == "any" else text)
    if not (match and (networks := values.ipv4_networks([match[1]]))):
        return None
    words, length = match[2].split(), networks[0].prefixlen
    bounds = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    shortest = bounds.get("eq", bounds.get("ge", length))
    longest = bounds.get("eq", bounds.get("le", 32 if "ge" in bounds else length))
    return PrefixRange(permit, networks[0], max(shortest, length), longest, statement.line)


def _community_entry(permit: bool, text: str, statement: Statement) -> CommunityEntry | None:
    if text.strip('"') in (".*", "internet"):
        return CommunityEntry(permit, frozenset())
    if statement.arguments[0].startswith(("expanded ", "regexp ")):
        whole = re.fullmatch(r'"?_(\d+:\d+)_"?', text)
        found = communities([whole[1]]) if whole else None
    else:
        found = communities(text.split())
    return None if found is None else CommunityEntry(permit, found)


def _as_path_entry(permit: bool, text: str, statement: Statement) -> AsPathEntry | None:
    return as_path_entry(permit, text.removesuffix(" any").strip('"'))
