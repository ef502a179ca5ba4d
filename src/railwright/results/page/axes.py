"""What charts share. They are plain Plotly dictionaries, so drawing one imports and validates nothing."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from railwright.arrays import Floats
from railwright.units import format_bytes

Plot = dict[str, Any]

MAX_TICKS = 12
_LINE_COLOURS = ("compute", "dp", "tp", "pp", "ep", "cp", "optimizer")
_TIME_UNITS = (("s", 1.0), ("ms", 1e-3), ("us", 1e-6))


def colour(name: str) -> str:
    """One of the style sheet's colours, which the page looks up for its light or dark theme."""
    return f"var(--{name})"


def axis(title: str, **settings: object) -> dict[str, object]:
    return {"title": {"text": title}, **settings}


def time_unit(longest_s: float) -> tuple[str, float]:
    """The unit that suits an axis, and its length in seconds."""
    return next((unit for unit in _TIME_UNITS if longest_s >= unit[1]), ("ns", 1e-9))


def compact(values: Floats) -> list[float]:
    """Seven digits are more than a screen shows, in half the bytes."""
    return [float(f"{value:.7g}") for value in np.asarray(values).tolist()]


def against_size(curves: Sequence[object], sizes: Sequence[int]) -> Plot:
    ticks = sizes[:: -(-len(sizes) // MAX_TICKS)]
    return {
        "data": curves,
        "layout": {
            "height": 320,
            "xaxis": axis("message size", type="log", tickvals=ticks, ticktext=[format_bytes(size) for size in ticks]),
            "yaxis": axis("bus bandwidth (GB/s)", rangemode="tozero"),
        },
    }


def line_plot(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_title: str,
    y_title: str,
    *,
    log_x: bool = False,
    log_y: bool = False,
) -> Plot:
    """A line through the x and y values of each named series."""
    lines = [
        {
            "name": name,
            "x": compact(np.asarray(x, float)),
            "y": compact(np.asarray(y, float)),
            "mode": "lines+markers",
            "line": {"color": colour(line_colour), "width": 2.5},
        }
        for (name, (x, y)), line_colour in zip(series.items(), cycle(_LINE_COLOURS))
    ]
    x_axis = axis(x_title, type="log" if log_x else "linear")
    y_axis = axis(y_title, type="log" if log_y else "linear", exponentformat="power")
    return {"data": lines, "layout": {"height": 320, "xaxis": x_axis, "yaxis": y_axis}}
