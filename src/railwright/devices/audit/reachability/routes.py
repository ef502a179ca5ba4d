"""The routes of all switches, worked out once for each class of prefixes that they all treat alike."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from ipaddress import IPv4Network
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from railwright.arrays import Bytes, Ints
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability._bgp import State
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.policies import ANY_PREFIX, Decision, Prefix, Tags
from railwright.devices.audit.reachability.topology import Attachment
from railwright.devices.model import Origin, Port, StaticRoute
from railwright.devices.policy import MatchUnknown, Policy, Source

_TABLES_KEPT = 32
_PLAIN_NETWORK = Origin("connected")
_MANAGEMENT = Port(name="the management port")
_ACCEPTED = (State.USED, State.WORSE, State.OTHER_AS, State.OVER_MAX_PATHS)


class Static(NamedTuple):
    node: int
    route: StaticRoute
    edge: int | None
    """None if it leads to no switch whose link is known."""
    attachment: Attachment | None
    """None if it drops."""


class Announcement(NamedTuple):
    node: int
    origin: Origin
    source: Source


@dataclass(eq=False, slots=True)
class Destination:
    """What the switches have of their own for one prefix."""

    prefix: Prefix
    number: int
    connected: list[Attachment] = field(default_factory=list)
    statics: list[Static] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)


class Table(NamedTuple):
    """BGP's outcome for a prefix."""

    destination: Destination
    state: Bytes
    reason: Ints
    routed: Bytes
    origins: dict[int, Announcement]
    """Those that are in effect, by node."""


def prefix_of(network: IPv4Network) -> Prefix:
    return int(network.network_address), network.prefixlen


def _last(prefix: Prefix) -> int:
    return prefix[0] + (1 << (32 - prefix[1])) - 1


