"""The conditions of a policy's `from`, with the lists that they name."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Network
from typing import NamedTuple

from railwright.devices.policy import (
    NO_ADVERTISE,
    NO_EXPORT,
    AsPathEntry,
    CommunityEntry,
    Condition,
    MatchAsPath,
    MatchCommunity,
    MatchPrefix,
    MatchSource,
    MatchUnknown,
    PrefixRange,
    Source,
)
from railwright.devices.systems import values
from railwright.devices.systems.junos.inheritance import matches
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.junos.words import prefix, unit_name
from railwright.devices.systems.limits import Budget

_SOURCES: dict[str, Source] = {"direct": "connected", "static": "static", "aggregate": "aggregate", "bgp": "bgp"}
_PREFIX_KEYS = ("route-filter", "route-filter-list", "prefix-list", "prefix-list-filter")
_AT_LEAST = re.compile(r"\^?\.(?:\{(\d{1,3}),\}|\+)\$?", re.ASCII)
_COMMUNITY = re.compile(r"\d{1,5}:\d{1,5}|(?:target|origin|large|bandwidth):\d{1,10}L?(?::\d{1,15}){1,2}", re.ASCII)


class PrefixLists:
    def __init__(self, root: Node, survey: Survey, budget: Budget) -> None:
        self._root, self._survey, self._budget = root, survey, budget

    def definition(self, name: str) -> Node:
        return self._root.at("policy-options prefix-list")[name]

    def networks(self, name: str) -> list[IPv4Network] | None:
        """None if the list is not defined, or not understood."""
        listed = self.definition(name)
        if not listed or self._survey.first_unread(listed):
            return None
        words = [*listed, *self._applied(listed["apply-path"].value)]
        self._budget.spend(len(words))
        return [network for word in words if (network := prefix(word))]

    def _applied(self, path: str) -> list[str]:
        """The words at the end of a path such as `protocols bgp group <*> neighbor <*>`."""
        found = [("", self._root)]
        for step in path.split():
            self._budget.spend(sum(len(node) for _, node in found))
            pattern = step[1:-1] if step.startswith("<") else step
            found = [item for _, node in found for item in node.items() if matches(pattern, item[0])]
        return [word for word, _ in found]


class _RouteFilter(NamedTuple):
    covered: PrefixRange
    action: str
    """Its own, which goes in place of the term's. Empty for none."""


