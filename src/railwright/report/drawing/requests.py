"""The time to first token over the course of a run."""

import numpy as np

from railwright.arrays import Floats
from railwright.results.page.axes import Plot, axis, colour, compact, time_unit

MAX_POINTS = 2500


def requests_plot(sent_s: Floats, ttft_s: Floats, limit_s: float | None) -> Plot:
    # An even sample, and the slowest requests.
    even = np.linspace(0, len(sent_s) - 1, MAX_POINTS).astype(np.int64)
    shown = np.union1d(even, np.argsort(ttft_s)[-MAX_POINTS // 25 :])
    (across, across_s), (up, up_s) = time_unit(max(sent_s.max(), 1)), time_unit(ttft_s.max())
    data: list[dict[str, object]] = [
        {
            "name": "requests",
            "x": compact(sent_s[shown] / across_s),
            "y": compact(ttft_s[shown] / up_s),
            "hovertemplate": f"%{{y:.4~r}} {up}, sent at %{{x:.4~r}} {across}<extra></extra>",
            "mode": "markers",
            "marker": {"color": colour("compute"), "size": 4 if len(shown) > 500 else 7, "opacity": 0.7},
        }
    ]
    if limit_s is not None:
        line = {"color": colour("warning"), "dash": "dash", "width": 1.5}
        ends = [0, sent_s.max() / across_s]
        data.append({"name": "target", "x": ends, "y": [limit_s / up_s] * 2, "mode": "lines", "line": line})
    return {
        "data": data,
        "layout": {
            "height": 320,
            "xaxis": axis(f"sent at ({across})"),
            "yaxis": axis(f"time to first token ({up})", rangemode="tozero"),
        },
    }
