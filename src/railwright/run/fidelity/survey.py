"""A run on the flow engine, and what it shows of where packets could change the answer."""

from copy import copy
from functools import cached_property

import numpy as np

from railwright.arrays import Flags, Floats
from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.engine.packet.size import HopCount
from railwright.engine.trace import Trace, critical_path
from railwright.fabric.network import NETWORK_ROLES, Fabric, Network
from railwright.results.findings.packets.pairs import doubt_about
from railwright.schedule import Operations, Overhead, Pattern, Transfers

SLOWED = 1.01
"""An operation's time over that which its senders alone allow."""
NEGLIGIBLE = 0.005
"""Of the time of all operations."""
ROUGH = 0.1
"""Likewise."""
NEARLY_FULL = 0.8
"""Of the run, for which a link sends."""
UNEVEN = 0.1
"""Of a stream's length, for which an arrival may be early or late. A few hundred Poisson arrivals stay within it."""
LONG_PATH_S = 20e-6
"""One way. Transports' defaults are made for less."""


def moving_s(operations: Operations, trace: Trace) -> Floats:
    """How long each operation's data took to leave, its rate limit included."""
    return np.maximum(trace.bottlenecks.moving_s, limit_s(operations))


def limit_s(operations: Operations) -> Floats:
    s_per_byte = operations.overhead[:, Overhead._fields.index("s_per_byte")]
    return np.asarray(operations.size_bytes * operations.steps * s_per_byte)


def queueing_links(fabric: Fabric) -> Flags:
    """Those of switches. A NIC or a GPU sends no more than its link takes."""
    flags = np.zeros(fabric.links, bool)
    for network in fabric.scale_out:
        flags[fabric.links_of(network)] = network.graph.link_src >= network.graph.first_forwarder
    return flags


