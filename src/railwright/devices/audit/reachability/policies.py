"""Runs routing policy on a route, and sorts prefixes into those that every policy treats alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Ints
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
    Policy,
    Source,
    Term,
)

NO_POLICY = -1
ANY_PREFIX = -1
"""Stands for a prefix that is not known, which a list may or may not match."""
MOST_BRANCHES = 256

Prefix = tuple[int, int]
"""A network's address and length."""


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
        self._terms: list[tuple[Term, ...]] = []
        self._numbers: dict[object, int] = {}
        self._seen: dict[int, tuple[Policy, int]] = {}
        self._lists: dict[MatchPrefix, MatchPrefix] = {}
        self._matches: dict[int, Flags] = {}
        self.reads_path: list[bool] = []

    def number(self, policy: Policy | None) -> int:
        if policy is None:
            return NO_POLICY
        if id(policy) not in self._seen:
            terms = tuple(map(self._without_lines, policy.terms))
            # Conditions are tuples, and two of different kinds may be equal.
            key = terms, tuple(type(condition) for term in terms for condition in term.conditions)
            if key not in self._numbers:
                self._numbers[key] = len(self._terms)
                self._terms.append(terms)
                self.reads_path.append(MatchAsPath in key[1])
            self._seen[id(policy)] = policy, self._numbers[key]
        return self._seen[id(policy)][1]

    def _without_lines(self, term: Term) -> Term:
        conditions = []
        for condition in term.conditions:
            if isinstance(condition, MatchPrefix):
                bare = MatchPrefix(tuple(entry._replace(line=0) for entry in condition.entries))
                condition = self._lists.setdefault(bare, bare)
            conditions.append(condition)
        return term._replace(conditions=tuple(conditions), line=0)

    def classify(self, prefixes: Sequence[Prefix]) -> Ints:
        """Labels that are equal where every prefix list agrees. `decide` then takes places among these prefixes."""
        addresses, lengths = np.array(prefixes, np.int64).reshape(-1, 2).T
        order = np.argsort(addresses, kind="stable")
        rising, labels = addresses[order], np.zeros(len(prefixes), np.int64)
        for number, match in enumerate(self._lists, 1):
            permitted = np.zeros(len(prefixes), bool)
            for entry in reversed(match.entries):
                first = int(entry.network.network_address)
                inside = order[slice(*np.searchsorted(rising, (first, first + entry.network.num_addresses)))]
                shortest = max(entry.shortest, entry.network.prefixlen)
                permitted[inside[(lengths[inside] >= shortest) & (lengths[inside] <= entry.longest)]] = entry.permit
            self._matches[id(match)] = permitted
            labels = 2 * labels + permitted
            if number % 32 == 0:
                labels = np.unique(labels, return_inverse=True)[1]
        return labels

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
                    return bool(self._matches[id(condition)][prefix])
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
