"""One setting to search, and the values that a device takes for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from railwright.study.searching import Setting
from railwright.units import format_bytes, format_seconds, format_speed


class Scale(NamedTuple):
    step: float | None
    """Values are whole multiples of this or, without one, powers of two."""
    write: Callable[[float], Setting]
    """A value that is on the scale, as a design file has it."""
    show: Callable[[float], str]
    """Any value, for a reader."""


def _fraction(value: float) -> str:
    return f"1/{1 / value:g}" if value < 1 and (1 / value).is_integer() else f"{value:.3g}"


KILOBYTES = Scale(1e3, lambda size: f"{round(size / 1e3)}kB", format_bytes)
MICROSECONDS = Scale(1e-6, lambda time: f"{round(time * 1e6)}us", format_seconds)
NANOSECONDS = Scale(1e-9, lambda time: f"{round(time * 1e9)}ns", format_seconds)
MEGABITS = Scale(1e6, lambda speed: f"{round(speed / 1e6)}Mb/s", format_speed)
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
            low, high = 2.0 ** math.ceil(math.log2(self.low)), 2.0 ** math.floor(math.log2(self.high))
        else:
            low, high = math.ceil(self.low / step - 1e-9) * step, max(math.floor(self.high / step + 1e-9), 1) * step
        return min(low, high), high

    def snapped(self, value: float) -> float:
        """The nearest value in range that a device takes, to two digits, as more would only fit noise."""
        (low, high), step = self.bounds, self.scale.step
        value = min(max(value, low), high)
        value = 2.0 ** round(math.log2(value)) if step is None else round(float(f"{value:.2g}") / step) * step
        return min(max(value, low), high)
