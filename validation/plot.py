"""Plots, as SVG that a Markdown viewer can show."""

from collections.abc import Callable, Mapping
from html import escape

import numpy as np
from numpy.typing import ArrayLike

COLOURS = ("#2563eb", "#ea580c", "#6b7280", "#059669", "#9333ea")
SIDE, LEFT, TOP, GAP = 320, 70, 50, 80
BARS_WIDTH, BAR_NAMES = 820, 170
ERROR_TICKS = (0.1, 0.2, 0.4, 1.0, 2.0, 4.0)


def agreement(groups: Mapping[str, tuple[ArrayLike, ArrayLike]], quantity: str, label: Callable[[float], str]) -> str:
    """Each group is its measured and its predicted values. Beside them goes the error, which a log scale hides."""
    points = {name: np.array(pair, float) for name, pair in groups.items()}
    every = np.concatenate(list(points.values()), axis=1)
    low, high = np.log10(every.min()) - 0.1, np.log10(every.max()) + 0.1
    worst = np.abs(every[1] / every[0] - 1).max()
    reach = next((tick for tick in ERROR_TICKS if tick >= worst), worst)
    right, bottom = LEFT + SIDE + GAP, TOP + SIDE

    def along(value: float) -> float:
        return float((np.log10(value) - low) / (high - low) * SIDE)

    def height(error: float) -> float:
        return TOP + SIDE / 2 * (1 - error / reach)

    marks = []
    for decade in 10.0 ** np.arange(np.ceil(low), high):
        for left in (LEFT, right):
            x = left + along(decade)
            marks += [_line(x, TOP, x, bottom), _text(x, bottom + 16, label(decade))]
        y = bottom - along(decade)
        marks += [_line(LEFT, y, LEFT + SIDE, y), _text(LEFT - 6, y + 4, label(decade), "end")]
    for error in np.linspace(-reach, reach, 5):
        y = height(error)
        marks += [_line(right, y, right + SIDE, y), _text(right - 6, y + 4, f"{error:+.0%}", "end")]
    marks += [_line(LEFT, bottom, LEFT + SIDE, TOP, "#111"), _line(right, height(0), right + SIDE, height(0), "#111")]
    for left, title in ((LEFT, f"Predicted {quantity}"), (right, "Error")):
        marks += [_text(left, TOP - 8, title, "start"), _text(left + SIDE / 2, bottom + 36, f"Measured {quantity}")]

    x = LEFT
    for (name, pairs), colour in zip(points.items(), COLOURS, strict=False):
        dots = [_dot(x, 14), _text(x + 8, 18, name, "start")]
        x += 30 + 7 * len(name)
        for measured, predicted in pairs.T:
            dots.append(_dot(LEFT + along(measured), bottom - along(predicted)))
            dots.append(_dot(right + along(measured), height(predicted / measured - 1)))
        marks.append(f'<g fill="{colour}" fill-opacity="0.7">{"".join(dots)}</g>')
    return _svg(right + SIDE + 30, bottom + 48, marks)


def bars(
    cases: Mapping[str, Mapping[str, float]], title: str, label: Callable[[float], str], fault: bool = True
) -> str:
    """A group of bars per case, its first in the colour of a `fault`. All share one scale, from zero."""
    longest = max(value for own in cases.values() for value in own.values())
    left = BAR_NAMES + (7 * max(map(len, cases)) + 10)
    marks, y = [f'<g font-weight="bold">{_text(10, 20, title, "start")}</g>'], 34
    for case, own in cases.items():
        marks.append(f'<g font-weight="bold">{_text(10, y + 13, case, "start")}</g>')
        for at, (name, value) in enumerate(own.items()):
            width = max(value / longest * (BARS_WIDTH - left - 70), 1)
            bar = f'<rect x="{left}" y="{y}" width="{width:.1f}" height="17" fill="{COLOURS[fault and at == 0]}"/>'
            marks += [_text(left - 8, y + 13, name, "end"), bar, _text(left + width + 6, y + 13, label(value), "start")]
            y += 21
        y += 10
    return _svg(BARS_WIDTH, y, marks)


def _svg(width: int, height: int, marks: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="12" '
        'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>\n' + "\n".join(marks) + "\n</svg>\n"
    )


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e5e7eb") -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3"/>'
