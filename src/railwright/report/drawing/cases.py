"""The cases of a study as points: against a varied key, and against cost."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.results.page.axes import Plot, axis, time_unit

_COLOURS = ("compute", "pp", "tp", "dp", "optimizer", "cp", "imbalance", "ep", "overlap")
_WIDE_RANGE = 30


class Timed(NamedTuple):
    x: float
    hover: str
    mean_s: float
    range_s: tuple[float, float]
    x_range: tuple[float, float] | None = None


def times_plot(series: Mapping[str, Sequence[Timed]], across: dict[str, object], of: str, joined: bool = False) -> Plot:
    """The axis of time starts at zero, so that a small difference looks small."""
    points = [point for own in series.values() for point in own]
    longest_s, shortest_s = max(p.range_s[1] for p in points), min(p.range_s[0] for p in points)
    unit, unit_s = time_unit(longest_s)

    def dot(point: Timed) -> Dot:
        low, high = (end / unit_s for end in point.range_s)
        spread = (low, high) if low < high else None
        return Dot(point.x, point.mean_s / unit_s, point.hover, x_range=point.x_range, y_range=spread)

    # Where dots would hide each other, each series is drawn smaller than the one beneath it.
    coincide = len({(point.x, round(point.mean_s / longest_s, 2)) for point in points}) < len(points)
    step = min(5, 12 // len(series)) if coincide else 0
    drawn = [
        Dots(name, [dot(point) for point in own], colour, size=9 + step * (len(series) - at), joined=joined)
        for at, ((name, own), colour) in enumerate(zip(series.items(), cycle(_COLOURS)), start=1)
    ]
    scale = {"type": "log"} if longest_s > _WIDE_RANGE * shortest_s else {"range": [0, 1.15 * longest_s / unit_s]}
    return scatter_plot(drawn, across, axis(f"Time of {of} ({unit})", **scale))


def cost_axis() -> dict[str, object]:
    return axis("Cost of the network", tickprefix="$", rangemode="tozero")


def values_axis(title: str, labels: Sequence[str], numbers: Sequence[float] | None) -> dict[str, object]:
    """Values that are not numbers stand at 0, 1, 2 and so on."""
    if numbers is None:
        ends = [-0.5, len(labels) - 0.5]
        return axis(title, tickvals=list(range(len(labels))), ticktext=list(labels), range=ends)
    ticks = {"tickvals": list(numbers), "ticktext": list(labels)} if len(labels) <= 12 else {}
    return axis(title, type="log" if 0 < _WIDE_RANGE * min(numbers) < max(numbers) else "linear", **ticks)
