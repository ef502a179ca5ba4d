"""Runs routing policy on a route, and sorts prefixes into those that every policy treats alike."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints
from railwright.devices.policy import (
    NO_ADVERTISE,
    NO_EXPORT,
    AsPathEntry,
    Changes,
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

NO_POLICY = -1
ANY_PREFIX = -1
"""Stands for a prefix that is not known, which a list may or may not match."""
MOST_BRANCHES = 256

Prefix = tuple[int, int]
"""A network's address and length."""
_Range = tuple[bool, int, int, int, int]


class Tags(NamedTuple):
    """What policies match on, beside a route's prefix and its path."""

    source: Source
    communities: frozenset[str] = frozenset()

    @property
    def scope(self) -> int:
        """0 if the route may go anywhere, 1 if only within the AS, and 2 if to no neighbour."""
        return 2 if NO_ADVERTISE in self.communities else int(NO_EXPORT in self.communities)

    def as_learned(self) -> "Tags":
        return Tags("bgp", self.communities)


class Decision(NamedTuple):
    permit: bool
    tags: Tags
    term: int = -1
    """That which denied the route, or the last that changed it. -1 for none."""
    weight: int | None = None
    local_preference: int | None = None
    med: int | None = None
    prepend: tuple[int, ...] = ()
    doubted_term: int = -1
    """One that is beyond the model, and that matters to this route."""


