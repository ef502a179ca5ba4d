"""Flows from a user's table."""

from pathlib import Path

import numpy as np

from railwright.arrays import Ints
from railwright.errors import nearest
from railwright.fabric.network import Fabric
from railwright.formats.flow_sizes import MAX_SIZE_BYTES
from railwright.formats.table import Table, read_table
from railwright.schedule import DEFAULT_PRIORITY
from railwright.workloads.flow_list import FlowList

MAX_START_S = 1e6


def read_flows(path: Path, fabric: Fabric) -> FlowList:
    table = read_table(path, ("src", "dst", "size_bytes", "start_s"), ("priority",))
    names = _host_names(fabric)
    src, dst = (_ranks(table, column, names, fabric.servers.gpus) for column in ("src", "dst"))
    table.require(src != dst, "dst", "is also this flow's source")
    size_bytes, start_s = table.numbers("size_bytes"), table.numbers("start_s")
    whole = (size_bytes >= 1) & (size_bytes <= MAX_SIZE_BYTES) & (size_bytes % 1 == 0)
    table.require(whole, "size_bytes", "must be a whole number from 1 to 2^50")
    table.require((start_s >= 0) & (start_s <= MAX_START_S), "start_s", f"must be from 0 to {MAX_START_S:,.0f}")
    if "priority" not in table:
        return FlowList(src, dst, size_bytes, start_s)
    priority = table.numbers("priority", DEFAULT_PRIORITY)
    table.require(np.isin(priority, [DEFAULT_PRIORITY, *range(8)]), "priority", "must be a whole number from 0 to 7")
    return FlowList(src, dst, size_bytes, start_s, priority.astype(np.int8))


def _host_names(fabric: Fabric) -> dict[str, int]:
    """A host's name stands for the first rank behind it."""
    nics, ranks = np.unique(fabric.servers.nic(np.arange(fabric.servers.gpus)), return_index=True)
    name = fabric.backend.graph.name
    return {name(nic).casefold(): rank for nic, rank in zip(nics.tolist(), ranks.tolist(), strict=True)}


def _ranks(table: Table, column: str, names: dict[str, int], ranks: int) -> Ints:
    cells = table.text(column)
    found: dict[str, int] = {}
    for cell in dict.fromkeys(cells):
        # Spreadsheets and data frames may save a rank as 3.0.
        digits = cell.removesuffix(".0").removesuffix(",0")
        if cell.casefold() in names:
            found[cell] = names[cell.casefold()]
        elif digits.isdecimal() and len(digits) < 20 and int(digits) < ranks:
            found[cell] = int(digits)
        else:
            hint = nearest(cell, names) if cell[:1].isalpha() else ""
            cause = f"{column} {cell!r} is neither a rank from 0 to {ranks - 1} nor a host. {hint}"
            table.refuse(cells.index(cell), cause.rstrip())
    return np.array([found[cell] for cell in cells], np.int32)
