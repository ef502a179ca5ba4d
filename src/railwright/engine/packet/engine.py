"""Joins the layout, the transfer tables and the compiled event loop."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints, offsets
from railwright.cancellation import checkpoint
from railwright.engine._dependencies import DependencyTracker
from railwright.engine.base import Progress
from railwright.engine.fault_timeline import FaultTimeline
from railwright.engine.flow import FlowEngine
from railwright.engine.flow.failures import fabric_under, require_routes
from railwright.engine.flow.operation_log import OperationLog
from railwright.engine.flow.routed_sets import RoutedSets, route_sets
from railwright.engine.flow.router import Router
from railwright.engine.packet.bottlenecks import bottlenecks_of, possible_paths
from railwright.engine.packet.core._event_loop import EventLoop
from railwright.engine.packet.core._faults import impair
from railwright.engine.packet.core._hardware import Hardware
from railwright.engine.packet.core._monitor import Monitor
from railwright.engine.packet.core._operations import ActiveOperations
from railwright.engine.packet.core._skipping import read_progress, skip, wait
from railwright.engine.packet.layout import Layout
from railwright.engine.packet.local import LocalTimes
from railwright.engine.packet.polling import Poller
from railwright.engine.packet.protocols import PS
from railwright.engine.packet.record import record_of
from railwright.engine.packet.size import HopCount, too_large, too_many_resends
from railwright.engine.packet.stall import stalled
from railwright.engine.packet.transfer_tables import Legs, TransferTables, legs_of, transfer_tables, used_links
from railwright.engine.packet.watchdog import Watchdog
from railwright.engine.trace import Trace
from railwright.fabric.failures.faults import FaultState
from railwright.fabric.network import NETWORK_ROLES, Fabric
from railwright.schedule import Operations, Pattern, Transfers

STEPS_BETWEEN_REPORTS = 5_000
"""Some tens of milliseconds, which is how long a cancelled run goes on."""
LEAST_STEPS = 50
STALL_TIMEOUTS = 16
MIN_STALL_TIMEOUT_PS = 10**11
FINEST_SAMPLES_PS = 250_000


class PacketOptions(NamedTuple):
    max_hops: int
    threads: int = 1
    progress: Progress = lambda done: None
    poll_s: float | None = None
    """The interval of a `Poller`, if counters are to be kept over time."""


class FlowProgress(NamedTuple):
    """One value per flow, which is one queue pair of a transfer, and all 0 unless its operation is running.

    Amounts are in packets or, for a transfer that stays inside its scale-up domain, in slices.
    """

    arrived: Floats
    """Or skipped. Where others wait for its data, only what is in order counts."""
    unsent: Floats
    """What could be skipped."""
    per_slice: Floats
    timeout_s: Floats
    """When it will time out, if it makes no more progress."""
    starved: Flags
    """Whether all that it was given has arrived."""
    on_network: Flags


class _Core(NamedTuple):
    layout: Layout
    hardware: Hardware
    ops: ActiveOperations
    monitor: Monitor
    loop: EventLoop
    watchdog: Watchdog


class PacketEngine:
    """See `Engine`. It notices that an operation has completed up to one lookahead late, a microsecond or so."""

    def __init__(self, fabric: Fabric, transfers: Transfers, seed: int, options: PacketOptions) -> None:
        self._poller: Poller | None = None
        self._fabric = fabric
        self._transfers = transfers
        self._seed = seed
        self._options = options
        flow = FlowEngine(fabric.healthy, transfers, seed)
        self._log = OperationLog(flow.log.router, flow.log.sets)
        self._hop_count, self._hops = HopCount(self._log), 0.0
        self._simulated = (self._hop_count.per_packet[:-1] > 0) | (transfers.pattern == Pattern.TOGETHER)
        self._local = LocalTimes(flow, ~self._simulated)
        self._tracker = DependencyTracker(len(transfers))
        self._timeline = FaultTimeline(fabric.faults)
        self._now_s = 0.0
        self.sent_over_time = [(0.0, 0)]
        """The time, and the packets sent by then without resends, at each step of `run_hops`."""
        self._skipped_s = 0.0  # Failures keep to the time that has passed, and the loop's clock leaves this out.

    @cached_property
    def _legs(self) -> Legs:
        return legs_of(self._log.router, self._transfers, self._simulated)

    @cached_property
    def _layout(self) -> Layout:
        """Where routes never change and no port is polled, it leaves out the cables that no packet can reach."""
        roles = [NETWORK_ROLES[role] for role in np.unique(self._transfers.network)] or ["backend"]
        networks = list(dict.fromkeys(map(self._fabric.network, roles)))
        (_, fault_state), *later = self._fabric.faults.changes
        if later or self._options.poll_s is not None:
            return Layout(self._fabric, networks)
        router = Router(fabric_under(self._fabric, fault_state), self._seed)
        used = {each: used_links(router, self._transfers, self._legs, each) for each in networks}
        return Layout(self._fabric, networks, {each: links for each, links in used.items() if links is not None})

    @cached_property
    def _tables(self) -> TransferTables:
        return transfer_tables(self._log.router, self._layout, self._transfers, self._legs)

    @cached_property
    def _core(self) -> _Core:
        """Built only once the first operations have passed the limit on size."""
        layout = self._layout
        hardware = Hardware(layout, layout.tables(self._fabric.faults.changes[0][1]), self._seed)
        watchdog = Watchdog(layout)
        ops = ActiveOperations(hardware, self._tables)
        monitor = Monitor(hardware, max(layout.lookahead_ps, FINEST_SAMPLES_PS))
        if self._options.poll_s is not None:
            self._poller = Poller(layout, hardware, self._options.poll_s)
            monitor.set_poller(self._poller)
        timeout_ps = max(protocol.timeout_ps + protocol.longest_wait_ps for protocol in layout.protocols)
        stall_timeout_ps = min(max(STALL_TIMEOUTS * timeout_ps, MIN_STALL_TIMEOUT_PS), 2**62) + 2 * watchdog.longest_ps
        stall_timeout_ps += 2 * max(protocol.max_timeout_ps for protocol in layout.protocols)
        loop = EventLoop(self._tracker, ops, monitor, layout.lookahead_ps, stall_timeout_ps, self._options.threads)
        return _Core(layout, hardware, ops, monitor, loop, watchdog)

    @property
    def now_s(self) -> float:
        return self._now_s

    def submit(self, operations: Operations) -> None:
        operations.check(self._tracker.size, len(self._transfers))
        self._hops += float(self._hop_count.of(operations).sum())
        if self._hops > self._options.max_hops:
            raise too_large(self._hops, self._options.max_hops)
        self._tracker.submit(self._local.as_durations(operations), self._now_s)
        self._log.add(operations)
        if self._timeline.has_permanent_faults:
            self._require_routes(operations.transfer_set)

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        while self._step(until_s, completions, STEPS_BETWEEN_REPORTS):
            self._check_and_report()
        return self._tracker.take_completed()

    def _step(self, until_s: float, completions: int, steps: int) -> bool:
        """Whether `advance` has more to do."""
        layout, hardware, ops, _, loop, watchdog = self._core
        timeline = self._timeline
        checkpoint()
        if self._poller:  # Before a failure or the watchdog acts.
            self._poller(loop.clock, loop.clock)
        timeline.catch_up(self._now_s + self._skipped_s, self._apply)
        watchdog.poll(hardware, loop, self._now_s)
        # Nothing is stuck while a change may yet free it.
        stall_from_s = (timeline.next_s if timeline.next_s < np.inf else timeline.since_s) - self._skipped_s
        unfinished = loop.advance(until_s, completions, steps, min(self.next_change_s, watchdog.next_s), stall_from_s)
        self._now_s = loop.clock / PS
        if loop.stalled:
            raise stalled(layout, hardware, ops, loop.last_progress / PS + self._skipped_s)
        return unfinished

    @property
    def expected_hops(self) -> float:
        """Of all that was submitted, if nothing is sent twice."""
        return self._hops

    @property
    def counters(self) -> dict[str, int]:
        return self._core.loop.counters()

    @property
    def hops(self) -> float:
        """So far, resends included."""
        counters = self.counters
        return counters["packet_hops"] * (1 + counters["retransmits"] / max(counters["packets"], 1))

    @property
    def timeout_s(self) -> float:
        """Of a flow that has not backed off."""
        return max(protocol.timeout_ps for protocol in self._layout.protocols) / PS

    @property
    def next_change_s(self) -> float:
        """When a failure next begins or ends, by this engine's clock."""
        return self._timeline.next_s - self._skipped_s

    def run_hops(self, hops: float) -> bool:
        """Runs about so many more. Returns whether there is more to run."""
        done = self.hops
        enough, steps = done + hops, LEAST_STEPS
        while self._step(np.inf, 2**31 - 1, steps):
            before, done = done, self.hops
            self.sent_over_time.append((self._now_s, self.counters["packets"]))
            if done >= enough:
                return True
            fitting = steps * (enough - done) / max(done - before, 1)
            steps = int(max(min(fitting, 4 * steps, STEPS_BETWEEN_REPORTS), LEAST_STEPS))
        return False

    def flows_by_operation(self) -> tuple[Ints, Ints]:
        """How many values each has in `FlowProgress`, and how many of them belong to one transfer."""
        queue_pairs = self._tables.queue_pairs[self._log.owner]
        return np.diff(self._tables.first)[self._log.owner] * queue_pairs, queue_pairs

    def progress(self) -> FlowProgress:
        arrived, unsent, per_slice, timeout_s, starved, on_network = read_progress(
            self._core.ops, offsets(self.flows_by_operation()[0])
        )
        return FlowProgress(arrived, unsent, per_slice, timeout_s, starved > 0, on_network > 0)

    def skip(self, wanted: Floats, waiting: Flags, span_s: float) -> None:
        """Lets a span pass unsimulated. Each flow delivers what is wanted, as far as its producers allow, and those
        that are `waiting` come that much nearer to their timeouts."""
        ops, first = self._core.ops, offsets(self.flows_by_operation()[0])

        def change() -> None:
            wait(ops, first, waiting.view(np.uint8), round(span_s * PS))
            skip(ops, first, wanted, span_s * PS)

        self._core.loop.modify_ports(change)
        self._skipped_s += span_s

    def trace(self) -> Trace:
        layout, hardware, _, monitor, loop, watchdog = self._core
        packets = record_of(layout, hardware, monitor, loop, self._fabric.links)
        one_priority = bool((self._transfers.priority < 0).all())
        polled = self._poller.record(loop.clock, self._fabric.links, one_priority) if self._poller else None
        packets = replace(packets, alarms=tuple(watchdog.alarms), polled=polled)
        start_s, delivered_s, acknowledged_s, cause = self._tracker.history()
        link_bytes = self._log.link_bytes()
        for network in layout.networks:  # The log has the healthy routes, and a link without a port carried nothing.
            link_bytes[self._fabric.links_of(network)] = 0
        link_bytes[layout.ports.link] = packets.links.sent_bytes[layout.ports.link]
        fabric = self._log.router.fabric
        if self._fabric.faults.cables:
            fabric = fabric_under(self._fabric, self._timeline.lasting_state)
        paths = possible_paths(fabric, self._transfers, self._log)
        moving_s = delivered_s - start_s - self._log.duration_s
        bottlenecks = bottlenecks_of(self._log, paths, moving_s, link_bytes, packets.links)
        return Trace(start_s, delivered_s, acknowledged_s, cause, bottlenecks, link_bytes, packets)

    def _check_and_report(self) -> None:
        counters = self.counters
        if self.hops > self._options.max_hops:
            raise too_many_resends(counters["retransmits"] / max(counters["packets"], 1), self._options.max_hops)
        if self._hops:
            self._options.progress(min(counters["packet_hops"] / self._hops, 1))

    def _apply(self, fault_state: FaultState) -> None:
        layout, hardware, _, _, loop, _ = self._core
        if self._timeline.since_s:  # The first are there already.
            hardware.route_by(layout.tables(fault_state))
        loop.modify_ports(lambda: impair(hardware, *layout.impairments(fault_state)))
        if self._timeline.has_permanent_faults and self._tracker.size:
            self._require_routes(self._log.owner[self._tracker.unsent()])

    @cached_property
    def _last_routes(self) -> tuple[Fabric, RoutedSets]:
        fabric = fabric_under(self._fabric, self._timeline.fault_state)
        return fabric, route_sets(Router(fabric, self._seed), self._transfers)

    def _require_routes(self, needed: Ints) -> None:
        fabric, sets = self._last_routes
        require_routes(fabric, self._transfers, sets, needed, self._timeline.since_s)
