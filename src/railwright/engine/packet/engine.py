"""Joins the layout, the rows and the compiled loop."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints
from railwright.engine._agenda import Agenda
from railwright.engine.changes import Changes
from railwright.engine.flow import FlowEngine
from railwright.engine.flow.conditions import fabric_under, require_routes
from railwright.engine.flow.ledger import Ledger
from railwright.engine.flow.lowering import Lowered, lower
from railwright.engine.flow.router import Router
from railwright.engine.packet.bottlenecks import bottlenecks_of, possible_paths
from railwright.engine.packet.core._faults import impair
from railwright.engine.packet.core._monitor import Monitor
from railwright.engine.packet.core._runs import Runs
from railwright.engine.packet.core._windows import Windows
from railwright.engine.packet.core._world import Hardware
from railwright.engine.packet.layout import Layout
from railwright.engine.packet.local import LocalTimes
from railwright.engine.packet.options import PacketOptions
from railwright.engine.packet.polling import Poller
from railwright.engine.packet.protocols import PS
from railwright.engine.packet.record import record_of
from railwright.engine.packet.rows import row_tables
from railwright.engine.packet.size import HopCount, too_large, too_many_resends
from railwright.engine.packet.stall import stalled
from railwright.engine.packet.watchdog import Watchdog
from railwright.engine.trace import Trace
from railwright.fabric.failures.damage import Rerouter
from railwright.fabric.failures.faults import HEALTHY, Condition
from railwright.fabric.network import NETWORK_ROLES, Fabric
from railwright.schedule import Operations, Pattern, Transfers

TURNS_BETWEEN_REPORTS = 50_000
PATIENCE_TIMEOUTS = 16
LEAST_PATIENCE_PS = 10**11
FINEST_SAMPLES_PS = 250_000


class _Machine(NamedTuple):
    layout: Layout
    hardware: Hardware
    runs: Runs
    monitor: Monitor
    windows: Windows
    watchdog: Watchdog


class PacketEngine:
    """See `Engine`. It notices that an operation has completed up to one window late, a microsecond or so."""

    def __init__(self, fabric: Fabric, transfers: Transfers, seed: int, options: PacketOptions) -> None:
        self._poller: Poller | None = None
        self._fabric, self._transfers, self._seed = fabric, transfers, seed
        self._options = options
        flow = FlowEngine(fabric.healthy, transfers, seed)
        self._ledger = Ledger(flow.ledger.router, flow.ledger.sets)
        self._hop_count, self._hops = HopCount(self._ledger), 0.0
        self._simulated = (self._hop_count.per_packet[:-1] > 0) | (transfers.pattern == Pattern.TOGETHER)
        self._local = LocalTimes(flow, ~self._simulated)
        self._agenda = Agenda(len(transfers))
        self._changes, self._now_s = Changes(fabric.faults), 0.0

    @cached_property
    def _machine(self) -> _Machine:
        """Built only once the first operations have passed the limit on size."""
        roles = [NETWORK_ROLES[role] for role in np.unique(self._transfers.network)] or ["backend"]
        layout = Layout(self._fabric, list(dict.fromkeys(map(self._fabric.network, roles))))
        hardware = Hardware(layout, layout.tables(HEALTHY), self._seed)
        watchdog = Watchdog(layout)
        runs = Runs(hardware, row_tables(self._ledger.router, layout, self._transfers, self._simulated))
        monitor = Monitor(hardware, max(layout.window_ps, FINEST_SAMPLES_PS))
        if self._options.poll_s is not None:
            self._poller = Poller(layout, hardware, self._options.poll_s)
            monitor.call(self._poller)
        timeout_ps = max(protocol.timeout_ps + protocol.longest_wait_ps for protocol in layout.protocols)
        patience_ps = min(max(PATIENCE_TIMEOUTS * timeout_ps, LEAST_PATIENCE_PS), 2**62) + 2 * watchdog.longest_ps
        windows = Windows(self._agenda, runs, monitor, layout.window_ps, patience_ps, self._options.threads)
        return _Machine(layout, hardware, runs, monitor, windows, watchdog)

    @property
    def now_s(self) -> float:
        return self._now_s

    def submit(self, operations: Operations) -> None:
        operations.check(self._agenda.size, len(self._transfers))
        self._hops += float(self._hop_count.of(operations).sum())
        if self._hops > self._options.max_hops:
            raise too_large(self._hops, self._options.max_hops)
        self._agenda.submit(self._local.as_durations(operations), self._now_s)
        self._ledger.add(operations)
        if self._changes.lasts:
            self._require_routes(operations.transfer_set)

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        layout, hardware, runs, _, windows, watchdog = self._machine
        changes, unfinished = self._changes, True
        while unfinished:
            if self._poller:  # Before a failure or the watchdog acts.
                self._poller(windows.clock, windows.clock)
            changes.catch_up(self._now_s, self._apply)
            watchdog.poll(hardware, windows, self._now_s)
            # Nothing is stuck while a change may yet free it.
            patient_from_s = changes.next_s if changes.next_s < np.inf else changes.since_s
            break_s = min(changes.next_s, watchdog.next_s)
            unfinished = windows.advance(until_s, completions, TURNS_BETWEEN_REPORTS, break_s, patient_from_s)
            self._now_s = windows.clock / PS
            if unfinished:
                self._review(windows.counters())
        if windows.stalled:
            raise stalled(layout, hardware, runs, windows.last_progress / PS)
        return self._agenda.take_completed()

    def trace(self) -> Trace:
        layout, hardware, _, monitor, windows, watchdog = self._machine
        packets = record_of(layout, hardware, monitor, windows, self._fabric.links)
        one_priority = bool((self._transfers.priority < 0).all())
        polled = self._poller.record(windows.clock, self._fabric.links, one_priority) if self._poller else None
        packets = replace(packets, alarms=tuple(watchdog.alarms), polled=polled)
        start_s, delivered_s, acknowledged_s, cause = self._agenda.history()
        link_bytes = self._ledger.link_bytes()
        link_bytes[layout.ports.link] = packets.links.sent_bytes[layout.ports.link]
        fabric = fabric_under(self._fabric, self._changes.settled, Rerouter()) if self._fabric.faults.cables else None
        paths = possible_paths(fabric or self._ledger.router.fabric, self._transfers, self._ledger)
        moving_s = delivered_s - start_s - self._ledger.duration_s
        bottlenecks = bottlenecks_of(self._ledger, paths, moving_s, link_bytes, packets.links)
        return Trace(start_s, delivered_s, acknowledged_s, cause, bottlenecks, link_bytes, packets)

    def _review(self, counters: dict[str, int]) -> None:
        first_sends, again = counters["packet_hops"], counters["retransmits"] / max(counters["packets"], 1)
        if first_sends * (1 + again) > self._options.max_hops:
            raise too_many_resends(again, self._options.max_hops)
        if self._hops:
            self._options.progress(min(first_sends / self._hops, 1))

    def _apply(self, condition: Condition) -> None:
        layout, hardware, _, _, windows, _ = self._machine
        hardware.route_by(layout.tables(condition))
        windows.intervene(lambda: impair(hardware, *layout.impairments(condition)))
        if self._changes.lasts and self._agenda.size:
            self._require_routes(self._ledger.owner[self._agenda.unsent()])

    @cached_property
    def _last_routes(self) -> tuple[Fabric, Lowered]:
        fabric = fabric_under(self._fabric, self._changes.condition, Rerouter())
        return fabric, lower(Router(fabric, self._seed), self._transfers)

    def _require_routes(self, needed: Ints) -> None:
        fabric, sets = self._last_routes
        require_routes(fabric, self._transfers, sets, needed, self._changes.since_s)
