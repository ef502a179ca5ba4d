"""From what flows delivered in a short window to the rates that they would keep up.

Skipping multiplies whatever a window shows, its chance too. Left in, that would spread the flows' ends, and every
operation would wait for its unluckiest flow.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, offsets, sum_by
from railwright.engine.packet.engine import FlowProgress
from railwright.schedule import Pattern, Transfers

ALIKE = 1.12
"""Rates within this factor of each other are pooled."""
POINTS_IN_A_CYCLE = 256


@dataclass(frozen=True)
class Window:
    halves_s: Floats
    hops: float
    start: FlowProgress
    middle: FlowProgress
    end: FlowProgress

    @property
    def span_s(self) -> float:
        return float(self.halves_s.sum())

    @cached_property
    def halves(self) -> Floats:
        """Each flow's rate in the first half, and in the second."""
        arrived = np.stack((self.start.arrived, self.middle.arrived, self.end.arrived))
        return np.asarray(np.maximum(np.diff(arrived, axis=0), 0) / self.halves_s[:, None])

    def mean(self, halves: Floats) -> Floats:
        return np.asarray((halves[0] * self.halves_s[0] + halves[1] * self.halves_s[1]) / self.span_s)


class SteadyRates:
    """Its arrays have one value per flow, as `FlowProgress` has."""

    def __init__(self, transfers: Transfers, sets: Ints, flows: Ints, queue_pairs: Ints) -> None:
        """The arrays are per operation."""
        self.operation, place = expand(flows)
        pattern = transfers.pattern[sets]
        self.forwards = np.isin(pattern, (Pattern.RING, Pattern.PIPELINE))[self.operation]
        """Whether it waits for other transfers: those of its ring, or all of its tree."""
        rings = np.where(pattern == Pattern.RING, transfers.rows[sets] // transfers.group_size[sets], 1)
        self._ring = offsets(rings)[self.operation] + place // (flows // rings)[self.operation]
        self._transfer = np.arange(len(place)) - place % queue_pairs[self.operation]
        self._has_company = (transfers.rows[sets] > 1)[self.operation]
        """A lone flow's chance averages out over its workload, and pooling would only blur who is slow."""
        self._has_waited = np.zeros(len(place), bool)
        self._has_moved = np.zeros(len(place), bool)

    def note_waiting(self, waiting: Flags) -> None:
        self._has_waited |= waiting

    def of(self, window: Window, long_stalls: bool) -> Floats:
        """`long_stalls` says that losses stop flows for longer than a window can average out."""
        end, rate = window.end, window.mean(window.halves)
        moving = end.unsent > 0
        self._has_moved |= rate > 0
        stalled = long_stalls & (window.halves.min(axis=0) == 0)
        if (plain := moving & end.on_network & ~self.forwards & (self._has_company | long_stalls)).any():
            rate[plain] = _shared_out(window.mean(_without_chance(window.halves[:, plain])), long_stalls)
        if (own := np.flatnonzero(moving & self.forwards)).size:
            last = self._furthest_behind(window.start, own)
            waits = (self._has_waited | stalled | ~end.on_network)[last]
            slices = _in_step(rate[last] / end.per_slice[last], self._ring[own], waits, self._has_moved[last])
            rate[own] = slices * end.per_slice[own]
        return np.asarray(rate * moving)

    def _furthest_behind(self, progress: FlowProgress, flows: Ints) -> Ints:
        """For each flow, the queue pair that its transfer waits for."""
        slices = progress.arrived[flows] / np.maximum(progress.per_slice[flows], 1)
        order = flows[np.argsort(-slices, kind="stable")]
        last = np.zeros(len(self._transfer), np.int64)
        last[self._transfer[order]] = order
        return last[self._transfer[flows]]


def rate_over_cycles(time_s: Floats, sent: Floats, cycle_s: float) -> float:
    """The mean rate of traffic that stops and starts in cycles, wherever in a cycle its record ends.

    It is the slope between the means of the first cycle and of the last. The record must be longer than one.
    """
    cycle = np.linspace(0, cycle_s, POINTS_IN_A_CYCLE)
    first, last = (np.interp(start_s + cycle, time_s, sent).mean() for start_s in (time_s[0], time_s[-1] - cycle_s))
    return float((last - first) / (time_s[-1] - cycle_s - time_s[0]))


def _without_chance(halves: Floats) -> Floats:
    """Flows that were alike in one half get their mean of the other. Lasting differences survive that."""
    pooled = []
    for rate, other in (halves, halves[::-1]):
        _, alike = np.unique(np.floor(np.log(np.maximum(other, 1e-30)) / np.log(ALIKE)), return_inverse=True)
        pooled.append((sum_by(alike, rate) / np.bincount(alike))[alike])
    return np.stack(pooled)


def _shared_out(rate: Floats, long_stalls: bool) -> Floats:
    """A flow that waits out a timeout does so once, in simulated time. Others take their turn at it meanwhile."""
    if not long_stalls or not rate.any():
        return rate
    shared = np.where(rate > 0, rate, rate.mean())
    return np.asarray(shared * rate.sum() / shared.sum())


def _in_step(rate: Floats, ring: Ints, waits: Flags, has_moved: Flags) -> Floats:
    """Transfers that wait for others share one rate in each ring. Those that never wait keep their own."""
    rings, counted = int(ring.max()) + 1, waits & has_moved
    mean = sum_by(ring[counted], rate[counted], rings) / np.maximum(np.bincount(ring[counted], minlength=rings), 1)
    slowest = np.full(rings, np.inf)
    np.minimum.at(slowest, ring[~waits], rate[~waits])
    return np.where(waits, np.maximum(mean, np.where(np.isinf(slowest), 0, slowest))[ring], rate)
