"""Follows the traffic to each group of hosts through the switches' tables and filters."""

from collections.abc import Iterable

import numpy as np

from railwright.arrays import Bytes, Ints
from railwright.cancellation import checkpoint
from railwright.devices.audit.reachability import blame
from railwright.devices.audit.reachability._bgp import Flag
from railwright.devices.audit.reachability._paths import Action, Fate, Paths
from railwright.devices.audit.reachability.access_lists import Barrier
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.drops import DropDiagnosis
from railwright.devices.audit.reachability.forwarding import Forwarding, Target, forwarding_to
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import REST
from railwright.devices.audit.reachability.outcome import Outcome
from railwright.devices.audit.reachability.routes import Static, Table

_ARRIVES, _LOST = int(Fate.ARRIVES), int(Fate.LOST)


class Follower:
    def __init__(self, graph: Graph, paths: Paths, hosts_on: dict[int, int], outcome: Outcome) -> None:
        self._graph, self._paths, self._hosts_on, self._outcome = graph, paths, hosts_on, outcome
        self._open = np.zeros(len(graph.head), np.uint8)
        self._explained = np.zeros(len(graph.head), bool)
        self._internal = np.flatnonzero(graph.flags & Flag.INTERNAL)
        self._named: set[Cause] = set()
        self._senders: dict[int, Ints] = {}

    def follow(self, target: Target, tables: list[Table], barriers: list[Barrier]) -> None:
        checkpoint()
        forwarding = forwarding_to(self._graph, target, tables)
        for hosts in _split(target.hosts, {each.destinations for each in barriers}):
            facing = [each for each in barriers if each.destinations & hosts]
            for sources in _split(target.peers, {each.sources for each in facing}):
                blocking = [each for each in facing if each.sources & sources]
                self._follow(target._replace(hosts=hosts, peers=sources), tables, forwarding, blocking)
        self._note_missed(target, tables, forwarding)

    def _nodes_of(self, hosts: int) -> Ints:
        if hosts not in self._senders:
            self._senders[hosts] = np.array([node for node, own in self._hosts_on.items() if own & hosts], np.int32)
        return self._senders[hosts]

    def _follow(self, target: Target, tables: list[Table], forwarding: Forwarding, blocking: list[Barrier]) -> None:
        sources, blocked, nodes = self._nodes_of(target.peers), self._open.copy(), self._graph.topology.nodes
        for barrier in blocking:
            blocked[barrier.edges] = True
        fate, site_of, sites = self._paths.follow(sources, forwarding.action, forwarding.used, blocked)
        self._doubt_next_hops(tables, forwarding, fate)
        if not sites:
            return
        # The edges that one list blocks on one switch count as one site.
        merged = np.arange(nodes + len(blocked))
        for barrier in blocking:
            merged[nodes + barrier.edges] = nodes + barrier.alike
        lost = sources[fate[sources] & _LOST != 0]
        senders: dict[int, int] = {}
        failing = cut_off = 0
        for node, site, own_fate in zip(
            lost.tolist(), merged[site_of[lost]].tolist(), fate[lost].tolist(), strict=True
        ):
            own = self._hosts_on[node] & target.peers
            senders[site] = senders.get(site, 0) | own
            failing |= own
            cut_off |= 0 if own_fate & _ARRIVES else own
        self._outcome.note_cut_off(cut_off, target.hosts)
        diagnosis = DropDiagnosis(self._graph, self._paths, target, tables, forwarding)
        by_cause: dict[Cause, int] = {}
        for site in np.unique(merged[sites]).tolist():
            for cause in diagnosis.causes(site) if site < nodes else self._blocking(site - nodes, blocking):
                # A site that lies behind another for every sender is charged with all that fail.
                by_cause[cause] = by_cause.get(cause, 0) | senders.get(site, failing)
        for cause, hosts in by_cause.items():
            self._outcome.note_loss(cause, hosts, target.hosts, is_partial=bool(hosts & ~cut_off))

    def _blocking(self, edge: int, barriers: list[Barrier]) -> list[Cause]:
        """The cause for each port the first time, and after that one for all."""
        causes = next(each.causes[edge] for each in reversed(barriers) if edge in each.causes)
        if causes[0] in self._named:
            return causes[:1]
        self._named.add(causes[0])
        return causes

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
        missed = missed[forwarding.action[graph.tail[missed]] != Action.DISCARD]
        if not len(missed):
            return
        self._outcome.missed_hosts[missed] += (target.hosts & ~REST).bit_count()
        for edge in missed[~self._explained[missed] & (graph.flags[missed] & Flag.UP != 0)].tolist():
            own = forwarding.own.get(node := int(graph.tail[edge]))
            cause: Cause | None
            if isinstance(own, Static):
                cause = blame.by_static(graph.topology.switches[node], own, "takes the place of BGP's equal paths")
            else:
                table = next((each for each in tables if blame.offers(graph, each, edge)), None)
                cause = blame.unused_edge(graph, table, edge) if table else None
            if cause:
                self._explained[edge] = True
                self._outcome.note_unused(cause, edge, for_all=False)


def _split(hosts: int, sets: Iterable[int]) -> list[int]:
    """Into parts that each lie wholly inside or outside each of the sets."""
    parts = [hosts]
    for each in sets:
        parts = [piece for part in parts for piece in (part & each, part & ~each) if piece]
    return parts
