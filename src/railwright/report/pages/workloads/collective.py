"""A collective over message sizes, in the manner of nccl-tests."""

from collections.abc import Iterator
from functools import partial

from railwright.report.drawing.bandwidth import bandwidth_plot
from railwright.report.pages.workloads.context import Context
from railwright.results.page.blocks import Block, Chart, Column, Table
from railwright.results.page.words import number, percent
from railwright.results.workloads.collective import CollectiveResult
from railwright.units import format_bytes, format_seconds
from railwright.wording import counted

_NUMBERS = ("size", "time", "algbw GB/s", "busbw GB/s", "bound GB/s", "of bound")


def describe(result: CollectiveResult) -> str:
    return f"{result.op} over {counted(result.ranks, 'rank')}"


def blocks(result: CollectiveResult, context: Context) -> Iterator[Block]:
    rows = [
        (
            format_bytes(point.size_bytes),
            format_seconds(point.time_s),
            number(point.algbw_GBps),
            number(point.busbw_GBps),
            number(point.bound_GBps),
            percent(point.busbw_GBps / point.bound_GBps),
            point.method,
        )
        for point in result.points
    ]
    columns = [*(Column(name, numeric=True) for name in _NUMBERS), Column("algorithm")]
    note = "The bound is the most bus bandwidth that the servers' ports allow."
    if any(point.protocol in ("ll", "ll128") for point in result.points):
        note += " The protocol is NCCL's Simple, unless ll or ll128 follows the algorithm."
    yield Table(columns, rows, title="Time and bandwidth", note=note + _beyond_the_nics(result, context))
    yield Chart(partial(bandwidth_plot, result.points), title="Bandwidth against message size")


def _beyond_the_nics(result: CollectiveResult, context: Context) -> str:
    nics_GBps = context.nics_per_server * context.fabric.nic_bps / 8e9
    if max(point.busbw_GBps for point in result.points) <= nics_GBps * (1 + 1e-9):
        return ""
    return (
        f" Bus bandwidth passes the {number(nics_GBps)} GB/s of a server's NICs because it also counts data that "
        "moves over the scale-up links (NVLink) or is summed by switches, and never reaches a NIC."
    )
