"""The settings that `tune` may search, and the values that devices take. docs/search.md gives the limits' sources."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from railwright.units import format_bytes, format_seconds

LARGEST_QUEUE_BYTES = 2**30
MIN_ALPHA, MAX_ALPHA = 2**-7, 1
"""Above 1, a single paused port would hold most of the pool."""
MAX_KMAX_SHARE = 0.8
"""Kmax is at most this share of the queue depth at which a port pauses or drops."""
MAX_QUEUE_BDPS = 32


class Scale(NamedTuple):
    step: float | None
    """Values are whole multiples of this or, without one, powers of two."""
    write: Callable[[float], str | float]
    """A value that is on the scale, as a design file has it."""
    show: Callable[[float], str]
    """Any value, for a reader."""


def _fraction(value: float) -> str:
    return f"1/{1 / value:g}" if value < 1 and (1 / value).is_integer() else f"{value:.3g}"


KILOBYTES = Scale(1e3, lambda size: f"{round(size / 1e3)}kB", format_bytes)
MICROSECONDS = Scale(1e-6, lambda time: f"{round(time * 1e6)}us", format_seconds)
NANOSECONDS = Scale(1e-9, lambda time: f"{round(time * 1e9)}ns", format_seconds)
MEGABITS = Scale(1e6, lambda speed: f"{round(speed / 1e6)}Mb/s", lambda speed: f"{speed / 1e6:,g} Mb/s")
PERCENT = Scale(0.01, lambda share: round(share, 2), lambda share: f"{100 * share:g}%")
POWER_OF_TWO = Scale(None, float, _fraction)
COUNT = Scale(1, round, lambda count: f"{count:g}")
SWITCH = Scale(1, bool, lambda on: "true" if on else "false")


@dataclass(frozen=True)
class Knob:
    key: str
    """Below the transport."""
    scale: Scale
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        """On the scale. Where the hardware's limit lies below `low`, it wins."""
        if (step := self.scale.step) is None:
            low = 2.0 ** math.ceil(math.log2(self.low))
            high = 2.0 ** math.floor(math.log2(self.high))
        else:
            low = math.ceil(self.low / step - 1e-9) * step
            high = max(math.floor(self.high / step + 1e-9), 1) * step
        return min(low, high), high

    def snapped(self, value: float) -> float:
        """The nearest value in range that a device takes, to two digits, as more would only fit noise."""
        (low, high), step = self.bounds, self.scale.step
        value = min(max(value, low), high)
        value = 2.0 ** round(math.log2(value)) if step is None else round(float(f"{value:.2g}") / step) * step
        return min(max(value, low), high)


@dataclass(frozen=True)
class TuningBounds:
    """The facts about a network from which the ranges of knobs follow. Sizes are for `link.speed`."""

    packet_bytes: int
    round_trip_s: float
    round_trip_bytes: float
    nic_bps: float
    pool_bytes: float
    """What headroom leaves of the fullest switch's buffer."""
    ports: int
    """The most that one switch uses."""
    headroom_bytes: float
    """What the longest cable needs."""

    def max_ecn_kmax(self, alpha: float) -> float:
        """A lone port is paused, or drops, once it holds alpha times what is left of the pool."""
        return min(MAX_KMAX_SHARE * self.pool_bytes * alpha / (1 + alpha), LARGEST_QUEUE_BYTES)

    def delay(self, key: str, least: float, most: float) -> Knob:
        """Between so many round trips."""
        return Knob(key, NANOSECONDS, max(least * self.round_trip_s, 1e-8), min(most * self.round_trip_s, 1e-2))

    def target_delay(self) -> Knob:
        return self.delay("congestion_control.target_delay", 1 / 8, 8)

    def ecn_knobs(self) -> list[Knob]:
        most = min(self.max_ecn_kmax(MAX_ALPHA), MAX_QUEUE_BDPS * self.round_trip_bytes)
        return [
            Knob("ecn.kmin", KILOBYTES, max(self.packet_bytes, self.round_trip_bytes / 16), most / 2),
            Knob("ecn.kmax", KILOBYTES, max(2 * self.packet_bytes, self.round_trip_bytes / 4), most),
            Knob("ecn.pmax", PERCENT, 0.01, 1),
        ]
