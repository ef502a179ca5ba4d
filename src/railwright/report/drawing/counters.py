"""The counters of a few links, on one time axis."""

from collections.abc import Sequence

import numpy as np

from railwright.arrays import Floats
from railwright.report.drawing.ports import COLOURS, stacked_axes
from railwright.results.page.axes import Plot, axis, colour, compact, time_unit

_LONG_UNITS = (("h", 3600.0), ("min", 60.0))


def counters_plot(
    edges_s: Floats, start: str | None, links: Sequence[tuple[str, dict[str, Floats]]], began_s: float | None
) -> Plot:
    """Each link has a value per interval for each panel. A panel that would be empty is left out, except the first."""
    unit, unit_s = next((each for each in _LONG_UNITS if edges_s[-1] > 3 * each[1]), time_unit(float(edges_s[-1])))
    first, *others = links[0][1]
    titles = [first, *(title for title in others if any(panels[title].round(2).any() for _, panels in links))]
    x = compact(edges_s / unit_s)
    data: list[Plot] = [
        {
            "name": name,
            "legendgroup": str(at),
            "showlegend": not panel,
            "x": x,
            "y": compact(np.append(panels[title], panels[title][-1]).round(2)),
            "yaxis": f"y{panel + 1}",
            "mode": "lines",
            "line": {"color": colour(COLOURS[at % len(COLOURS)]), "width": 1.25 if at else 2, "shape": "hv"},
            "zorder": -at,
        }
        for at, (name, panels) in enumerate(links)
        for panel, title in enumerate(titles)
    ]
    layout = stacked_axes(titles, axis(f"time since {start or 'the first sample'} ({unit})", range=[x[0], x[-1]]))
    if began_s is not None:
        ends = {"x0": began_s / unit_s, "x1": began_s / unit_s, "y0": 0, "y1": 1, "yref": "paper"}
        layout["shapes"] = [{"type": "line", **ends, "line": {"color": colour("muted"), "dash": "dot", "width": 1.25}}]
    return {"data": data, "layout": layout}
