"""A table's column of times."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np

from railwright.arrays import Ints
from railwright.formats.numbers import read_number
from railwright.formats.table import Table

LATEST_NS = 2**62
UNITS_NS = {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_DAYS = (40_000, 60_000)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y")
_CLOCKS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S %z", "%H:%M:%S.%f %z")
_ADVICE = "Write times as 2026-03-14 09:26:53, or as seconds."


def times_ns(table: Table, column: str) -> Ints:
    """Since 1970. A time without a zone is taken as UTC."""
    cells = table.text(column)
    if any(np.isfinite(read_number(cells[0], mark)) for mark in ".,"):
        values = table.numbers(column)
        table.require((values >= 0) & (values < LATEST_NS), column, f"is out of range. {_ADVICE}")
        unit_ns = UNITS_NS.get(column.rpartition("_")[2]) or _unit_ns(table, column, values.max(), np.ptp(values))
        table.require(values * unit_ns < LATEST_NS, column, f"is out of range. {_ADVICE}")
        return np.rint(values * unit_ns).astype(np.int64)
    known = dict.fromkeys(cells, 0)
    parse = _parser(_day_formats(table, column, cells))
    for cell in known:
        if (moment := parse(cell)) is None or not 1970 < moment.year < 2100:
            table.refuse(cells.index(cell), f"{column}: {cell[:40]!r} is not a date with a time. {_ADVICE}")
        known[cell] = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1) * 1000
    return np.fromiter(map(known.__getitem__, cells), np.int64, len(cells))


def _unit_ns(table: Table, column: str, latest: float, span: float) -> float:
    """Only one unit puts a large number in this century."""
    if _SPREADSHEET_DAYS[0] < latest < _SPREADSHEET_DAYS[1] and span < 31:
        advice = "Format days as dates, or count seconds from 0."
        table.refuse(0, f"{column}: these could be seconds or a spreadsheet's days. {advice}")
    return next((unit for unit in UNITS_NS.values() if latest * unit < LATEST_NS), 1.0)


def _day_formats(table: Table, column: str, cells: list[str]) -> tuple[str, ...]:
    dates = [match for cell in set(cells) if (match := _YEAR_LAST.match(cell))]
    if not dates:
        return _DAYS
    mark = dates[0][2]
    day_first = mark == "." or any(int(date[1]) > 12 for date in dates)
    if not day_first and all(int(date[3]) <= 12 for date in dates) and any(int(d[1]) != int(d[3]) for d in dates):
        table.refuse(0, f"{column}: in {cells[0][:40]!r}, either number could be the month. {_ADVICE}")
    return tuple(mark.join(("%d", "%m", year) if day_first else ("%m", "%d", year)) for year in ("%Y", "%y"))


def _parser(days: tuple[str, ...]) -> Callable[[str], datetime | None]:
    formats = [f"{day} {clock}" for day in days for clock in _CLOCKS]

    def parse(cell: str) -> datetime | None:
        cell = cell.upper().removesuffix("UTC").strip()
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
        for at, each in enumerate(formats):
            with suppress(ValueError):
                moment = datetime.strptime(cell.replace(", ", " "), each)
                formats.insert(0, formats.pop(at))  # The next is likely to be spelled the same way.
                return moment
        return None

    return parse
