"""The links as arrays of directed edges, each with the BGP settings of the switch that it leaves."""

from collections.abc import Iterator

import numpy as np

from railwright.arrays import offsets
from railwright.devices.audit.reachability._bgp import Flag, Speakers
from railwright.devices.audit.reachability.causes import Cause
from railwright.devices.audit.reachability.policies import NO_POLICY, Policies
from railwright.devices.audit.reachability.sessions import (
    add_password_mismatches,
    blame_own_asn,
    presented_asn,
    state_of,
)
from railwright.devices.audit.reachability.topology import Attachment, Topology
from railwright.devices.model import Bgp, Neighbour
from railwright.devices.policy import MatchPrefix, Policy, PrefixRange, Term

_NO_LIMIT = 2**31 - 1
_UP, _INTERNAL, _CLIENT = int(Flag.UP), int(Flag.INTERNAL), int(Flag.CLIENT)
_COMMUNITIES, _OVERRIDES = int(Flag.SENDS_COMMUNITIES), int(Flag.OVERRIDES_AS)
_CHECKS, _DEFAULT = int(Flag.CHECKS_PEER_AS), int(Flag.ORIGINATES_DEFAULT)
_Row = tuple[int, int, int, int, int, int, int, int]


class Graph:
    def __init__(self, topology: Topology, policies: Policies) -> None:
        self.topology, self.policies = topology, policies
        self.states = [state_of(link) for link in topology.links]
        blame_own_asn(topology.links, self.states)
        add_password_mismatches(topology.links, self.states)
        self._bgps = [switch.config.bgp for switch in topology.switches]
        self._summaries = [_summaries(bgp) for bgp in self._bgps]
        rows = np.array(list(self._rows()), np.int64).reshape(-1, 8)
        order = np.argsort(rows[:, 0], kind="stable")
        place = np.argsort(order)
        columns = rows[order].T
        self._half = order
        """Twice the number of an edge's link, plus 1 if it leaves the far end. Those to the hub come last."""
        self.tail, self.back = columns[0].astype(np.int32), place[order ^ 1].astype(np.int32)
        self.head = self.tail[self.back]
        self.edges_by_link = place.reshape(-1, 2)[: len(self.states)]
        """A row for each, with the edge from its near end first."""
        self.first = offsets(np.bincount(self.tail, minlength=topology.nodes)).astype(np.int32)
        self.flags = columns[1].astype(np.uint8)
        self._asn, self._peer_asn = columns[2].copy(), columns[3].copy()
        self._allowed, self._imports, self._exports, self.limit = (each.astype(np.int32) for each in columns[4:])
        self.not_forwarding = [node for node, switch in enumerate(topology.switches) if not switch.config.forwards]
        self.originates_default = bool((self.flags & _DEFAULT).any())
        self.summary_terms = np.zeros(topology.nodes, np.int32)
        """By node, how many terms in front of its outbound policies stand for its aggregates."""
        self.summary_terms[: topology.hub] = list(map(len, self._summaries))

    def speakers(self) -> Speakers:
        """Once all policies have their numbers."""
        bgps = [*self._bgps, *[None] * (self.topology.nodes - self.topology.hub)]
        own_asn = np.array([bgp.asn if bgp else _stand_in_asn(node) for node, bgp in enumerate(bgps)], np.int64)
        max_paths = np.array([min((bgp and bgp.max_paths) or _NO_LIMIT, _NO_LIMIT) for bgp in bgps], np.int32)
        relaxed = np.array([not bgp or bgp.multipath_relax for bgp in bgps], np.uint8)
        sessions = self.flags, self._asn, self._peer_asn, self._allowed, self._imports, self._exports
        reads_path = np.array(self.policies.reads_path, np.uint8)
        return Speakers(self.first, self.head, self.back, *sessions, own_asn, max_paths, relaxed, reads_path)

    def link_of(self, edge: int) -> int | None:
        """None between a stand-in and the hub."""
        link = int(self._half[edge]) // 2
        return link if link < len(self.states) else None

    def end(self, edge: int) -> Attachment | None:
        """The interface by which it leaves, unless a stand-in has that."""
        if (link := self.link_of(edge)) is None:
            return None
        return self.topology.links[link].far if self._half[edge] % 2 else self.topology.links[link].near

    def neighbour(self, edge: int) -> Neighbour | None:
        if (link := self.link_of(edge)) is None:
            return None
        return self.states[link].far if self._half[edge] % 2 else self.states[link].near

    def faults(self, edge: int) -> list[Cause]:
        link = self.link_of(edge)
        return [] if link is None else [*self.states[link].link_faults, *self.states[link].session_faults]

    def close(self, edge: int, cause: Cause) -> None:
        link = self.link_of(edge)
        assert link is not None
        self.states[link].session_faults.append(cause)
        self.flags[[edge, self.back[edge]]] = 0

    def policy(self, edge: int, outbound: bool) -> Policy | None:
        if (neighbour := self.neighbour(edge)) is None:
            return None
        return self._outbound(int(self.tail[edge]), neighbour) if outbound else neighbour.imports

    def _outbound(self, node: int, neighbour: Neighbour) -> Policy | None:
        if not (summaries := self._summaries[node]):
            return neighbour.exports
        policy = neighbour.exports or Policy("", (Term("permit"),))
        return policy._replace(terms=(*summaries, *policy.terms))

    def _rows(self) -> Iterator[_Row]:
        hub, switches = self.topology.hub, self.topology.switches
        for link, (link_faults, session_faults, one, other) in zip(self.topology.links, self.states, strict=True):
            node, far_node = link.near.node, link.far_node
            if link_faults or session_faults or one is None:
                yield from ((end, 0, 0, 0, 0, NO_POLICY, NO_POLICY, _NO_LIMIT) for end in (node, far_node))
                continue
            asn = presented_asn(switches[node], one)
            if other:
                far_asn = presented_asn(switches[far_node], other)
                yield self._row(node, one, asn, far_asn)
                yield self._row(far_node, other, far_asn, asn)
            else:
                yield self._row(node, one, asn, one.asn or _stand_in_asn(far_node))
                yield _stand_in_row(far_node, asn, is_internal=one.asn == asn)
        for node in self.topology.stand_ins.values():
            yield _stand_in_row(node, _stand_in_asn(hub))
            yield _stand_in_row(hub, _stand_in_asn(node))

    def _row(self, node: int, own: Neighbour, asn: int, peer_asn: int) -> _Row:
        bgp, number = self._bgps[node], self.policies.number
        assert bgp is not None
        flags = (
            _UP
            | (_INTERNAL if asn == peer_asn else 0)
            | (_CLIENT if own.is_reflector_client else 0)
            | (_COMMUNITIES if own.sends_communities else 0)
            | (_OVERRIDES if own.as_override else 0)
            | (_CHECKS if bgp.checks_peer_as else 0)
            | (_DEFAULT if own.originates_default else 0)
        )
        limit = min(own.most_prefixes or _NO_LIMIT, _NO_LIMIT)
        return (
            node,
            flags,
            asn,
            peer_asn,
            own.allow_own_as,
            number(own.imports),
            number(self._outbound(node, own)),
            limit,
        )


def _stand_in_asn(node: int) -> int:
    """One that no switch has."""
    return -1 - node


def _stand_in_row(node: int, peer_asn: int, is_internal: bool = False) -> _Row:
    """Inside an AS it reflects routes."""
    flags = _UP | _COMMUNITIES | (_INTERNAL | _CLIENT if is_internal else 0)
    return node, flags, _stand_in_asn(node), peer_asn, 0, NO_POLICY, NO_POLICY, _NO_LIMIT


def _summaries(bgp: Bgp | None) -> tuple[Term, ...]:
    """The terms by which aggregates hold back the routes inside them."""
    if bgp is None:
        return ()
    return tuple(
        Term("deny", (MatchPrefix((PrefixRange(True, each.network, each.network.prefixlen + 1, 32),)),), line=each.line)
        for each in bgp.origins
        if each.summary_only and each.network
    )