class Survey:
    """Its arrays have one value per operation of the engine, which has run to its end."""

    def __init__(self, fabric: Fabric, transfers: Transfers, seed: int, engine: FlowEngine, trace: Trace) -> None:
        self.fabric, self.transfers, self.seed = fabric, transfers, seed
        self.engine, self.trace = engine, trace
        self.operations = engine.log.operations()
        self._limited = engine.log.limited(self.operations)
        self.hops = HopCount(engine.log).of(self.operations)
        self.began_s = trace.start_s + self.operations.duration_s
        """When its data began to move."""
        self.moving_s = moving_s(self._limited, trace)

    @cached_property
    def networks(self) -> list[Network]:
        """Those that carried traffic."""
        roles = np.unique(self.transfers.network[self.operations.transfer_set[self.hops > 0]])
        return list(dict.fromkeys(self.fabric.network(NETWORK_ROLES[role]) for role in roles))

    @cached_property
    def unhindered_s(self) -> Floats:
        """How long its data would take to leave if only its own senders limited it."""
        log = self.engine.log
        at_senders = log.sets.slowest_among(~queueing_links(self.fabric))
        return np.maximum(log.sending_s(at_senders), limit_s(self._limited))

    @cached_property
    def suspects(self) -> Flags:
        """Whether it may take another time as packets."""
        suspects = np.zeros(len(self.hops), bool)
        sets = self.operations.transfer_set
        role, pattern = np.append(self.transfers.network, 0)[sets], np.append(self.transfers.pattern, 0)[sets]
        for network in self.networks:
            own = [NETWORK_ROLES.index(name) for name, each in self.fabric.roles.items() if each is network]
            on_it = np.isin(role, own) & (self.hops > 0)
            suspects |= on_it if self._always_in_doubt(network) else self._held_up(network, on_it)
            if network.transport.answers_queues:
                # Its senders meet by chance, and congestion control answers queues that flows never show.
                suspects |= on_it & (pattern == Pattern.ALL_TO_ALL)
        return suspects

    @cached_property
    def is_unusual(self) -> bool:
        """Whether even a lone flow might fall short of its link, for too small a window or too few credits."""
        tail_s = self.engine.log.sets.timing.tail_s[self.operations.transfer_set[self.hops > 0]]
        transports = [each.transport for each in self.networks if each.transport.has_queue_effects]
        return any(each != type(each)() or tail_s.max() > LONG_PATH_S for each in transports)

    @property
    def loses(self) -> bool:
        """Whether any link loses packets at random."""
        return any(each.loss for each in self.fabric.faults.cables)

    @property
    def has_stalls(self) -> bool:
        """Whether flows may stop, for a loss or an outage. They then leave their links to others."""
        return self.loses or len(self.fabric.faults.changes) > 1

    @property
    def can_follow_backlog(self) -> bool:
        """Whether flows on slower links can show how the backlog of a stream of arrivals grows."""
        return not len(self.operations.before) and not self.has_stalls

    @cached_property
    def is_even(self) -> bool:
        """Whether its suspects are lone flows, and flows arrive at one rate, so that any stretch is like another."""
        began_s = np.sort(self.began_s[self.hops > 0])
        off_s = np.abs(began_s - np.linspace(began_s[0], began_s[-1], len(began_s))).max()
        are_lone = (self.transfers.rows[self.operations.transfer_set[self.suspects]] == 1).all()
        return bool(are_lone and off_s <= UNEVEN * np.ptp(began_s))

    def doubting_all(self) -> "Survey":
        """A copy that suspects every operation that crosses a network."""
        doubting = copy(self)
        doubting.suspects = self.hops > 0
        return doubting

    @cached_property
    def is_rough(self) -> bool:
        """Whether the flow engine simplifies what it ran: senders' turns, a chain's filling, or hosts that forward."""
        if any(not network.graph.first_forwarder for network in self.networks):
            return True
        sets, moved = self.operations.transfer_set, self.hops > 0
        timing, max_share = self.engine.log.sets.timing, self.engine.log.sets.max_share
        size_bytes, slice_bytes = self.operations.size_bytes[moved], self.operations.slice_bytes[moved]
        slice_share = np.minimum(slice_bytes / (size_bytes * max_share[sets[moved]]).clip(1), 1)
        filling_s = (timing.depth[sets[moved]] - 1) * slice_share * self.moving_s[moved]
        shared_s = (self.moving_s - self.unhindered_s)[moved].clip(0)
        return bool((filling_s + shared_s).sum() > ROUGH * (self.trace.delivered_s - self.trace.start_s).sum())

    @cached_property
    def critical(self) -> Flags:
        """Whether the run waited for it. Without dependencies, every operation counts."""
        return critical_path(self.trace) if len(self.operations.before) else np.ones(len(self.hops), bool)

    def _always_in_doubt(self, network: Network) -> bool:
        faults = self.fabric.faults
        if network.name in {each.network for each in faults.cables} | {each.network for each in faults.port_overrides}:
            return True
        if not network.transport.answers_queues:
            return False
        return doubt_about(network) is not None or (network.balancer.per_packet and self._fills_uplinks(network))

    def _fills_uplinks(self, network: Network) -> bool:
        """Packets that are spread over nearly full links queue by chance, and congestion control answers that."""
        own, between = self.fabric.links_of(network), network.graph.between_switches
        busy_s = (self.trace.link_bytes[own] / self.fabric.link_payload_bytes_per_s[own])[between]
        return bool(busy_s.max(initial=0) > NEARLY_FULL * self.trace.delivered_s.max())

    def _held_up(self, network: Network, on_it: Flags) -> Flags:
        """Those that queue and, where queues back up, all that move meanwhile, since pauses may spread to them."""
        queued = self._queued(network, on_it)
        if not (network.transport.backs_up and queued.any()):
            return queued
        began_s, ended_s = self.began_s, self.trace.delivered_s
        begun = np.searchsorted(np.sort(began_s[queued]), ended_s, side="left")
        over = np.searchsorted(np.sort(ended_s[queued]), began_s, side="right")
        return queued | (on_it & (begun > over))

    def _queued(self, network: Network, on_it: Flags) -> Flags:
        slowed = on_it & (self.moving_s > SLOWED * self.unhindered_s)
        if not network.transport.has_queue_effects:
            return np.zeros(len(slowed), bool)
        # Credits lose nothing and never slow a sender for longer than its queue lasts, so a slight queue stays slight.
        all_s = (self.trace.delivered_s - self.trace.start_s).sum()
        tolerated_s = 0.0 if network.transport.answers_queues else NEGLIGIBLE * all_s
        if (self.moving_s - self.unhindered_s)[slowed].sum() <= tolerated_s:
            return np.zeros(len(slowed), bool)
        if (self.engine.log.sending_s(self.engine.log.sets.slowest_s_per_byte) > SLOWED * self.unhindered_s)[
            slowed
        ].any():
            return slowed
        # Operations that take turns at their own NICs slow each other without a queue.
        slowed &= self.moving_s > SLOWED * self._without_switches_s
        return slowed & bool((self.moving_s - self._without_switches_s)[slowed].sum() > tolerated_s)

    @cached_property
    def _without_switches_s(self) -> Floats:
        trace = run_to_end(self.engine.again(unlimited=queueing_links(self.fabric)), self.operations)
        return moving_s(self._limited, trace)