class Policies:
    """The distinct policies of all switches, by number. Those that differ only in names and lines are one."""

    def __init__(self) -> None:
        self.reads_path: list[bool] = []
        self._terms: list[tuple[Term, ...]] = []
        self._numbers: dict[object, int] = {}
        self._seen: dict[int, tuple[Policy, int]] = {}
        self._lists: dict[tuple[_Range, ...], int] = {}
        self._list_of: dict[int, int] = {}
        """By the id of a condition in `_terms`."""
        self._shapes: dict[object, int] = {}
        self._parts: list[tuple[int, ...]] = []
        """By policy: its shape, which is all but the entries of its prefix lists, and then those lists."""

    def number(self, policy: Policy | None) -> int:
        if policy is None:
            return NO_POLICY
        if id(policy) not in self._seen:
            self._seen[id(policy)] = policy, self._register(policy.terms)
        return self._seen[id(policy)][1]

    def _register(self, terms: tuple[Term, ...]) -> int:
        conditions = [each for term in terms for each in term.conditions]
        lists = [each for each in conditions if isinstance(each, MatchPrefix)]
        for each in lists:
            ranges = tuple(map(_as_numbers, each.entries))
            self._list_of[id(each)] = self._lists.setdefault(ranges, len(self._lists))
        shape = tuple((term.action, term.changes, term.skip, *map(_outline, term.conditions)) for term in terms)
        parts = self._shapes.setdefault(shape, len(self._shapes)), *(self._list_of[id(each)] for each in lists)
        if parts not in self._numbers:
            self._numbers[parts] = len(self._terms)
            self._terms.append(terms)
            self._parts.append(parts)
            self.reads_path.append(any(isinstance(each, MatchAsPath) for each in conditions))
        return self._numbers[parts]

    def classify(self, prefixes: Sequence[Prefix]) -> list[bytes]:
        """Labels that are equal where every prefix list agrees. `decide` then takes places among these prefixes."""
        order = sorted(range(len(prefixes)), key=prefixes.__getitem__)
        rising, lengths = [prefixes[at][0] for at in order], np.array([prefixes[at][1] for at in order])
        places, exact = np.array(order, np.int64), {prefix: at for at, prefix in enumerate(prefixes)}
        # A bit for each prefix and list. A last list, which nothing matches, pads the rows of `_uses`.
        self._matches = np.zeros((len(prefixes), len(self._lists) // 8 + 1), np.uint8)
        for ranges, number in self._lists.items():
            column, bit = self._matches[:, number // 8], 1 << number % 8
            for permit, first, length, shortest, longest in reversed(ranges):
                covered: Ints | int
                if longest > length:
                    span = slice(bisect_left(rising, first), bisect_left(rising, first + (1 << (32 - length))))
                    fits = (lengths[span] >= max(shortest, length)) & (lengths[span] <= longest)
                    covered = places[span][fits]
                elif shortest <= length == longest and (first, length) in exact:
                    covered = exact[first, length]
                else:
                    continue
                column[covered] = column[covered] | bit if permit else column[covered] & (0xFF ^ bit)
        width = max(map(len, self._parts), default=1)
        rows = [(*parts, *[len(self._lists)] * (width - len(parts))) for parts in self._parts]
        self._uses = np.array(rows, np.int64).reshape(-1, width)
        return [row.tobytes() for row in self._matches]

    def alike(self, prefix: int) -> Ints:
        """By policy, the first that treats this prefix in the same way. Each switch may have lists of its own."""
        if prefix == ANY_PREFIX or not self._parts:
            return np.arange(len(self._parts), dtype=np.int32)
        kinds = self._uses[:, 0]
        matching = np.unpackbits(self._matches[prefix], bitorder="little")
        for at, matches in enumerate(matching[self._uses[:, 1:]].T, 1):
            kinds = 2 * kinds + matches
            if at % 32 == 0:
                kinds = np.unique(kinds, return_inverse=True)[1]
        _, firsts, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
        return firsts[kind_of].astype(np.int32)

    def decide(self, prefix: int, policy: int, tags: Tags, path: tuple[int, ...]) -> Decision:
        """Where a term is beyond the model, the outcome that lets the route pass, with the term."""
        outcomes = list(self._outcomes(self._terms[policy], prefix, tags, path))
        chosen = max(outcomes, key=lambda each: (each.permit, -each.tags.scope))
        agree = all((each.permit, each.tags) == (chosen.permit, chosen.tags) for each in outcomes)
        is_unknown = chosen.permit and chosen.term >= 0 and self._terms[policy][chosen.term].changes.unknown_line
        if prefix == ANY_PREFIX or (agree and len(outcomes) < MOST_BRANCHES and not is_unknown):
            return chosen._replace(doubted_term=-1)
        return chosen._replace(doubted_term=max(each.doubted_term for each in outcomes))

    def _outcomes(self, terms: tuple[Term, ...], prefix: int, tags: Tags, path: tuple[int, ...]) -> Iterator[Decision]:
        branches, made = [(0, Decision(False, tags))], 1
        while branches:
            at, decision = branches.pop()
            while at < len(terms):
                term = terms[at]
                holds = [self._holds(each, prefix, decision.tags, path) for each in term.conditions]
                if False in holds:
                    at += 1
                    continue
                if None in holds:
                    decision = decision._replace(doubted_term=at)
                    if made < MOST_BRANCHES:
                        branches.append((at + 1, decision))
                        made += 1
                if term.action == "deny":
                    decision = decision._replace(term=at)
                    break
                decision = _changed(decision, term.changes, at, terms)
                if term.action == "permit":
                    decision = decision._replace(permit=True)
                    break
                at += 1 + term.skip
            else:
                decision = decision._replace(term=-1)
            yield decision

    def _holds(self, condition: Condition, prefix: int, tags: Tags, path: tuple[int, ...]) -> bool | None:
        match condition:
            case MatchPrefix(entries):
                if prefix != ANY_PREFIX:
                    byte, bit = divmod(self._list_of[id(condition)], 8)
                    return bool(self._matches[prefix, byte] >> bit & 1)
                if entries and (entries[0].shortest, entries[0].longest) == (0, 32):
                    return entries[0].permit
                return None if any(entry.permit for entry in entries) else False
            case MatchSource(sources):
                return tags.source in sources
            case MatchCommunity(lists):
                if prefix == ANY_PREFIX:
                    return None
                return next((each.permit for each in lists if each.communities <= tags.communities), False)
            case MatchAsPath(patterns):
                if prefix == ANY_PREFIX:
                    return None
                return next((each.permit for each in patterns if _covers(each, path)), False)
        return None


def _as_numbers(entry: PrefixRange) -> _Range:
    return entry.permit, int(entry.network.network_address), entry.network.prefixlen, entry.shortest, entry.longest


def _outline(condition: Condition) -> object:
    """With its type, as conditions are tuples, and two of different kinds may be equal."""
    return type(condition), None if isinstance(condition, MatchPrefix | MatchUnknown) else condition


def _covers(entry: AsPathEntry, path: tuple[int, ...]) -> bool:
    last = len(path) - len(entry.asns)
    starts = range(last + 1)
    return len(path) >= entry.shortest and any(
        path[start : start + len(entry.asns)] == entry.asns
        for start in starts
        if (start == 0 or not entry.at_start) and (start == last or not entry.at_end)
    )


def _changed(decision: Decision, changes: Changes, at: int, terms: tuple[Term, ...]) -> Decision:
    if changes == Changes():
        return decision
    kept = frozenset() if changes.clear_communities else decision.tags.communities - changes.remove_communities
    # A term whose action is unknown stays the one that is named.
    named = decision.term if decision.term >= 0 and terms[decision.term].changes.unknown_line else at
    return decision._replace(
        tags=decision.tags._replace(communities=kept | changes.add_communities),
        term=named,
        weight=decision.weight if changes.weight is None else changes.weight,
        local_preference=decision.local_preference if changes.local_preference is None else changes.local_preference,
        med=decision.med if changes.med is None else changes.med,
        prepend=changes.prepend + decision.prepend,
        doubted_term=at if changes.unknown_line else decision.doubted_term,
    )