class Matches:
    def __init__(self, root: Node, survey: Survey, budget: Budget) -> None:
        self._root, self._options, self._survey, self._budget = root, root["policy-options"], survey, budget
        self._lists = PrefixLists(root, survey, budget)

    def conditions(self, match: Node) -> list[Condition] | None:
        """All but those on prefixes and subroutines. None if no IPv4 route of the model can meet them."""
        found: list[Condition] = []
        if match["family"].value not in ("", "inet") or match["nlri-route-type"]:
            return None
        if match["protocol"] and not self._survey.first_unread(match["protocol"]):
            if not (sources := frozenset(_SOURCES[word] for word in match["protocol"] if word in _SOURCES)):
                return None
            found.append(MatchSource(sources))
        if match["community"]:
            found.append(self._by_community(match["community"]))
        if match["as-path"] or match["as-path-group"]:
            found.append(self._by_as_path(match))
        if match["interface"]:
            found += self._by_interface(match["interface"], only_direct=list(match["protocol"]) == ["direct"])
        return found

    def prefixes(self, match: Node) -> dict[str, list[Condition]]:
        """The term's condition on prefixes under "", and under their action those of route filters that have one."""
        if unread := self._survey.first_unread(match):
            return {"": [MatchUnknown(unread)]}
        if not any(len(match[key]) for key in _PREFIX_KEYS):
            return {"": []}
        listed: list[PrefixRange] = []
        for name, use in (*match["prefix-list"].items(), *match["prefix-list-filter"].items()):
            if (networks := self._lists.networks(name)) is None:
                return {"": [self._unknown(use)]}
            listed += [_covered(network, use.value or "exact", "", use.line) for network in networks]
        filters = list(_route_filters(match["route-filter"]))
        for name, use in match["route-filter-list"].items():
            definition = self._options["route-filter-list"][name]
            if not definition or self._survey.first_unread(definition):
                return {"": [self._unknown(use)]}
            filters += _route_filters(definition)
        self._budget.spend(len(filters))
        filters.sort(key=lambda each: -each.covered.network.prefixlen)
        actions = sorted({each.action for each in filters} | ({""} if listed else set()), reverse=True)
        return {
            action: [MatchPrefix((*(() if action else listed), *self._longest_match(filters, action)))]
            for action in actions
        }

    def _longest_match(self, filters: list[_RouteFilter], action: str) -> Iterator[PrefixRange]:
        """Only the longest prefix that covers a route is tried, even if its lengths then do not fit."""
        walks_up = bool(self._options.at("defaults route-filter walkup"))
        longer: list[PrefixRange] = []
        for covered, own_action in filters:
            if longer and longer[0].network.prefixlen > covered.network.prefixlen:
                for each in longer:
                    if not walks_up and (each.shortest, each.longest) != (each.network.prefixlen, 32):
                        yield PrefixRange(False, each.network, each.network.prefixlen, 32, each.line)
                longer = []
            longer.append(covered)
            yield covered if own_action == action else covered._replace(permit=False)

    def communities(self, name: str) -> frozenset[str] | None:
        """None if it is not defined, or has a regular expression."""
        definition = self._options["community"][name]
        members = definition["members"]
        self._budget.spend(len(members))
        is_literal = all(word in (NO_EXPORT, NO_ADVERTISE) or _COMMUNITY.fullmatch(word) for word in members)
        return frozenset(members) if members and is_literal and not self._survey.first_unread(definition) else None

    def _by_community(self, names: Node) -> Condition:
        entries = []
        for name, use in names.items():
            inverted = self._options["community"][name]["invert-match"]
            if (members := self.communities(name)) is None or (inverted and len(names) > 1):
                return self._unknown(use)
            entries.append(CommunityEntry(not inverted, members))
            if inverted:
                entries.append(CommunityEntry(True, frozenset()))
        return MatchCommunity(tuple(entries))

    def _by_as_path(self, match: Node) -> Condition:
        uses = [(self._options["as-path"][name], use) for name, use in match["as-path"].items()]
        for name, use in match["as-path-group"].items():
            group = self._options["as-path-group"][name]
            uses += [(path, use) for path in group["as-path"].values() or [group]]
        self._budget.spend(len(uses))
        entries = []
        for definition, use in uses:
            if not (entry := _as_path(definition.value)) or self._survey.first_unread(definition):
                return self._unknown(use)
            entries.append(entry)
        return MatchAsPath(tuple(entries))

    def _by_interface(self, names: Node, only_direct: bool) -> list[Condition]:
        """BGP's routes have an interface too, but never the loopback."""
        if not (only_direct or all(name.startswith("lo0") for name in names)):
            return [self._unknown(names)]
        entries = []
        for name, use in names.items():
            interface, _, unit = unit_name(name).partition(".")
            addresses = self._root["interfaces"][interface]["unit"][unit].at("family inet address")
            self._budget.spend(len(addresses))
            entries += [_covered(network, "exact", "", use.line) for network in values.ipv4_networks(addresses)]
        return [MatchSource(frozenset({"connected"})), MatchPrefix(tuple(entries))]

    def _unknown(self, node: Node) -> MatchUnknown:
        return MatchUnknown(self._survey.give_up(node.line))


def _route_filters(listed: Node) -> Iterator[_RouteFilter]:
    for word, kinds in listed.items():
        if network := prefix(word):
            for kind, node in kinds.items():
                has_lengths = kind in ("upto", "prefix-length-range")
                for lengths, end in node.items() if has_lengths else [("", node)]:
                    yield _RouteFilter(_covered(network, kind, lengths, end.line), end.value)


def _covered(network: IPv4Network, kind: str, lengths: str, line: int) -> PrefixRange:
    shortest = longest = network.prefixlen
    if kind == "upto":
        longest = int(lengths[1:])
    elif kind == "prefix-length-range":
        shortest, longest = (int(length[1:]) for length in lengths.split("-"))
    elif kind == "longer":
        shortest, longest = shortest + 1, 32
    elif kind == "orlonger":
        longest = 32
    return PrefixRange(True, network, shortest, longest, line)


def _as_path(expression: str) -> AsPathEntry | None:
    """Junos matches the whole path, and takes a whole AS number as one character."""
    if length := _AT_LEAST.fullmatch(expression):
        return AsPathEntry(True, (), at_start=False, at_end=False, shortest=int(length[1] or 1))
    words = expression.removeprefix("^").removesuffix("$").replace(".*", " .* ").split()
    if words == ["()"] or expression == "^$":
        return AsPathEntry(True, (), at_start=True, at_end=True)
    if not words:
        return None
    at_start, at_end = words[0] != ".*", words[-1] != ".*"
    inner = words[(0 if at_start else 1) : (None if at_end else -1)]
    asns = tuple(asn for word in inner if (asn := values.number(word)) is not None)
    return AsPathEntry(True, asns, at_start, at_end) if len(asns) == len(inner) else None
