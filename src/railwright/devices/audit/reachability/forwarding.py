"""Follows the traffic to each group of hosts through the switches' tables and filters."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from railwright.arrays import Bytes, Ints
from railwright.cancellation import checkpoint
from railwright.devices.audit.reachability import blame
from railwright.devices.audit.reachability._bgp import Flag, State
from railwright.devices.audit.reachability._paths import Action, Fate, Paths
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import REST
from railwright.devices.audit.reachability.outcome import Outcome
from railwright.devices.audit.reachability.routes import Static, Table
from railwright.devices.audit.reachability.topology import Attachment

_USED, _EQUAL = int(State.USED), int(State.OVER_MAX_PATHS)


class Target(NamedTuple):
    """Hosts to which all switches forward alike."""

    hosts: int
    peers: int
    attachments: list[Attachment]
    """Where their packets leave the fabric. Empty for the rest of the network."""
    nodes: tuple[int, ...]


class Barrier(NamedTuple):
    """The edges on which filters drop the traffic between two sets of hosts."""

    sources: int
    destinations: int
    causes: dict[int, Cause]


class Forwarding(NamedTuple):
    """Every switch's entry for an address."""

    action: Bytes
    used: Bytes
    """With all the equal paths among which a switch picks only some, since which it picks is chance."""
    spare: Bytes
    """Those of them that are over its limit."""
    own: dict[int, Static | Attachment | None]
    """By node, its entry where that is not one that BGP has learned. None for an aggregate."""


