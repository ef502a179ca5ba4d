"""Route maps, and the lists that a session may name beside one, as Policies. FRR spells them in the same way."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from ipaddress import IPv4Network
from itertools import accumulate
from typing import NamedTuple, TypeVar

from railwright.devices.filters import ANYWHERE
from railwright.devices.policy import (
    AsPathEntry,
    Changes,
    CommunityEntry,
    Condition,
    MatchAsPath,
    MatchCommunity,
    MatchPrefix,
    MatchSource,
    MatchUnknown,
    Policy,
    PrefixRange,
    Source,
    Term,
)
from railwright.devices.systems import route_words, values
from railwright.devices.systems.ios import route_lists
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import ABSENT, Statement

Entry = TypeVar("Entry", PrefixRange, CommunityEntry, AsPathEntry)

_SOURCES: dict[str, Source] = {"connected": "connected", "direct": "connected", "static": "static", "bgp": "bgp"}
_SOURCES["bgp-aggregate"] = "aggregate"
_NEVER = MatchPrefix(())
_MOST_CALLS = 10

_HARMLESS_SETS = "(?:origin|tag|src|metric-type|ipv6|extcommunity|large-community|path-selection)"
_CLAUSE = Grammar(
    f"description ...|set {_HARMLESS_SETS} ...",
    doubt="a route map's line",
    prefixes="match ip address prefix-list (.+)",
    ipv6="match ipv6 address (.+)",
    communities=r"match community (?!.*(?:exact-match|or-results|instances| any$))(.+)",
    as_paths="match as-path (?!length )(.+)",
    source=f"match source-protocol ({'|'.join(_SOURCES)})",
    interface="match interface (.+)",
    tag=r"match tag ([\d ]+)",
    condition=each("match (.+)"),
    weight="set weight #",
    preference="set local-preference #",
    metric="set metric #",
    prepend=r"set as-path prepend ([\d. ]+?)(?: repeat (\d\d?))?",
    community_list=r"set (?:comm-list|community community-list) (\S+) delete",
    community="set community (?!community-list )(.+?)(?: (additive|delete))?",
    action=each(f"set (?!{_HARMLESS_SETS} )(.+)"),
    call=r"(?:call|sub-route-map) (.+)",
    onward="(?:continue|on-match next|on-match goto)(?: #)?",
)
HARMLESS: tuple[str | Block, ...] = (
    route_lists.HARMLESS,
    r"route-map \S+ pbr-statistics",
    Block("ipv6 prefix-list ...", Grammar("(?:seq|permit|deny|remark) ...")),
)
RULES: dict[str, str | Rule] = {
    "route_map": each(r"route-map ((\S+)(?: (permit|deny))?(?: (\d{1,10}))?)", _CLAUSE),
    **route_lists.RULES,
}


class Dialect(NamedTuple):
    """What a system does with a name that is not defined. None where that is not known."""

    missing_map_permits: bool | None
    missing_filter_permits: bool | None
    """For a prefix list or an AS-path list that a session names itself."""
    missing_prefix_list_matches: bool | None
    missing_list_matches: bool | None
    """For community and AS-path lists."""
    ipv6_matches: bool | None = None
    """Whether an IPv4 route passes `match ipv6 address`."""
    continue_permits: bool = True
    """Whether a route that a `continue` clause matched is permitted when no later clause matches."""
    step: int = 10
    """Between the numbers that it gives a list's entries."""
    follows_calls: bool = False
    """Whether a clause runs the map that it calls after its own changes, as in FRR, and skips one that is missing."""


class Use(NamedTuple):
    """A name, and the line that uses it."""

    name: str = ""
    line: int = 0


_UNUSED = Use()


class OwnRoutes(NamedTuple):
    """What `match interface` and `match tag` pick among the routes that a switch redistributes."""

    by_interface: Mapping[str, Sequence[IPv4Network]]
    """By its name in lower case."""
    by_tag: Mapping[str, Sequence[IPv4Network]]