class Routes:
    def __init__(self, graph: Graph, spans: Sequence[range], doubts: list[Cause]) -> None:
        """Only prefixes that touch the spans of addresses are followed, unless others bear on those."""
        self._graph, self._doubts = graph, doubts
        bounds = sorted({(span.start, span[-1]) for span in spans if span})
        self._starts = [first for first, _ in bounds]
        self._reach = list(accumulate((last for _, last in bounds), max))
        self._by_prefix: dict[Prefix, Destination] = {}
        self._doubted: set[int] = set()
        self._is_limited = bool(len(graph.limit)) and graph.limit.min() < self._most_prefixes()
        self._gather()
        self._sorted = sorted(self._by_prefix)
        self._lengths = sorted({length for _, length in self._sorted}, reverse=True)
        self._typical = self._classify()
        self._speakers = graph.speakers()
        self.table = lru_cache(_TABLES_KEPT)(self._table)
        while self._is_limited and self._close_overfull():
            self.table.cache_clear()

    def covering(self, address: int) -> tuple[Destination, ...]:
        """The longest prefix first, each as the one that stands for its class."""
        found = (self._typical.get((address >> (32 - length) << (32 - length), length)) for length in self._lengths)
        return tuple(filter(None, found))

    def probes(self, span: range) -> Iterator[int]:
        """Addresses that between them meet every fate that one of the span can."""
        yield span.start
        if len(span) > 1:
            for prefix in self._inside(span.start, span[-1]):
                yield from (address for address in (prefix[0], _last(prefix) + 1) if address in span)

    def from_beyond(self) -> Table:
        """For a prefix that is not known, and that the hub announces."""
        hub, plain = self._graph.topology.hub, Tags("bgp")
        decide = partial(self._graph.policies.decide, ANY_PREFIX)
        state, reason, routed, _, _ = self._speakers.converge(
            {hub: Decision(True, plain)}, False, decide, self._graph.policies.alike(ANY_PREFIX), plain
        )
        return Table(Destination((0, 0), ANY_PREFIX), state, reason, routed, {})

    def _inside(self, first: int, last: int) -> list[Prefix]:
        return self._sorted[bisect_left(self._sorted, (first, 0)) : bisect_left(self._sorted, (last + 1, 0))]

    def _most_prefixes(self) -> int:
        topology = self._graph.topology
        return sum(
            len(bgp.networks) + len(bgp.origins) + (len(own) + len(switch.config.static_routes) if bgp.origins else 0)
            for switch, own in zip(topology.switches, topology.attachments, strict=True)
            if (bgp := switch.config.bgp)
        )

    def _matters(self, prefix: Prefix) -> bool:
        before = bisect_left(self._starts, prefix[0] + (1 << (32 - prefix[1])))
        return before > 0 and self._reach[before - 1] >= prefix[0]

    def _gather(self) -> None:
        topology = self._graph.topology
        bgps = [switch.config.bgp for switch in topology.switches]
        # Any route inside an aggregate keeps it alive, and any route at all counts against a limit.
        takes_all = self._is_limited or any(each.source == "aggregate" for bgp in bgps if bgp for each in bgp.origins)

        def destination(prefix: Prefix) -> Destination | None:
            if (found := self._by_prefix.get(prefix)) is None and (takes_all or self._matters(prefix)):
                found = self._by_prefix[prefix] = Destination(prefix, len(self._by_prefix))
            return found

        destination((0, 0))
        for node, bgp in enumerate(bgps):
            own: dict[Destination, Source] = {}
            for static in self._statics(node):
                if found := destination(prefix_of(static.route.network)):
                    found.statics.append(static)
                    own[found] = "static"
            for each in topology.attachments[node].values():
                if each.address and each.is_up and not each.config.vrf and (found := destination(each.prefix)):
                    found.connected.append(each)
                    own[found] = "connected"
            if not (bgp and bgp.enabled):
                continue
            with_policy = {each.network: each for each in bgp.origins if each.network and each.source != "aggregate"}
            for network in bgp.networks:
                if (found := destination(prefix_of(network))) and (found in own or not bgp.checks_networks):
                    origin = with_policy.get(network, _PLAIN_NETWORK) if with_policy else _PLAIN_NETWORK
                    found.announcements.append(Announcement(node, origin, own.get(found, "connected")))
            for origin in bgp.origins:
                if origin.network is None:
                    for found in (each for each, source in own.items() if source == origin.source):
                        found.announcements.append(Announcement(node, origin, origin.source))
                elif origin.source == "aggregate" and (found := destination(prefix_of(origin.network))):
                    found.announcements.append(Announcement(node, origin, "aggregate"))

    def _statics(self, node: int) -> Iterator[Static]:
        """Those whose next hop is up."""
        graph = self._graph
        switch, own = graph.topology.switches[node], graph.topology.attachments[node].values()
        if not switch.config.static_routes:
            return
        edges: dict[Attachment | None, list[int]] = {}
        for edge in range(graph.first[node], graph.first[node + 1]):
            edges.setdefault(graph.end(edge), []).append(edge)
        for route in switch.config.static_routes:
            if not (route.next_hop or route.port):
                yield Static(node, route, None, None)
                continue
            hop = int(route.next_hop) if route.next_hop else None
            out = next((each for each in own if (each.holds(hop) if hop else each.name == route.port)), None)
            plane = switch.config.management
            if out is None and route.next_hop and plane and plane.address and route.next_hop in plane.address.network:
                yield Static(node, route, None, Attachment(switch, node, "", _MANAGEMENT, (), plane.address))
            elif out is None:
                if route.next_hop and not route.port and self._matters(prefix_of(route.network)):
                    sentence = "A static route's next hop is on no connected subnet, which is beyond the model."
                    self._doubts.append(Cause(switch, "unknown", sentence, "", route.line))
            elif out.is_up and not out.config.vrf:
                way = next((edge for edge in edges.get(out, ()) if self._leads_to(edge, hop)), None)
                link = None if way is None else graph.link_of(way)
                if link is None or not graph.states[link].link_faults:
                    yield Static(node, route, way, out)

    def _leads_to(self, edge: int, hop: int | None) -> bool:
        far = self._graph.end(int(self._graph.back[edge]))
        return far is None or hop is None or int(far.address or 0) == hop

    def _classify(self) -> dict[Prefix, Destination]:
        policies, destinations = self._graph.policies, list(self._by_prefix.values())
        announcers = [
            tuple((each.node, policies.number(each.origin.policy), each.source) for each in destination.announcements)
            for destination in destinations
        ]
        labels = policies.classify(list(self._by_prefix))
        classes: dict[Hashable, Destination] = {}
        typical = {}
        for destination, announcing, label in zip(destinations, announcers, labels, strict=True):
            is_unique = not destination.prefix[1] or any(source == "aggregate" for _, _, source in announcing)
            statics = tuple(
                (each.node, each.edge, each.attachment, each.route.is_floating) for each in destination.statics
            )
            key = destination.prefix if is_unique else (announcing, label, statics, *_nodes(destination.connected))
            typical[destination.prefix] = classes.setdefault(key, destination)
        return typical

    def _table(self, destination: Destination) -> Table:
        graph, plain = self._graph, Tags("bgp")
        decide = partial(graph.policies.decide, destination.number)
        decisions, origins = dict[int, Decision](), dict[int, Announcement]()
        contributing = self._contributing(destination)
        for each in destination.announcements:
            if each.node in origins or (each.source == "aggregate" and not contributing[each.node]):
                continue
            decision = Decision(True, Tags(each.source))
            if each.origin.policy:
                decision = decide(graph.policies.number(each.origin.policy), decision.tags, ())
                if decision.doubted_term >= 0:
                    switch = graph.topology.switches[each.node]
                    self._doubts.append(doubted_policy(switch, each.origin.policy, decision.doubted_term))
            if decision.permit:
                decisions[each.node], origins[each.node] = decision, each
        state, reason, routed, doubts, settled = self._speakers.converge(
            decisions, not destination.prefix[1], decide, graph.policies.alike(destination.number), plain
        )
        for half, term in doubts.items():
            end, doubted = graph.end(half // 2), graph.policy(half // 2, outbound=bool(half % 2))
            if end and doubted and half not in self._doubted:
                self._doubted.add(half)
                self._doubts.append(doubted_policy(end.switch, doubted, term))
        if not settled and origins:
            switch, sentence = graph.topology.switches[min(origins)], "BGP does not settle on paths to its networks."
            self._doubts.append(Cause(switch, "unknown", sentence, ""))
        return Table(destination, state, reason, routed, origins)

    def _contributing(self, destination: Destination) -> Bytes:
        """By node, whether it has a route inside an aggregate."""
        found = np.zeros(self._graph.topology.nodes, np.uint8)
        if waiting := [each.node for each in destination.announcements if each.source == "aggregate"]:
            inside = self._inside(destination.prefix[0], _last(destination.prefix))
            for each in dict.fromkeys(self._typical[prefix] for prefix in inside if prefix[1] > destination.prefix[1]):
                if each.announcements and not found[waiting].all():
                    found |= self.table(each).routed
        return found

    def _close_overfull(self) -> bool:
        """Ends the sessions that bring more prefixes than their limit."""
        graph, sizes = self._graph, Counter(self._typical.values())
        received = np.zeros(len(graph.limit), np.int64)
        for destination, size in sizes.items():
            if destination.announcements or not destination.prefix[1]:
                received += size * np.isin(self.table(destination).state, _ACCEPTED)
        overfull = np.flatnonzero(received > graph.limit).tolist()
        for edge in overfull:
            end, neighbour = graph.end(edge), graph.neighbour(edge)
            assert end is not None
            assert neighbour is not None
            sentence = f"The BGP session on {PORTS} is closed at its limit of {graph.limit[edge]:,} prefixes."
            line = neighbour.line_of("most_prefixes")
            graph.close(edge, Cause(end.switch, "routing", sentence, "Raise the limit.", line, end.name))
        return bool(overfull)


def _nodes(attachments: list[Attachment]) -> Iterator[int]:
    return (each.node for each in attachments)


def doubted_policy(switch: Switch, policy: Policy, term: int) -> Cause:
    own = policy.terms[term]
    lines = (each.line for each in own.conditions if isinstance(each, MatchUnknown))
    line = next(lines, own.changes.unknown_line) or own.line
    return Cause(switch, "unknown", f"The policy {policy.name} has a term that is beyond the model.", "", line)