class Follower:
    def __init__(self, graph: Graph, paths: Paths, hosts_on: dict[int, int], outcome: Outcome) -> None:
        self._graph, self._paths, self._hosts_on, self._outcome = graph, paths, hosts_on, outcome
        switches = graph.topology.switches
        self._stopped = [node for node, switch in enumerate(switches) if not switch.config.forwards]
        self._open = np.zeros(len(graph.head), np.uint8)
        self._explained = np.zeros(len(graph.head), bool)
        self._internal = np.flatnonzero(graph.flags & Flag.INTERNAL)
        self._senders: dict[int, Ints] = {}

    def follow(self, target: Target, tables: list[Table], barriers: list[Barrier]) -> None:
        checkpoint()
        forwarding = self.forwarding(target, tables)
        for hosts in _split(target.hosts, {each.destinations for each in barriers}):
            facing = [each for each in barriers if each.destinations & hosts]
            for sources in _split(target.peers, {each.sources for each in facing}):
                blocking = [each.causes for each in facing if each.sources & sources]
                self._follow(target._replace(hosts=hosts, peers=sources), tables, forwarding, blocking)
        self._note_missed(target, tables, forwarding)

    def forwarding(self, target: Target, tables: list[Table]) -> Forwarding:
        """The longest prefix wins, and for one prefix a connected route, a static one, BGP's, a floating one."""
        graph = self._graph
        forwarding = Forwarding(np.zeros(graph.topology.nodes, np.uint8), self._open.copy(), self._open.copy(), {})
        action, used, spare, own = forwarding
        for table in tables:
            destination, taken = table.destination, action != Action.UNROUTED
            for each in destination.connected:
                if not taken[each.node]:
                    action[each.node] = Action.DELIVER if each.node in target.nodes else Action.DISCARD
                    own[each.node] = each
            self._add_statics(target, [each for each in destination.statics if not each.route.is_floating], forwarding)
            learned = (table.routed != 0) & (action == Action.UNROUTED)
            for node, origin in table.origins.items():
                learned[node] = False
                if origin.source == "aggregate" and action[node] == Action.UNROUTED:
                    action[node], own[node] = Action.DISCARD, None
            chosen = table.state <= _EQUAL
            if taken.any() or own.keys() - table.origins.keys():
                chosen &= learned[graph.tail]
            used |= chosen
            spare |= chosen & (table.state != _USED)
            action[learned] = Action.FORWARD
            self._add_statics(target, [each for each in destination.statics if each.route.is_floating], forwarding)
        if not target.attachments:
            action[graph.topology.hub] = Action.DELIVER
        action[self._stopped] = Action.DISCARD
        return forwarding

    def _add_statics(self, target: Target, statics: list[Static], forwarding: Forwarding) -> None:
        action, used, _, own = forwarding
        taken = action != Action.UNROUTED
        for each in statics:
            if taken[each.node] or action[each.node] == Action.DISCARD:
                continue
            own[each.node] = each
            if each.edge is not None:
                action[each.node], used[each.edge] = Action.FORWARD, True
            else:
                leaves = each.attachment and each.attachment.key and each.attachment not in self._outcome.host_ports
                action[each.node] = Action.DELIVER if leaves and not target.attachments else Action.DISCARD

    def _nodes_of(self, hosts: int) -> Ints:
        if hosts not in self._senders:
            self._senders[hosts] = np.array([node for node, own in self._hosts_on.items() if own & hosts], np.int32)
        return self._senders[hosts]

    def _follow(
        self, target: Target, tables: list[Table], forwarding: Forwarding, blocking: list[dict[int, Cause]]
    ) -> None:
        sources, blocked = self._nodes_of(target.peers), self._open
        if blocking:
            blocked = blocked.copy()
            for causes in blocking:
                blocked[list(causes)] = True
        fate, site_of, sites = self._paths.follow(sources, forwarding.action, forwarding.used, blocked)
        self._doubt_next_hops(tables, forwarding, fate)
        if not sites:
            return
        senders: dict[int, int] = {}
        failing = cut_off = 0
        for node in sources[fate[sources] & Fate.LOST != 0].tolist():
            own = self._hosts_on[node] & target.peers
            site = int(site_of[node])
            senders[site] = senders.get(site, 0) | own
            failing |= own
            cut_off |= 0 if fate[node] & Fate.ARRIVES else own
        self._outcome.note_cut_off(cut_off, target.hosts)
        judge = _Judge(self._graph, self._paths, target, tables, forwarding)
        by_cause: dict[Cause, int] = {}
        for site in dict.fromkeys(sites):
            edge = site - self._graph.topology.nodes
            for cause in [next(each[edge] for each in blocking if edge in each)] if edge >= 0 else judge.causes(site):
                # A site that lies behind another for every sender is charged with all that fail.
                by_cause[cause] = by_cause.get(cause, 0) | senders.get(site, failing)
        for cause, lost in by_cause.items():
            self._outcome.note_loss(cause, lost, target.hosts, is_partial=bool(lost & ~cut_off))

    def _doubt_next_hops(self, tables: list[Table], forwarding: Forwarding, fate: Bytes) -> None:
        """iBGP passes a learned route on with its next hop unchanged, and the model does not resolve those."""
        graph, edges = self._graph, self._internal
        for edge in edges[(forwarding.used[edges] != 0) & (fate[graph.tail[edges]] != 0)].tolist():
            back = int(graph.back[edge])
            end, neighbour = graph.end(edge) and graph.end(back), graph.neighbour(back)
            if (
                end
                and neighbour
                and not neighbour.next_hop_self
                and all(end.node not in each.origins for each in tables)
            ):
                sentence = f"The iBGP session on {PORTS} keeps routes' next hops, which is beyond the model."
                self._outcome.note_doubt(Cause(end.switch, "unknown", sentence, "", neighbour.line, end.name))

    def _note_missed(self, target: Target, tables: list[Table], forwarding: Forwarding) -> None:
        graph, nodes = self._graph, np.array(target.nodes, np.int32)
        routed = np.bitwise_or.reduce([each.routed for each in tables] or [np.zeros_like(forwarding.action)])
        taken = forwarding.used ^ forwarding.spare
        missed = np.array(self._paths.missed(self._nodes_of(target.peers), nodes, routed, taken), np.int64)
        if not len(missed):
            return
        self._outcome.missed_hosts[missed] += (target.hosts & ~REST).bit_count()
        for edge in missed[~self._explained[missed] & (graph.flags[missed] & Flag.UP != 0)].tolist():
            own = forwarding.own.get(node := int(graph.tail[edge]))
            cause: Cause | None
            if isinstance(own, Static):
                cause = blame.by_static(graph.topology.switches[node], own, "takes the place of BGP's equal paths")
            else:
                table = next((each for each in tables if _offers(graph, each, edge)), None)
                cause = blame.unused_edge(graph, table, edge) if table else None
            if cause:
                self._explained[edge] = True
                self._outcome.note_unused(cause, edge, for_all=False)


def _offers(graph: Graph, table: Table, edge: int) -> bool:
    """Whether the far end has the route, and no aggregate stands in for it."""
    far = graph.head[edge]
    is_summarised = (
        table.state[edge] == State.EXPORT_DENIED and 0 <= table.reason[edge] >> 32 < graph.summary_terms[far]
    )
    return bool(table.routed[far]) and not is_summarised