class Policies:
    def __init__(self, parsed: Parsed, dialect: Dialect) -> None:
        self._parsed, self._dialect = parsed, dialect
        self._lists = route_lists.RouteLists(parsed, dialect.step)
        self._sessions: dict[tuple[str, str, str], Policy | None] = {}
        self._clauses: dict[str, dict[int, Statement]] = {}
        for statement in parsed.root.all("route_map").values():
            _, name, action, number = statement.arguments
            clauses = self._clauses.setdefault(name, {})
            if statement.on:
                clauses[int(number or 10)] = statement.over(clauses.get(int(number or 10), ABSENT))
            elif action or number:
                clauses.pop(int(number or 10), None)
            else:
                clauses.clear()

    def defines(self, route_map: str) -> bool:
        return bool(self._clauses.get(route_map))

    def permits_all(self, route_map: str) -> bool:
        """Whatever the address family, and whatever it then sets."""
        if not (clauses := self._clauses.get(route_map)):
            return bool(self._dialect.missing_map_permits)
        first = clauses[min(clauses)]
        return first.arguments[2] != "deny" and not first["onward"] and not list(self._conditions(first, None))

    def as_numbers(self, route_map: str) -> list[str] | None:
        """What a map of NX-OS's that picks peers by `match as-number` permits. None if it does anything else."""
        found = []
        for clause in self._clauses.get(route_map, {}).values():
            if clause.arguments[2] == "deny" or clause.settings or not clause.lists:
                return None
            matches = [one.value for table in clause.lists.values() for one in table.values()]
            if not all(match.startswith("as-number ") for match in matches):
                return None
            found += [word for match in matches for word in match.replace(",", " ").split()[1:]]
        return found

    def of_session(
        self, route_map: Use = _UNUSED, prefix_list: Use = _UNUSED, as_path_list: Use = _UNUSED
    ) -> Policy | None:
        """One direction of a session. A route must pass all three. None if it names none."""
        uses = (route_map, prefix_list, as_path_list)
        key = (route_map.name, prefix_list.name, as_path_list.name)
        if not any(key):
            return None
        if key not in self._sessions:
            terms = [*self._refused_prefixes(prefix_list), *self._refused_paths(as_path_list)]
            terms += self._terms(route_map, None) if route_map.name else [Term("permit")]
            first = next(use for use in uses if use.name)
            self._sessions[key] = Policy(first.name, tuple(terms), self._line(route_map) or first.line)
        return self._sessions[key]

    def of_origin(self, route_map: Use, own: OwnRoutes | None = None) -> Policy | None:
        """For redistribution, a network or an aggregate."""
        if not route_map.name:
            return None
        return Policy(route_map.name, tuple(self._terms(route_map, own)), self._line(route_map))

    def _line(self, route_map: Use) -> int:
        return min((clause.line for clause in self._clauses.get(route_map.name, {}).values()), default=route_map.line)

    def _refused_prefixes(self, use: Use) -> list[Term]:
        if not use.name:
            return []
        if not (entries := self._lists.prefixes(use.name)):
            return self._refused_without_entries(use, entries is None)
        flipped = (entry._replace(permit=not entry.permit) for entry in entries)
        return [Term("deny", (MatchPrefix((*flipped, PrefixRange(True, ANYWHERE, 0, 32, use.line))),), line=use.line)]

    def _refused_paths(self, use: Use) -> list[Term]:
        if not use.name:
            return []
        if not (entries := self._lists.as_paths(use.name)):
            return self._refused_without_entries(use, entries is None)
        if entries[0] == AsPathEntry(True, (), False, False):
            return []
        flipped = (entry._replace(permit=not entry.permit) for entry in entries)
        return [Term("deny", (MatchAsPath((*flipped, AsPathEntry(True, (), False, False))),), line=use.line)]

    def _refused_without_entries(self, use: Use, is_unknown: bool) -> list[Term]:
        permits = None if is_unknown else self._dialect.missing_filter_permits
        if permits is None:
            return [Term("deny", (MatchUnknown(use.line),), line=use.line)]
        return [] if permits else [Term("deny", line=use.line)]

    def _terms(self, use: Use, own: OwnRoutes | None, callers: tuple[str, ...] = ()) -> list[Term]:
        if not (clauses := self._clauses.get(use.name)):
            permits = self._dialect.missing_map_permits
            return [Term("permit", tuple(_decided(permits, use.line)), line=use.line)]
        self._parsed.budget.spend(len(clauses))
        numbers, terms = sorted(clauses), list[Term]()
        blocks = [self._clause(clauses[number], own, (*callers, use.name)) for number in numbers]
        starts = list(accumulate(map(len, blocks), initial=0))
        for place, (number, block) in enumerate(zip(numbers, blocks, strict=True)):
            onward = clauses[number]["onward"]
            following = max(place + 1, bisect_left(numbers, int(onward.value or 0)))
            for term in block:
                if term.action == "permit" and onward and following < len(numbers):
                    terms.append(term._replace(action="continue", skip=starts[following] - len(terms) - 1))
                else:
                    terms.append(term)
        if self._dialect.continue_permits:
            terms += [Term("permit", term.conditions, line=term.line) for term in terms if term.action == "continue"]
        return terms

    def _clause(self, clause: Statement, own: OwnRoutes | None, callers: tuple[str, ...]) -> list[Term]:
        """One term, unless it calls another map. A route that this denies is denied."""
        conditions, call, line = tuple(self._conditions(clause, own)), clause["call"], clause.line
        if call and (not self._dialect.follows_calls or call.value in callers or len(callers) > _MOST_CALLS):
            self._parsed.unread.add(call.line)
            conditions, call = (*conditions, MatchUnknown(call.line)), ABSENT
        if clause.arguments[2] == "deny":
            if onward := clause["onward"]:  # FRR refuses this, and may drop the rest of the clause with it.
                self._parsed.unread.add(onward.line)
                conditions = (MatchUnknown(onward.line),)
            return [Term("deny", conditions, line=line)]
        if not self.defines(call.value):
            return [Term("permit", conditions, self._changes(clause), line=line)]
        called = [*self._terms(Use(call.value, call.line), own, callers), Term("deny", line=call.line)]
        enter = Term("continue", conditions, self._changes(clause), skip=1, line=line)
        return [enter, Term("continue", skip=len(called), line=line), *called]

    def _conditions(self, clause: Statement, own: OwnRoutes | None) -> Iterable[Condition]:
        lists, dialect = self._lists, self._dialect
        yield from _listed(clause["prefixes"], lists.prefixes, MatchPrefix, dialect.missing_prefix_list_matches)
        yield from _listed(clause["communities"], lists.communities, MatchCommunity, dialect.missing_list_matches)
        yield from _listed(clause["as_paths"], lists.as_paths, MatchAsPath, dialect.missing_list_matches)
        if match := clause["ipv6"]:
            yield from _decided(dialect.ipv6_matches, match.line)
        if match := clause["source"]:
            yield MatchSource(frozenset({_SOURCES[match.value]}))
        unknown = [*clause.each("condition").values(), *clause.unread]
        if own is None:
            unknown += [clause["interface"], clause["tag"]]
        else:
            for match, table in ((clause["interface"], own.by_interface), (clause["tag"], own.by_tag)):
                if match:
                    networks = (one for key in match.value.lower().split() for one in table.get(key, ()))
                    yield _exactly(networks, match.line)
        for match in filter(None, unknown):
            self._parsed.unread.add(match.line)
            yield MatchUnknown(match.line)

    def _changes(self, clause: Statement) -> Changes:
        weight, preference, metric = (values.number(clause[key].value) for key in ("weight", "preference", "metric"))
        changes, unknown = Changes(weight, preference, metric), list(clause.each("action").values())
        if prepend := clause["prepend"]:
            asns = tuple(values.asn(word) or 0 for word in prepend.value.split())
            changes = changes._replace(prepend=asns * int(prepend.arguments[1] or 1))
            if 0 in asns:
                unknown.append(prepend)
        if community := clause["community"]:
            given = route_words.communities(word for word in community.value.split() if word != "none")
            if given is None:
                unknown.append(community)
            elif community.arguments[1] == "delete":
                changes = changes._replace(remove_communities=given)
            else:
                changes = changes._replace(add_communities=given, clear_communities=not community.arguments[1])
        if deleted := clause["community_list"]:
            entries = self._lists.communities(deleted.value)
            if entries and all(entry.permit and entry.communities for entry in entries):
                changes = changes._replace(remove_communities=frozenset().union(*(one.communities for one in entries)))
            else:
                unknown.append(deleted)
        self._parsed.unread.update(one.line for one in unknown)
        return changes._replace(unknown_line=min((one.line for one in unknown), default=0))


def _decided(matches: bool | None, line: int) -> list[Condition]:
    if matches is None:
        return [MatchUnknown(line)]
    return [] if matches else [_NEVER]


def _listed(
    match: Statement,
    entries_of: Callable[[str], tuple[Entry, ...] | None],
    condition: Callable[[tuple[Entry, ...]], Condition],
    missing_matches: bool | None,
) -> list[Condition]:
    """A route matches if any of the lists that the line names permits it."""
    if not match:
        return []
    lists = [entries_of(name) for name in match.value.split()]
    if lists == [()]:
        return _decided(missing_matches, match.line)
    entries = tuple(entry for listed in lists for entry in listed or ())
    if not all(lists) or (len(lists) > 1 and not all(entry.permit for entry in entries)):
        return [MatchUnknown(match.line)]
    return [condition(entries)]


def _exactly(networks: Iterable[IPv4Network], line: int) -> MatchPrefix:
    return MatchPrefix(tuple(PrefixRange(True, one, one.prefixlen, one.prefixlen, line) for one in networks))
