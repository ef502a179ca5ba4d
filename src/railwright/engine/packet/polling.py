"""Reads every port's counters at intervals, as a collector would. It changes nothing in the run."""

import numpy as np

from railwright.arrays import Ints
from railwright.engine.packet.core._hardware import Hardware
from railwright.engine.packet.layout import Layout
from railwright.engine.packet.protocols import PS
from railwright.engine.trace import PolledCounters
from railwright.errors import InputError

MIN_AUTO_INTERVAL_PS = 5_000_000
MAX_AUTO_POLLS = 200
MAX_READINGS = 5_000_000
"""Ports times polls."""
_COUNTERS = ("wire_bytes", "paused_ps", "pauses", "marks", "drops", "lost")


class Poller:
    """With an interval of 0, it starts short and doubles whenever the polls become too many."""

    def __init__(self, layout: Layout, hardware: Hardware, interval_s: float) -> None:
        self._layout = layout
        self._hardware = hardware
        self._auto = not interval_s
        self._interval_ps = round(interval_s * PS) or MIN_AUTO_INTERVAL_PS
        self._most = max(MAX_READINGS // len(layout.ports.link), 4)
        self._lookahead_ps = layout.lookahead_ps
        self._polls: list[tuple[int, Ints]] = []

    def __call__(self, idle_from_ps: int, until_ps: int) -> int:
        """Take the polls that are due, and say when the next is. One due inside a window is taken at its end."""
        while (due_ps := len(self._polls) * self._interval_ps) <= until_ps:
            inside = 0 < idle_from_ps - due_ps <= self._lookahead_ps
            self._polls.append(self._poll(idle_from_ps if inside else due_ps))
            if self._auto and len(self._polls) > min(self._most, MAX_AUTO_POLLS):
                self._polls = self._polls[::2]
                self._interval_ps = 2 * self._interval_ps
            elif len(self._polls) > self._most:
                raise InputError(
                    f"polling reached the limit of {MAX_READINGS:,} readings of ports. Raise "
                    "simulation.poll_interval, or set it to auto."
                )
        return due_ps

    def record(self, now_ps: int, links: int, one_priority: bool) -> PolledCounters:
        self(now_ps, now_ps)
        polls = dict([*self._polls, self._poll(now_ps)])
        counts = np.zeros((len(_COUNTERS), links, len(polls)), np.int64)
        counts[:, self._layout.ports.link] = np.stack(list(polls.values()), axis=-1)
        counts = np.maximum.accumulate(counts, axis=-1)  # A pause may have begun just after the time of its poll.
        return PolledCounters(np.array(list(polls)), one_priority, **dict(zip(_COUNTERS, counts, strict=True)))

    def _poll(self, time_ps: int) -> tuple[int, Ints]:
        counters = self._hardware.port_counters(time_ps)
        return time_ps, np.stack([counters[name] for name in _COUNTERS])
