"""A packet run within a budget: it measures each flow's rate for a while, skips ahead at those rates, and repeats.

Skipping takes data off what flows have yet to send, so queues, rates and timers carry on as they were. The start and
the end of every operation run as packets, and so count once.
"""

from dataclasses import dataclass, replace

import numpy as np

from railwright.arrays import Floats, sum_by
from railwright.engine.packet.engine import PacketEngine, PacketOptions
from railwright.engine.packet.steady_rates import SteadyRates, Window, rate_over_cycles
from railwright.engine.trace import Trace
from railwright.fabric.failures.faults import Faults
from railwright.fabric.network import Fabric
from railwright.schedule import Operations, Transfers

# In shares of the budget.
WARM_UP = 0.2
FIRST_WINDOW = 0.2
LOSSY_WARM_UP = 0.12
LOSSY_WINDOW = 0.7
"""Under random loss, traffic stops and starts with its timeouts, so one long window tells more than several."""
LONGEST_WINDOW = 0.06
SHORTEST_WINDOW = 0.02
FORWARDING_WINDOW = 0.12
"""Rings and trees advance by whole slices, which a shorter window counts too coarsely."""
NEARLY_FITS = 1.4
"""A run of up to so many hops skips nothing, since skipping would save little."""
FEW_CHANGES = 8
"""So many beginnings and ends of failures are never skipped, even over budget. Those of a flapping link may be."""
GIVE_UP = 3
"""Only senders that resend without end get there."""

POLLS = 12
"""In a window. An even number, so that it has two halves."""
SETTLING = 0.5
"""Of a window. It runs unmeasured after a skip that ends flows, while their queues drain and the others speed up."""
FINISHING = 0.12
"""A skip stops where this share of the flows has ended, since the rest may then go faster."""
HASTE = 4
"""That share grows by this for each budget that is overspent."""
LONGEST_SKIP = 2
"""Times what would spread the windows evenly."""
LEAST_CYCLES = 1.1
"""Of timeouts, to tell their mean rate."""
RISING = 1.05
"""From the first half of a window to the second. A rate that gains so much has not yet settled."""
DRIFT = 0.05
"""Of the skipped time: how far rates that look steady may still move."""


@dataclass(frozen=True)
class FastForwarded:
    trace: Trace
    """With the skipped time added to each operation."""
    error_s: Floats
    """Per operation: how far skipping, or the luck of random losses, may have moved its end."""
    simulated_s: float
    hops: float


def fast_forward(
    fabric: Fabric, transfers: Transfers, operations: Operations, seed: int, budget: float, threads: int = 1
) -> FastForwarded:
    """Every operation must have a set that crosses a network."""
    engine = PacketEngine(fabric, transfers, seed, PacketOptions(2**62, threads))
    engine.submit(operations)
    return _FastForward(engine, fabric.faults, transfers, operations, budget).run()


