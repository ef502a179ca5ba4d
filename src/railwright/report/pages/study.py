"""What the pages of studies share."""

from collections.abc import Iterable, Sequence

from railwright.results.words import dollars
from railwright.studies.records import StudyRun
from railwright.studies.significance import clearly_less
from railwright.studies.spread import Spread
from railwright.units import format_seconds, format_watts
from railwright.wording import counted

OBJECTIVES = {"auto": "time", "time": "time", "mean": "mean latency", "p99": "99th-percentile latency"}
_HAS_RANGE = "A time is a range where the default engine did not settle it, most often for want of simulation.budget."
_HAS_ERROR = "* The findings name an error, so this time may be out of reach."


def spend_cells(cost_usd: float | None, power_w: float | None) -> list[str]:
    return ["no price", ""] if cost_usd is None or power_w is None else [dollars(cost_usd), format_watts(power_w)]


def time_headings(seeded: bool) -> list[str]:
    return ["time", "over seeds", "vs best"] if seeded else ["time", "vs best"]


def time_cells(spread: Spread, best: Spread, seeded: bool) -> list[str]:
    if seeded:
        return [time_cell(spread), range_cell(spread), excess_cell(spread, best)]
    return [time_cell(spread), excess_cell(spread, best)]


def time_cell(spread: Spread) -> str:
    return f"{spread.mean_text}*" if spread.error else spread.mean_text


def range_cell(spread: Spread) -> str:
    if spread.unsettled:
        return ""
    low, high = format_seconds(spread.min_s), format_seconds(spread.max_s)
    if low == high:
        return "same" if len(spread.times_s) > 1 else ""
    number, unit = low.split()
    return f"{number if high.endswith(f' {unit}') else low}–{high}"


def excess_cell(spread: Spread, best: Spread) -> str:
    """How far it is above the best, in brackets if chance may explain that. Only one with an error can be below."""
    ratio = spread.measure / best.measure
    if abs(ratio - 1) < 1e-9:
        return "same" if spread.error and not best.error else "best"
    excess = f"{ratio:,.1f}×" if ratio >= 3 else f"{ratio - 1:+.1%}"
    if spread.unsettled or best.unsettled:
        excess = f"≈{ratio:,.0f}×" if ratio >= 3 else f"≈{ratio - 1:+.0%}"
    return f"({excess})" if ratio > 1 and not is_clearly_slower(spread, best) else excess


def is_clearly_slower(spread: Spread, best: Spread) -> bool:
    """Beyond what seeds and the default engine's samples explain."""
    reach = 1 + max(spread.unsettled or 0, best.unsettled or 0)
    return spread.measure > reach * best.measure and clearly_less(best.measures(), spread.measures())


def rough(text: str, unsettled: float | None) -> str:
    """A figure that follows from a time."""
    return f"≈{text}" if unsettled else text


def range_note(errors: Iterable[float | None]) -> str:
    return _HAS_RANGE if any(errors) else ""


def best_of(spreads: Sequence[Spread]) -> Spread:
    """Among those without an error, if there are any."""
    return min(spreads, key=lambda spread: (bool(spread.error), spread.measure))


def times_note(*groups: Sequence[Spread]) -> str:
    """Each group has its own best."""
    spreads = [spread for group in groups for spread in group]
    ranked = zip(groups, map(best_of, groups), strict=True)
    notes = []
    if any(excess_cell(spread, best).startswith("(") for group, best in ranked for spread in group):
        notes.append("Chance may explain a difference in brackets.")
    if any(spread.error for spread in spreads):
        notes.append(_HAS_ERROR)
    if note := range_note(spread.unsettled for spread in spreads):
        notes.append(note)
    return " ".join(notes)


def footer(run: StudyRun) -> str:
    where = f" on {counted(run.workers, 'worker')}" if run.runs else ""
    return f"Railwright {run.railwright} made {counted(run.runs, 'run')}{where} in {format_seconds(run.wall_s)}."
