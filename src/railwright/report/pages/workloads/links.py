"""The links that limit a workload, and the load on all of them."""

from collections.abc import Iterator
from functools import partial

from railwright.report.drawing.fabric import FabricMap, fabric_picture
from railwright.results.findings.bottlenecks import TRAFFIC_NAMES
from railwright.results.page.blocks import Block, Column, Table
from railwright.results.page.words import percent
from railwright.results.records import Bottleneck, WorkloadResult


def blocks(result: WorkloadResult) -> Iterator[Block]:
    if not result.bytes:
        return
    if result.bottlenecks:
        yield Table(
            [Column("traffic"), Column("slowest link"), Column("flows", True), Column("of line rate", True)],
            [_bottleneck(each) for each in result.bottlenecks],
            title="Which links limit it",
        )
    yield FabricMap(
        partial(fabric_picture, result.fabric_load.graph, result.fabric_load.utilisation),
        title="Load on the fabric",
        note="Load is the share of the run for which a link is sending. Point at a line to name the link.",
    )
    yield Table(
        [
            Column("direction"),
            Column("links", True),
            Column("mean", True),
            Column("most", True),
            Column("busiest link"),
        ],
        [
            (load.tier, f"{load.links:,}", percent(load.mean_utilisation), percent(load.max_utilisation), load.busiest)
            for load in result.link_load
            if load.max_utilisation
        ],
        title="Load by tier",
        note="Idle tiers are left out.",
        in_terminal=False,
    )


def _bottleneck(each: Bottleneck) -> tuple[str, ...]:
    return TRAFFIC_NAMES.get(each.traffic, each.traffic), each.link, f"{each.flows:,}", percent(each.share_of_line_rate)
