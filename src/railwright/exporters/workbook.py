"""The costs, the bill and the cable list as one Excel workbook, for a vendor or a finance department.

Sums are formulas, so that they follow a changed price. Each holds its value too, for previews that work nothing out.
"""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from railwright.cancellation import checkpoint
from railwright.errors import InputError
from railwright.exporters import bom, cables
from railwright.exporters.base import Export
from railwright.formats.table import Cell, Sheet
from railwright.planning.records import BillLine, Planned

MOST_CABLES = 2**20 - 1
"""The rows of a sheet, less its header."""
_MEASURED_ROWS = 200
_WIDEST, _MARGIN = 70, 4  # In characters.
_LINE_POINTS = 15
_CREATED = datetime(1980, 1, 1, tzinfo=UTC)  # So that the same design gives the same bytes.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]")
_NUMBER_FORMATS = {"usd": "#,##0.00", "w": "#,##0.0"}
"""By the unit in a column's name."""


class _Formula(NamedTuple):
    text: str
    value: float


_Row = Sequence[Cell | _Formula]


class _Tab(NamedTuple):
    header: Sequence[str]
    rows: Iterable[_Row]
    total: _Row = ()
    """It stands after an empty row, so that sorting leaves it there."""
    has_filter: bool = False


def export(planned: Planned) -> Export:
    final = planned.blueprint.growth.fabric if planned.blueprint.growth else planned.blueprint.fabric
    if (rows := sum(len(network.graph.cable_ends) for network in final.scale_out)) > MOST_CABLES:
        raise InputError(f"a sheet holds {MOST_CABLES:,} cables, and this design has {rows:,}. Export bom and cables.")
    bill = _bill(planned.bom)
    tabs = {"Summary": _summary(planned, bill), "Bill": bill}
    if planned.phases:
        tabs["Phases"] = _tab(bom.phases_sheet(planned.phases))
        tabs |= {f"Bill, phase {phase.number}": _bill(phase.bom) for phase in planned.phases}
    tabs["Cables"] = _tab(cables.all_phases_sheet(planned))._replace(has_filter=True)
    notes = [(each.severity, each.message) for each in planned.findings]
    tabs["Notes"] = _Tab(["kind", "note"], notes + [("left out", each) for each in planned.cannot_see])
    return Export({"order.xlsx": _content(tabs)}, fixed_names=True)


def _tab(sheet: Sheet) -> _Tab:
    return _Tab(sheet.header, (row for columns in sheet.batches for row in zip(*columns, strict=True)))


def _letter(header: Sequence[str], name: str) -> str:
    return chr(ord("A") + header.index(name))


def _bill(lines: list[BillLine]) -> _Tab:
    header, plain, *_ = _tab(bom.bill_sheet(lines))
    letters = {name: _letter(header, name) for name in header}
    formulas = {"cost_usd": "={quantity}*{unit_cost_usd}", "power_w": "=({quantity}-{spares})*{unit_power_w}"}
    rows = [list(row) for row in plain]
    total: list[Cell | _Formula] = ["total", *[""] * (len(header) - 1)]
    for name, formula in formulas.items():
        values = [getattr(line, name) for line in lines]
        for number, (row, value) in enumerate(zip(rows, values, strict=True), 2):
            cells = {key: f"{letter}{number}" for key, letter in letters.items()}
            row[header.index(name)] = _Formula(formula.format(**cells), value)
        total[header.index(name)] = _Formula(f"=SUM({letters[name]}2:{letters[name]}{len(rows) + 2})", sum(values))
    return _Tab(header, rows, total, has_filter=True)


def _summary(planned: Planned, bill: _Tab) -> _Tab:
    life = planned.ownership
    upkeep = dict(life.parts_usd)
    purchase = _Formula(f"=Bill!{_letter(bill.header, 'cost_usd')}{len(planned.bom) + 3}", upkeep.pop("purchase"))
    basis = f"The bill's total. Of the plan's, {planned.estimated_share:.0%} rests on estimated prices."
    rows: list[_Row] = [("purchase", purchase, *planned.cost_range_usd, basis)]
    rows += [(name, usd, "", "", "As planned. It does not follow the bill.") for name, usd in upkeep.items()]
    title = f"total for {planned.gpus:,} GPUs over {life.years:g} years"
    total = _Formula(f"=SUM(B2:B{len(rows) + 1})", life.total_usd)
    basis = "At today's prices, without discounting. The ranges are the plan's."
    return _Tab(["cost", "usd", "low_usd", "high_usd", "basis"], rows, (title, total, *life.total_range_usd, basis))


def _content(tabs: dict[str, _Tab]) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        for title, tab in tabs.items():
            _add_sheet(book, title, tab)
    yield content.getvalue()


def _add_sheet(book: Any, title: str, tab: _Tab) -> None:
    sheet, rows = book.add_worksheet(title), iter(tab.rows)
    first = list(islice(rows, _MEASURED_ROWS))
    plain, bold, wrapped = [], [], []
    for at, (name, *cells) in enumerate(zip(tab.header, *first, *filter(None, [tab.total]), strict=True)):
        width = max(len(name) + 2, *map(_width, cells), 0) + _MARGIN
        sheet.set_column(at, at, min(width, _WIDEST + _MARGIN))
        style = {"valign": "top", "align": "left", "indent": 1}
        if width > _WIDEST + _MARGIN:
            style["text_wrap"] = True
            wrapped.append(at)
        if not all(isinstance(cell, str) for cell in cells):
            unit = next(filter(_NUMBER_FORMATS.get, name.split("_")), "")
            style |= {"align": "right", "num_format": _NUMBER_FORMATS.get(unit, "General")}
        plain.append(book.add_format(style))
        bold.append(book.add_format(style | {"bold": True}))

    _write(sheet, 0, tab.header, bold)
    number = 0
    for number, row in enumerate(chain(first, rows), 1):
        if number % 1000 == 0:
            checkpoint()
        if wrapped:
            lines = max(len(textwrap.wrap(str(row[at]), _WIDEST)) for at in wrapped)
            sheet.set_row(number, _LINE_POINTS * max(lines, 1))
        _write(sheet, number, row, plain)
    if tab.total:
        _write(sheet, number + 2, tab.total, bold)
    if tab.has_filter:
        sheet.autofilter(0, 0, number, len(tab.header) - 1)
    sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    sheet.set_footer("&L&A&RPage &P of &N")


def _width(cell: Cell | _Formula) -> int:
    value = cell.value if isinstance(cell, _Formula) else cell
    return len(f"{value:,.2f}" if isinstance(value, float) else str(value))


def _write(sheet: Any, number: int, row: _Row, styles: list[Any]) -> None:
    for at, (cell, style) in enumerate(zip(row, styles, strict=True)):
        if isinstance(cell, _Formula):
            sheet.write_formula(number, at, cell.text, style, cell.value)
        elif not isinstance(cell, str):
            sheet.write_number(number, at, cell, style)
        elif (text := _CONTROLS.sub(" ", cell)).startswith("<r>"):
            # XlsxWriter would take this for the markup of rich text, and not escape it.
            sheet.write_rich_string(number, at, text[0], style, text[1:], style)
        elif text:
            sheet.write_string(number, at, text, style)
