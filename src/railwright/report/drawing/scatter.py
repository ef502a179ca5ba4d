"""Designs as points, such as cost against time."""

from collections.abc import Sequence
from typing import NamedTuple

from railwright.results.page.axes import Plot, colour


class Dot(NamedTuple):
    x: float
    y: float
    hover: str
    label: str = ""
    """Written beside the point."""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    """The ends of an error bar."""


class Dots(NamedTuple):
    """A series. To highlight a point, give it one of its own, later in the list and with a larger size."""

    name: str
    dots: Sequence[Dot]
    colour: str = "compute"
    size: int = 9
    joined: bool = False


def scatter_plot(series: Sequence[Dots], across: dict[str, object], up: dict[str, object]) -> Plot:
    """`across` and `up` come from `axis`."""
    data = [_trace(each) for each in series if each.dots]
    layout = {"height": 380, "xaxis": across, "yaxis": up, "showlegend": len(data) > 1, "hovermode": "closest"}
    return {"data": data, "layout": layout}


def _trace(series: Dots) -> dict[str, object]:
    dots = series.dots
    ink = colour(series.colour)
    trace: dict[str, object] = {
        "name": series.name,
        "x": [dot.x for dot in dots],
        "y": [dot.y for dot in dots],
        "text": [dot.label for dot in dots],
        "hovertext": [dot.hover for dot in dots],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "mode": "lines+markers+text" if series.joined else "markers+text",
        "textposition": "top center",
        "textfont": {"color": colour("text")},
        "cliponaxis": False,
        "marker": {"color": ink, "size": series.size},
        "line": {"color": ink, "width": 2},
    }
    ranges = {"error_x": [(dot.x, dot.x_range) for dot in dots], "error_y": [(dot.y, dot.y_range) for dot in dots]}
    for key, spans in ranges.items():
        if any(ends for _, ends in spans):
            above = [ends[1] - value if ends else None for value, ends in spans]
            below = [value - ends[0] if ends else None for value, ends in spans]
            trace[key] = {"array": above, "arrayminus": below, "color": ink, "thickness": 1, "width": 3}
    return trace
