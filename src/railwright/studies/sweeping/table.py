"""A sweep as a tidy table."""

from collections.abc import Iterator
from typing import Any

from railwright.formats.table import Cell, table_text
from railwright.results.rows import workload_rows
from railwright.results.words import time_or_range
from railwright.studies.sweeping.result import SweepRecord
from railwright.studies.wording import value_text


def tidy_rows(swept: SweepRecord) -> list[dict[str, Any]]:
    """One for each run and workload, or message size of a collective. A run without results has one too."""
    return [
        {"run": number}
        | {key: value_text(value) if isinstance(value, dict | list | None) else value for key, value in run.set.items()}
        | {"why_failed": run.why_failed, "cost_usd": run.cost_usd, "power_w": run.power_w}
        | _with_range(row)
        for number, run in enumerate(swept.runs, 1)
        for row in workload_rows(run.workloads) or [{}]
    ]


def _with_range(row: dict[str, Any]) -> dict[str, Any]:
    """A time that the default engine did not settle also has its range, in words."""
    if row.get("engine_accuracy.settled", True):
        return row
    return {"time_range": time_or_range(row["time_s"], row["engine_accuracy.error"])} | row


def csv_text(swept: SweepRecord) -> Iterator[str]:
    rows = tidy_rows(swept)
    names = list(dict.fromkeys(name for row in rows for name in row))
    if "time_range" in names:
        names.remove("time_range")
        names.insert(names.index("time_s"), "time_range")
    return table_text(names, [[[_cell(row.get(name)) for row in rows] for name in names]])


def _cell(value: Cell | None) -> Cell:
    # As a number, a long seed would lose its last digits.
    is_text = isinstance(value, bool) or (isinstance(value, int) and value >= 10**15)
    return "" if value is None else value_text(value) if is_text else value
