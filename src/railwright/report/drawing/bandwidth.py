"""Bus bandwidth against message size."""

from collections.abc import Sequence

from railwright.results.page.axes import Plot, against_size, colour
from railwright.results.workloads.collective import Point
from railwright.units import format_bytes, format_seconds


def bandwidth_plot(points: Sequence[Point]) -> Plot:
    points = sorted(points, key=lambda point: point.size_bytes)
    sizes = [point.size_bytes for point in points]
    reached = {
        "name": "bus bandwidth",
        "x": sizes,
        "y": [point.busbw_GBps for point in points],
        "text": [f"{format_bytes(p.size_bytes)} in {format_seconds(p.time_s)} by {p.method}" for p in points],
        "hovertemplate": "%{y:,.4~r} GB/s<br>%{text}<extra></extra>",
        "mode": "lines+markers",
        "line": {"color": colour("compute"), "width": 2.5},
        "marker": {"size": 8},
        "cliponaxis": False,
    }
    bound = {
        "name": "physical bound",
        # Wider than the sizes, so that it is a line even beside a single point.
        "x": [sizes[0] / 1.5, *sizes, sizes[-1] * 1.5],
        "y": [point.bound_GBps for point in (points[0], *points, points[-1])],
        "hovertemplate": "at most %{y:,.4~r} GB/s<extra></extra>",
        "mode": "lines",
        "line": {"color": colour("muted"), "dash": "dash", "width": 1.5},
    }
    return against_size([reached, bound], sizes)