def _split(hosts: int, sets: Iterable[int]) -> list[int]:
    """Into parts that each lie wholly inside or outside each of the sets."""
    parts = [hosts]
    for each in sets:
        parts = [piece for part in parts for piece in (part & each, part & ~each) if piece]
    return parts


class _Judge:
    """Finds why packets to a target end at a node."""

    def __init__(self, graph: Graph, paths: Paths, target: Target, tables: list[Table], forwarding: Forwarding) -> None:
        self._graph, self._paths, self._target, self._tables = graph, paths, target, tables
        self._forwarding = forwarding
        self._frontiers: dict[int, Ints] = {}
        self._known: dict[tuple[int, int], Cause | None] = {}
        self._unannounced: list[Cause] = []

    def causes(self, node: int) -> list[Cause]:
        topology, (action, _, _, entries) = self._graph.topology, self._forwarding
        switch, own = topology.switches[node] if node < topology.hub else None, entries.get(node)
        if switch and not switch.config.forwards:
            return [Cause(switch, "routing", "IP routing is off.", "Turn it on.", switch.config.line_of("forwards"))]
        if action[node] == Action.FORWARD:
            return [self._looping(node)]
        if switch and isinstance(own, Attachment):
            sentence = f"The subnet of {PORTS} takes in hosts that are on another switch."
            return [Cause(switch, "routing", sentence, "Use another subnet.", own.config.line_of("address"), own.name)]
        missing = self._missing_route(node)
        if switch and isinstance(own, Static) and not (missing and self._is_last_resort(own)):
            return [blame.by_static(switch, own, "sends hosts' traffic astray" if own.attachment else "drops traffic")]
        if switch and (table := next((each for each in self._tables if node in each.origins), None)) and not missing:
            sentence = "BGP announces a network whose hosts are not behind this switch."
            line = table.origins[node].origin.line or (switch.config.bgp.line if switch.config.bgp else 0)
            return [Cause(switch, "routing", sentence, "Stop announcing it.", line)]
        return missing or [self._without_route(node)]

    def _is_last_resort(self, static: Static) -> bool:
        """A wider static route only catches what a longer one should have."""
        own = (each.address.network.prefixlen for each in self._target.attachments if each.address)
        return static.route.is_floating or static.route.network.prefixlen < min(own, default=32)

    def _without_route(self, node: int) -> Cause:
        topology = self._graph.topology
        known = (each for each in (node, *self._target.nodes) if each < topology.hub)
        switch = topology.switches[next(known, 0)]
        return Cause(switch, "absent", "The switch has no route to some hosts.", "Give it one.")

    def _looping(self, node: int) -> Cause:
        """BGP alone makes no loop for one prefix, so a static route on it is at fault, or else a missing route."""
        graph, (_, used, _, entries) = self._graph, self._forwarding
        ahead, seen = [node], {node}
        for at in ahead:
            if isinstance(own := entries.get(at), Static):
                return blame.by_static(graph.topology.switches[at], own, "sends hosts' traffic round in a loop")
            edges = slice(graph.first[at], graph.first[at + 1])
            ahead += (following := set(graph.head[edges][used[edges] != 0].tolist()) - seen)
            seen |= following
        return next(iter(self._missing_route(node)), None) or self._without_route(node)

    def _missing_route(self, node: int) -> list[Cause]:
        """Where the route stops on a shortest path from the target, if it does."""
        target, graph = self._target, self._graph
        announced = [each for each in self._tables if any(own in each.origins for own in target.nodes)]
        if target.attachments and not announced:
            if not self._unannounced and any(each.config.bgp for each in graph.topology.switches):
                self._unannounced = self._not_announced()
            return self._unannounced
        tables = [each for each in self._tables if each.origins or not target.attachments]
        for at, table in enumerate(tables):
            if at not in self._frontiers:
                self._frontiers[at] = self._paths.frontiers(np.array(target.nodes, np.int32), table.routed)
            edge = int(self._frontiers[at][node])
            if edge >= 0 and (_offers(graph, table, edge) or table is tables[-1]):
                if (at, edge) not in self._known:
                    self._known[at, edge] = blame.unused_edge(graph, table, edge)
                return list(filter(None, [self._known[at, edge]]))
        return []

    def _not_announced(self) -> list[Cause]:
        causes = (blame.unannounced(each.switch, each, self._tables) for each in self._target.attachments)
        return list(dict.fromkeys(causes))
