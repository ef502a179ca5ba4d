"""Independent flows."""

from collections.abc import Iterator
from functools import partial

from railwright.arrays import Floats
from railwright.results.page.blocks import Block, Chart, Column, Figure, Figures, Listing, Table
from railwright.results.page.distribution import tail_plot
from railwright.results.words import number, speed
from railwright.units import format_bytes, format_seconds
from railwright.wording import counted
from railwright.workloads.flows.result import (
    LARGEST_MOUSE_BYTES,
    SIZE_CLASSES,
    SMALLEST_ELEPHANT_BYTES,
    FlowsResult,
    size_class,
)
from railwright.workloads.kinds import ViewContext


def describe(result: FlowsResult) -> str:
    size = format_bytes(result.bytes)
    return f"{counted(result.flows, 'flow')}, {size} in all, done after {format_seconds(result.time_s)}"


def blocks(result: FlowsResult, context: ViewContext) -> Iterator[Block]:
    yield Figures(
        [Figure(format_seconds(time_s), name.replace("p999", "p99.9")) for name, time_s in result.fct_s],
        title="Flow completion time",
        note=f"From a flow's start to its last acknowledgement. The mean goodput is {speed(result.goodput_bps.mean)}.",
    )
    yield _by_size(result)
    yield Chart(
        lambda: tail_plot(_times_by_size(result), "completion time", "flows"),
        title="Distribution of completion times",
        note="The log scale spreads out the tail: a curve crosses 1% at its 99th percentile.",
    )
    if context.per_flow:
        yield Listing(partial(_each_flow, result), title="Each flow, in the order given")


def _by_size(result: FlowsResult) -> Table:
    names = ("flows", "p50", "p99", "slowdown p50", "p99", "max")
    return Table(
        [Column("size"), *(Column(name, True) for name in names)],
        [
            (
                each.name,
                f"{each.flows:,}",
                *map(format_seconds, (each.fct_s.p50, each.fct_s.p99)),
                *(
                    f"{number(times)}×"
                    for times in (each.fct_slowdown.p50, each.fct_slowdown.p99, each.fct_slowdown.max)
                ),
            )
            for each in result.by_size
        ],
        title="By size",
        note=f"Mice have up to {format_bytes(LARGEST_MOUSE_BYTES)}, and elephants "
        f"{format_bytes(SMALLEST_ELEPHANT_BYTES)} or more. Slowdown is against the same flow on an idle fabric.",
    )


def _times_by_size(result: FlowsResult) -> dict[str, Floats]:
    classes, times_s = size_class(result.size_bytes), result.finish_s - result.start_s
    return {each.name: times_s[classes == SIZE_CLASSES.index(each.name)] for each in result.by_size}


def _each_flow(result: FlowsResult) -> Iterator[str]:
    yield f"{'flow':>9} {'size B':>18} {'start us':>15} {'finish us':>15} {'time us':>15}"
    flows = zip(result.size_bytes, result.start_s * 1e6, result.finish_s * 1e6, strict=True)
    for flow, (size, start, finish) in enumerate(flows):
        yield f"{flow:9} {size:18.0f} {start:15.3f} {finish:15.3f} {finish - start:15.3f}"
