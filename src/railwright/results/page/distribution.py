"""The cumulative distribution of many times."""

from collections.abc import Mapping

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.results.page.axes import Plot, axis, colour, compact, time_unit

MAX_POINTS = 600
LOGARITHMIC_SPREAD = 30
_COLOURS = ("compute", "dp", "tp")


def distribution_plot(times_s: Floats, title: str, things: str) -> Plot:
    ordered, count, ranks = np.sort(times_s), len(times_s), _ranks(len(times_s))
    unit, unit_s = time_unit(ordered[-1])
    scale = _scale(ordered[0] / unit_s, ordered[-1] / unit_s)
    curve = {
        "x": compact(ordered[np.append(0, ranks)] / unit_s),
        "y": compact(np.append(0, ranks + 1) / count * 100),
        "hovertemplate": f"%{{y:.6~r}}% within %{{x:.4~r}} {unit}<extra></extra>",
        "mode": "lines",
        "line": {"color": colour("compute"), "width": 2.5, "shape": "hv"},
    }
    return {
        "data": [curve],
        "layout": {
            "height": 320,
            "xaxis": axis(f"{title} ({unit})", **scale),
            "yaxis": axis(f"{things} done", range=[-2, 103], ticksuffix="%"),
        },
    }


def tail_plot(times_s: Mapping[str, Floats], title: str, things: str) -> Plot:
    """The share that takes at least so long, on a log scale, with a curve for each name."""
    unit, unit_s = time_unit(longest_s := max(each.max() for each in times_s.values()))
    curves = []
    for (name, each), shade in zip(times_s.items(), _COLOURS, strict=False):
        ranks = _ranks(len(each))
        curves.append(
            {
                "name": name,
                "x": compact(np.sort(each)[ranks] / unit_s),
                "y": compact(100 * (1 - ranks / len(each))),
                "hovertemplate": f"%{{y:.3~r}}% take %{{x:.4~r}} {unit} or more",
                "mode": "lines+markers" if len(each) <= 100 else "lines",
                "line": {"color": colour(shade), "width": 2.5, "shape": "vh"},
            }
        )
    scale = _scale(min(each.min() for each in times_s.values()) / unit_s, longest_s / unit_s)
    rarest = min(100 / max(map(len, times_s.values())), 10)
    shares = {"type": "log", "range": [float(np.log10(rarest)) - 0.1, 2.1], "dtick": 1, "tickformat": "~g"}
    return {
        "data": curves,
        "layout": {
            "height": 320,
            "xaxis": axis(f"{title} ({unit})", **scale),
            "yaxis": axis(f"{things} that take this long or more", ticksuffix="%", **shares),
        },
    }


def _ranks(count: int) -> Ints:
    """Half of the points are spread evenly and half crowd into the tail, where one slow flow matters."""
    even = np.linspace(0, count - 1, MAX_POINTS // 2)
    tail = count - np.geomspace(1, count, MAX_POINTS // 2)
    return np.unique(np.concatenate((even, tail)).round().astype(np.int64))


def _scale(least: float, most: float) -> Plot:
    if 0 < least * LOGARITHMIC_SPREAD < most:
        ends = np.log10([least, most]) + np.array([-0.1, 0.1])
        return {"type": "log", "range": ends.tolist(), "dtick": 1, "tickformat": "~g"}
    return {"range": [0, 1.05 * most]}
