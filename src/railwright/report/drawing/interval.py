"""The useful share of a job's time against its checkpoint interval."""

import numpy as np

from railwright.results.page.axes import Plot, axis, colour, compact
from railwright.results.workloads.recovery import Recovery

TICKS_MIN = [0.01, 0.03, 0.1, 0.3, 1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 1440, 4320, 10080]


def interval_plot(recovery: Recovery, chosen_s: float) -> Plot:
    best_s, chosen_s = recovery.best_interval_s, max(chosen_s, recovery.latency_s)
    shortest_s = max(min(best_s / 10, chosen_s), recovery.latency_s)
    intervals_s = np.geomspace(shortest_s, max(best_s * 10, chosen_s * 1.5), 200)

    def series(name: str, points_s: list[float], **style: object) -> dict[str, object]:
        return {
            "name": name,
            "x": compact(np.array(points_s) / 60),
            "y": compact(np.array([100 * recovery.useful_share(each) for each in points_s])),
            "hovertemplate": "%{y:.3~r}% useful at %{x:.3~r} min<extra></extra>",
            **style,
        }

    data = [
        series("useful time", intervals_s.tolist(), mode="lines", line={"color": colour("compute"), "width": 2.5}),
        series("best", [best_s], mode="markers", marker={"color": colour("gain"), "size": 11}),
    ]
    if chosen_s != best_s:
        data.append(series("as set", [chosen_s], mode="markers", marker={"color": colour("warning"), "size": 11}))
    across = axis("checkpoint interval (min)", type="log", tickvals=TICKS_MIN)
    return {"data": data, "layout": {"height": 320, "xaxis": across, "yaxis": axis("useful time", ticksuffix="%")}}
