"""Bus bandwidth against message size."""

from collections.abc import Sequence

from railwright.report.drawing.axes import Plot, axis, colour
from railwright.results.workloads.collective import Point
from railwright.units import format_bytes, format_seconds

MAX_TICKS = 12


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
