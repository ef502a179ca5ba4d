"""What the pages of `compare` and `sweep` share."""

from collections.abc import Sequence

from railwright.report.words import counted, dollars
from railwright.study.records import StudyRun
from railwright.study.spread import Spread
from railwright.units import format_seconds, format_watts

HAS_ERROR = "* The findings name an error, so this time may be out of reach."


def spend_cells(cost_usd: float | None, power_w: float | None) -> list[str]:
    return ["no price", ""] if cost_usd is None or power_w is None else [dollars(cost_usd), format_watts(power_w)]


def time_cell(spread: Spread) -> str:
    return format_seconds(spread.mean_s) + "*" * bool(spread.error)


def range_cell(spread: Spread) -> str:
    low, high = format_seconds(spread.min_s), format_seconds(spread.max_s)
    if low == high:
        return "same" if len(spread.each_s) > 1 else ""
    number, unit = low.split()
    return f"{number if high.endswith(f' {unit}') else low}–{high}"


def excess_cell(ratio: float) -> str:
    """How far a figure is above the best. Only a design with an error can be below it."""
    if abs(ratio - 1) < 1e-9:
        return "best"
    return f"{ratio:,.1f}×" if ratio >= 3 else f"{ratio - 1:+.1%}"


def best_measure(spreads: Sequence[Spread]) -> float:
    """Among those without an error, if there are any."""
    return min(spreads, key=lambda spread: (bool(spread.error), spread.measure)).measure


def footer(runs: int, run: StudyRun) -> str:
    where = f" on {counted(run.workers, 'worker')}" if runs else ""
    return f"Railwright {run.railwright} made {counted(runs, 'run')}{where} in {format_seconds(run.wall_s)}."
