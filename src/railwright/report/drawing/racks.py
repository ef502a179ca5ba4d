"""A floor plan, whose size does not grow with the hall's: in a large one, a cell stands for a block of racks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from railwright.arrays import run_starts
from railwright.fabric.physical.layout import RACK_KINDS, Layout
from railwright.results.page.blocks import Block
from railwright.units import format_watts
from railwright.wording import counted

MAX_COLUMNS = 72
MAX_ROWS = 24


class Cell(NamedTuple):
    row: int
    column: int
    shares: list[tuple[str, float]]
    """Of its racks, by kind."""
    filled: float
    """Its mean power, as a share of the limit."""
    about: str


@dataclass(frozen=True)
class FloorPlan:
    columns: int
    cells: list[Cell]
    kinds: list[str]
    racks_per_cell: int


def floor_plan(layout: Layout) -> FloorPlan:
    """Sites are drawn one below the other, with an empty row between."""
    sites, rows, columns = (int(place.max()) + 1 for place in (layout.site, layout.row, layout.column))
    wide = -(-columns // MAX_COLUMNS)
    tall = -(-rows // max(MAX_ROWS // sites, 1))
    row = layout.site.astype(np.int64) * (-(-rows // tall) + 1) + layout.row // tall
    key = row * MAX_COLUMNS + layout.column // wide
    order = np.argsort(key, kind="stable")
    cells = []
    for racks in np.split(order, run_starts(key[order])[1:]):
        counts = np.bincount(layout.kind[racks])
        power_w = layout.power_w[racks]
        first = int(racks[0])
        kinds = [(RACK_KINDS[kind], int(counts[kind])) for kind in np.flatnonzero(counts)]
        what = ", ".join(counted(count, f"{kind} rack") for kind, count in kinds)
        where = f"From {layout.rack_name(first)}"
        if len(racks) == 1:
            where = layout.rack_name(first)
            what = f"{kinds[0][0]}, {counted(layout.units[first], 'unit')}"
        cells.append(
            Cell(
                *divmod(int(key[first]), MAX_COLUMNS),
                shares=[(kind, count / len(racks)) for kind, count in kinds],
                filled=float(power_w.mean() / layout.power_limit_w),
                about=f"{where}: {what}, {format_watts(power_w.sum())}",
            )
        )
    return FloorPlan(-(-columns // wide), cells, [RACK_KINDS[kind] for kind in np.unique(layout.kind)], wide * tall)


@dataclass(frozen=True)
class RackMap(Block):
    """Only in HTML, and not computed until then."""

    plan: Callable[[], FloorPlan]
    in_terminal: bool = field(default=False, init=False)
