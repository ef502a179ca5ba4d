"""Single failures, ranked by their cost."""

from collections.abc import Iterator

from railwright.results.findings.failures import NOTICEABLE_SLOWDOWN
from railwright.results.page.blocks import Block, Column, Table
from railwright.results.records import RankedFailure, WorkloadResult
from railwright.units import format_seconds


def blocks(result: WorkloadResult) -> Iterator[Block]:
    if result.failure_ranking:
        yield Table(
            [Column("switch or link down"), Column("time", True), Column("cost", True)],
            [_row(each) for each in result.failure_ranking],
            title="What one more failure would cost",
            note="The busiest were tried, each alone and already routed around, as when a switch is drained.",
        )


def _row(each: RankedFailure) -> tuple[str, str, str]:
    if each.slowdown is None or each.time_s is None:
        return each.part, "", "cuts a host off"
    felt = not 1 / NOTICEABLE_SLOWDOWN < each.slowdown < NOTICEABLE_SLOWDOWN
    return each.part, format_seconds(each.time_s), f"{each.slowdown - 1:+.1%}" if felt else "none"