class _FastForward:
    def __init__(
        self, engine: PacketEngine, faults: Faults, transfers: Transfers, operations: Operations, budget: float
    ) -> None:
        # An outage or a storm stalls a flow once, and its wait is followed. Losses strike by chance, again and again.
        self._loss = max((each.loss for each in faults.cables), default=0.0)
        self._loses = self._loss > 0
        self._follows_stalls = len(faults.changes) > 1 and not self._loses
        self._has_few_changes = len(faults.changes) <= FEW_CHANGES + 1
        self._engine, self._release_s, self._budget = engine, operations.release_s, budget
        sets = operations.transfer_set
        self._rates = SteadyRates(transfers, sets, *engine.flows_by_operation())
        # One value per flow.
        self._owed = np.zeros(len(self._rates.operation))
        self._last_rate = np.zeros(len(self._owed))
        self._underused_s = 0.0
        """For how long, in the last skip, the flows that ended in it left their links to the others."""
        self._has_ended_flows = False
        # One value per operation.
        self._skipped_s = np.zeros(len(sets))
        self._variance = np.zeros(len(sets))

    def run(self) -> FastForwarded:
        engine, budget = self._engine, self._budget
        warm_up, first_window = (LOSSY_WARM_UP, LOSSY_WINDOW) if self._loses else (WARM_UP, FIRST_WINDOW)
        running = engine.run_hops((NEARLY_FITS if engine.expected_hops <= NEARLY_FITS * budget else warm_up) * budget)
        while running and engine.now_s < self._release_s.max() and engine.hops < GIVE_UP * budget:
            running = engine.run_hops(SHORTEST_WINDOW * budget)
        share = first_window if engine.hops < budget / 2 else LONGEST_WINDOW
        while running and engine.hops < GIVE_UP * budget:
            change_s = engine.next_change_s
            window = self._measure(share * budget)
            # Rates from before a failure say nothing of those after it.
            if window and (change_s == engine.next_change_s or not self._stops_at_changes):
                self._skip(window)
            share = float(np.clip((1 - engine.hops / budget) / 6, SHORTEST_WINDOW, LONGEST_WINDOW))
            if self._rates.forwards.any():
                share = FORWARDING_WINDOW
            running = window is not None
        trace = engine.trace()
        trace = replace(
            trace,
            delivered_s=trace.delivered_s + self._skipped_s,
            acknowledged_s=trace.acknowledged_s + self._skipped_s,
        )
        error_s = self._error_s(trace)
        if running:
            trace, error_s = self._abandoned(trace, error_s)
        return FastForwarded(trace, error_s, engine.now_s - float(self._release_s.min()), engine.hops)

    @property
    def _stops_at_changes(self) -> bool:
        return self._has_few_changes or self._engine.hops < self._budget

    def _measure(self, hops: float) -> Window | None:
        """None if the run has ended."""
        engine = self._engine
        if self._has_ended_flows and not engine.run_hops(SETTLING * hops):
            return None
        self._has_ended_flows = False
        latest = engine.progress()
        hops_before, times_s, polls = engine.hops, [engine.now_s], [latest]
        for poll in range(1, POLLS + 1):
            if not engine.run_hops(hops / POLLS):
                return None
            ends_half = poll % (POLLS // 2) == 0
            if not (ends_half or self._rates.forwards.any()):  # Only of those does it matter whether they waited.
                continue
            before, latest = latest, engine.progress()
            self._rates.note_waiting(latest.starved | (self._loses & (latest.arrived == before.arrived)))
            if ends_half:
                times_s.append(engine.now_s)
                polls.append(latest)
        return Window(np.diff(times_s), engine.hops - hops_before, *polls)

    def _skip(self, window: Window) -> None:
        engine, rates, end = self._engine, self._rates, window.end
        has_losses = self._loses or (not self._follows_stalls and engine.counters["retransmits"] > 0)
        to_timeout_s = end.timeout_s[end.on_network & (end.unsent > 0)] - engine.now_s
        long_stalls = has_losses and len(to_timeout_s) > 0 and float(np.median(to_timeout_s)) > window.span_s / 2
        rate = self._out_of_phase(window, rates.of(window, long_stalls))
        if self._is_recovering(window, rate):
            return
        span_s = self._span_s(window, rate)
        waiting = self._follows_stalls & end.on_network & ~end.starved & (end.arrived == window.start.arrived)
        if waiting.any() and engine.hops < self._budget:
            span_s = min(span_s, max(np.median(end.timeout_s[waiting]) - engine.now_s, window.span_s))
        if span_s <= 0:
            return
        # Rates rose during the last skip, as other flows ended. What they gained is counted now.
        gained = (rate - self._last_rate) * self._underused_s * (rate > 0) * ~rates.forwards
        wanted = rate * span_s + gained + self._owed
        unit = np.where(rates.forwards, np.maximum(end.per_slice, 1), 1)
        whole = np.maximum(np.round(wanted / unit), 0) * unit
        self._owed, self._last_rate = wanted - whole, rate
        engine.skip(whole, waiting, span_s)

        needed_s = np.divide(end.unsent, rate, out=np.where(end.unsent > 0, np.inf, 0), where=rate > 0)
        used_s = np.zeros(len(self._skipped_s))
        np.maximum.at(used_s, rates.operation, np.minimum(needed_s, span_s))
        self._skipped_s += used_s
        ending = (needed_s <= span_s) & (rate > 0) & end.on_network
        self._has_ended_flows = bool(ending.any())
        self._underused_s = float(np.average(span_s - needed_s[ending], weights=rate[ending])) if ending.any() else 0.0

        moving = (end.unsent > 0) & end.on_network
        early, late = (sum_by(rates.operation, half * moving, len(used_s)) for half in window.halves)
        self._variance += (used_s * (late - early) / np.maximum(late + early, 1e-30)) ** 2

    def _out_of_phase(self, window: Window, rate: Floats) -> Floats:
        """Flows that began together lose packets and time out together, so a window shows bursts and lulls."""
        engine, on_network = self._engine, window.end.on_network
        began_s = float(self._release_s.max())
        is_whole = not self._skipped_s.any() and np.array_equal(window.start.unsent > 0, window.end.unsent > 0)
        has_cycled = engine.counters["timeouts"] and engine.now_s - began_s > LEAST_CYCLES * engine.timeout_s
        if not (self._loses and is_whole and has_cycled and rate[on_network].any()):
            return rate
        time_s, sent = np.transpose([each for each in engine.sent_over_time if each[0] >= began_s])
        return np.asarray(rate * rate_over_cycles(time_s, sent, engine.timeout_s) / rate[on_network].sum())

    def _is_recovering(self, window: Window, rate: Floats) -> bool:
        """Whether congestion control is still taking up the room that other flows have left."""
        many_ended = np.count_nonzero(rate) <= np.count_nonzero(self._last_rate) / 2
        if self._loses or not many_ended or self._engine.hops > NEARLY_FITS * self._budget:
            return False
        early, late = window.halves[:, window.end.unsent > 0].sum(axis=1)
        return bool(late > RISING * early)

    def _span_s(self, window: Window, rate: Floats) -> float:
        """Long enough for the rest of the budget to last to the end."""
        engine, budget, end = self._engine, self._budget, window.end
        counted = end.on_network & (rate > 0)
        if not counted.any():
            return 0.0
        rate, left = rate[counted], budget - engine.hops
        to_do = end.unsent[end.on_network].sum() * window.hops / window.span_s / rate.sum()
        if to_do <= max(left, LONGEST_WINDOW * budget):
            return 0.0
        even_s = window.span_s * (to_do - max(left, 0)) / (max(left, 0) + window.hops)

        end_s = end.unsent[counted] / rate
        finishing = min(FINISHING + HASTE * max(-left / budget, 0), 1)
        span_s = min(np.quantile(end_s, finishing, method="inverted_cdf"), LONGEST_SKIP * even_s)
        return float(min(span_s, engine.next_change_s - engine.now_s) if self._stops_at_changes else span_s)

    def _error_s(self, trace: Trace) -> Floats:
        """Losses are rare events, and their rate is known only to about the square root of their number."""
        assert trace.packets is not None
        losses = trace.packets.counters["timeouts"] or trace.packets.counters["drops"]
        stalled = np.clip(1 - trace.bottlenecks.line_rate_s / (trace.delivered_s - trace.start_s), 0, 1)
        rare = stalled / np.sqrt(losses) if losses and not self._follows_stalls else 0.0
        if self._loses and not trace.packets.counters["timeouts"]:
            # The losses that did not come might each have cost a timeout, the likelier the fewer that came.
            timeout_s = max(getattr(each, "timeout", None) or 0.0 for each in trace.packets.transports.values())
            unseen = min(self._loss * self._engine.hops, 1) / (1 + losses)
            rare = rare + unseen * timeout_s / (self._engine.now_s - self._release_s.min())
        # A sample stands for other operations too, so random losses are in doubt even where nothing was skipped.
        by_chance_s = rare * (trace.delivered_s - trace.start_s if self._loses else self._skipped_s)
        return np.asarray(np.sqrt(self._variance + (DRIFT * self._skipped_s) ** 2 + by_chance_s**2))

    def _abandoned(self, trace: Trace, error_s: Floats) -> tuple[Trace, Floats]:
        """Unfinished operations go on at their pace so far, which may be wrong by as much again."""
        now_s, progress = self._engine.now_s, self._engine.progress()
        arrived, unsent = (
            sum_by(self._rates.operation, each, len(error_s)) for each in (progress.arrived, progress.unsent)
        )
        start_s = np.where(np.isnan(trace.start_s), now_s, trace.start_s)
        guess_s = (now_s - start_s + self._skipped_s) * (1 + unsent / np.maximum(arrived, 1))
        if self._follows_stalls:  # The pace of a stall holds only until the failure ends.
            freed_s = self._engine.next_change_s - start_s + self._skipped_s + trace.bottlenecks.line_rate_s
            guess_s = np.minimum(guess_s, freed_s)
        guess_s = np.maximum(guess_s, trace.bottlenecks.idle_s)  # Some have not even begun.
        unfinished = np.isnan(trace.delivered_s)
        delivered_s = np.where(unfinished, start_s + guess_s, trace.delivered_s)
        acknowledged_s = np.where(unfinished, delivered_s, trace.acknowledged_s)
        trace = replace(trace, start_s=start_s, delivered_s=delivered_s, acknowledged_s=acknowledged_s)
        return trace, np.where(unfinished, guess_s, error_s)
