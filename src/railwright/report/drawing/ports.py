"""Queue depth, throughput and pause time of a few ports, on one time axis."""

from collections.abc import Sequence

import numpy as np

from railwright.report.series import Steps, paused_percent, payload_gbps, queue_bytes
from railwright.results.page.axes import Plot, axis, colour, compact, time_unit
from railwright.results.records import Port

QUEUE_INTERVALS = 400
RATE_INTERVALS = 80
CLOSE_UP_SAMPLES = 60
SHORTEST_CLOSE_UP_S = 25e-6
"""Like the samples, on either side of the deepest queue."""
SMALLEST_BURST_BYTES = 32_000
COLOURS = ("compute", "dp", "tp", "pp", "optimizer", "cp", "imbalance", "ep", "overlap")
_PANEL_GAP = 0.05

Span = tuple[float, float]


def whole_run(ports: Sequence[Port]) -> Span:
    return 0.0, max(float(port.series.edges_s[-1]) for port in ports if port.series)


def deepest_burst(ports: Sequence[Port]) -> Span | None:
    """None if no queue built up, or the whole run is hardly longer."""
    series = max((port.series for port in ports if port.series), key=lambda each: each.queue_bytes.max())
    # The engine looks closely at a queue that is within 5% of the deepest.
    peak = int(np.argmax(series.queue_bytes >= series.queue_bytes.max() / 1.05))
    spacing_s = float(np.median(np.diff(series.edges_s)[peak : peak + CLOSE_UP_SAMPLES]))
    half_s = max(CLOSE_UP_SAMPLES * spacing_s, SHORTEST_CLOSE_UP_S)
    end_s = whole_run(ports)[1]
    start_s = max(float(series.edges_s[peak]) - half_s, 0)
    worthwhile = 4 * half_s < end_s and series.queue_bytes.max() >= SMALLEST_BURST_BYTES
    return (start_s, min(start_s + 2 * half_s, end_s)) if worthwhile else None


def ports_plot(ports: Sequence[Port], span: Span) -> Plot:
    shown = [(port, port.series) for port in ports if port.series]
    length_s = span[1] - span[0]
    deepest, peak = max(((port, series.queue_bytes.max()) for port, series in shown), key=lambda each: each[1])
    unit, unit_s = time_unit(length_s)
    size, size_bytes = ("MB", 1e6) if peak >= 1e6 else ("kB", 1e3)
    panels = [f"queue ({size})", "payload (Gb/s)"]
    if any(port.paused_s for port in ports):
        panels.append("paused (%)")

    data: list[Plot] = []
    for at, (port, series) in enumerate(shown):
        queue = queue_bytes(series, length_s / QUEUE_INTERVALS)
        rates = (rate(series, length_s / RATE_INTERVALS) for rate in (payload_gbps, paused_percent))
        for panel, steps in enumerate([queue._replace(values=queue.values / size_bytes), *rates][: len(panels)]):
            edges_s, y = _within(steps, span)
            data.append(
                {
                    "name": port.link,
                    "legendgroup": str(at),
                    "showlegend": not panel,
                    "x": (edges_s / unit_s).round(4).tolist(),
                    "y": compact(np.append(y, y[-1:]).round(3)),
                    "yaxis": f"y{panel + 1}",
                    "mode": "lines",
                    "line": {"color": colour(COLOURS[at % len(COLOURS)]), "width": 1.25 if at else 2, "shape": "hv"},
                    "zorder": -at,
                }
            )
    ends = [each / unit_s for each in span]
    for name, threshold, dash in zip(("ECN kmin", "ECN kmax"), deepest.ecn_bytes or (), ("dot", "dash"), strict=False):
        # A threshold far above the queue would flatten it.
        if threshold <= 10 * peak:
            line = {"color": colour("muted"), "dash": dash, "width": 1.25}
            data.append({"name": name, "x": ends, "y": [threshold / size_bytes] * 2, "mode": "lines", "line": line})

    return {"data": data, "layout": stacked_axes(panels, axis(f"time ({unit})", range=ends))}


def stacked_axes(panels: Sequence[str], time_axis: Plot) -> Plot:
    """The layout of panels, by their titles, one above the other."""
    height = (1 + _PANEL_GAP) / len(panels)
    layout: Plot = {
        "height": 110 + 140 * len(panels),
        "showlegend": True,
        "hoverlabel": {"namelength": -1},
        "xaxis": time_axis | {"anchor": f"y{len(panels)}"},
    }
    for panel, title in enumerate(panels):
        domain = [max(1 - (panel + 1) * height + _PANEL_GAP, 0), 1 - panel * height]
        layout[f"yaxis{panel + 1 if panel else ''}"] = axis(title, domain=domain, rangemode="tozero")
    return layout


def _within(steps: Steps, span: Span) -> Steps:
    first = max(int(np.searchsorted(steps.edges_s, span[0], side="right")) - 1, 0)
    last = int(np.searchsorted(steps.edges_s, span[1]))
    return Steps(steps.edges_s[first : last + 1], steps.values[first:last])
