"""A cabling sheet: a table with a row for each link, as the `cables` export writes and installers keep."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from railwright.formats.fabrics.cabling import OPENING, Cabling, Remark, Source
from railwright.formats.fabrics.roles import Listing, Row
from railwright.formats.table import BLANKS, Table, parse_table, possible_headers
from railwright.units import parse_speed
from railwright.wording import listed

_HEADINGS = (
    ("a", "a_port", "b", "b_port"),
    ("a_device", "a_port", "b_device", "b_port"),
    ("device_a", "port_a", "device_b", "port_b"),
    ("device_a", "termination_a", "device_b", "termination_b"),  # NetBox's export
    ("side_a_device", "side_a_name", "side_b_device", "side_b_name"),  # and its import
    ("src_device", "src_port", "dst_device", "dst_port"),
    ("source_device", "source_port", "destination_device", "destination_port"),
    ("source", "source_port", "destination", "destination_port"),
    ("from_device", "from_port", "to_device", "to_port"),
    ("from", "from_port", "to", "to_port"),
    ("local_device", "local_port", "remote_device", "remote_port"),
)


def recognises(opening: str) -> bool:
    return _headings(opening) is not None


def _headings(text: str) -> tuple[str, str, str, str] | None:
    for cells in map(set, possible_headers(text)):
        if found := [each for each in _HEADINGS if {each[0], each[2]} <= cells]:
            return max(found, key=lambda each: len(cells.intersection(each)))
        if cells & {"a_port", "b_port", "gbps"}:  # The table's reader names the column that is missing.
            return _HEADINGS[0]
    return None


def read(sources: Sequence[Source]) -> Listing:
    cabling = Cabling("cabling sheet", "roce")
    rows = []
    taken: dict[tuple[str, str], tuple[str, str]] = {}
    for source in sources:
        a, a_port, b, b_port = _headings(source.text[:OPENING]) or _HEADINGS[0]
        table = parse_table(source.text, source.name, (a, b), (a_port, b_port, "gbps", "speed", "length_m", "network"))
        length_m = table.numbers("length_m", math.nan, BLANKS)
        table.require(~((length_m < 0) | (length_m > 1e8)), "length_m", "must be from 0 to 100,000,000")
        ends = table.text(a), _ports(table, a_port), table.text(b), _ports(table, b_port)
        cells = zip(*ends, _speeds(table), length_m.tolist(), strict=True)
        own = [Row(*row) for row in cells]
        rows += [own[at] for at in _of_backend(table, cabling) if _is_new(table, at, own[at], taken)]
    return Listing(cabling, rows)


def _ports(table: Table, column: str) -> list[str]:
    """A spreadsheet may give port 7 as 7.0."""
    return [cell.removesuffix(".0") for cell in table.text(column)]


def _speeds(table: Table) -> list[float]:
    gbps = table.numbers("gbps", math.nan, BLANKS)
    table.require(~((gbps < 1e-6) | (gbps > 1e9)), "gbps", "must be from 0.000001 to 1,000,000,000")
    cells = ["" if cell.lower() in BLANKS else cell for cell in table.text("speed")]
    bps = np.array([_speed(cell) for cell in cells])
    good = np.array([not cell for cell in cells]) | ((bps >= 1e3) & (bps <= 1e18))
    table.require(good, "speed", "is not a speed with a unit, such as 400G or NDR")
    return list(np.where(np.isnan(gbps), bps, gbps * 1e9).tolist())


@cache
def _speed(cell: str) -> float:
    with suppress(ValueError):
        return parse_speed(cell)
    return math.nan


def _of_backend(table: Table, cabling: Cabling) -> Iterator[int]:
    """The rows of the backend, or else of the network that has most."""
    networks = [cell.casefold() for cell in table.text("network")]
    counts = Counter(filter(None, networks))
    chosen = "backend" if "backend" in counts else max(counts, key=counts.__getitem__, default="")
    if others := [f"{count:,} of {name}" for name, count in counts.items() if name != chosen]:
        message = f"Only the links of {chosen} are imported, and not the {listed(others, most=5)}."
        cabling.remarks.append(Remark("not-imported", "info", message, "Import another network's rows by themselves."))
    return (at for at, network in enumerate(networks) if network in (chosen, ""))


def _is_new(table: Table, at: int, row: Row, taken: dict[tuple[str, str], tuple[str, str]]) -> bool:
    """A sheet may list a cable from each of its ends. Rows without ports are parallel links."""
    one, other = (row.a.casefold(), row.a_port.casefold()), (row.b.casefold(), row.b_port.casefold())
    if taken.get(one) == other or taken.get(other) == one:
        return False
    for end, peer, (name, port) in ((one, other, row[:2]), (other, one, row[2:4])):
        if port and taken.setdefault(end, peer) != peer:
            table.refuse(at, f"port {port} of {name} already has a cable, to {taken[end][0]}")
    return True
