"""A workload's section: the blocks of its kind, and then those that every kind has."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap

from railwright.caller import assignment
from railwright.report.drawing.fabric import FabricMap, fabric_picture
from railwright.report.pages.packets import packet_blocks
from railwright.report.pages.uncertainty import uncertainty_blocks
from railwright.report.pages.whole_run import whole_run_blocks
from railwright.results.findings.failures import NOTICEABLE_SLOWDOWN
from railwright.results.findings.gains import price_text
from railwright.results.page.blocks import (
    Action,
    Block,
    Change,
    Changes,
    Column,
    Figure,
    Figures,
    Section,
    Sentences,
    Table,
)
from railwright.results.records import NOTICEABLE, Bottleneck, RankedFailure, WhatIf, WorkloadResult
from railwright.results.traffic.names import TRAFFIC_NAMES
from railwright.results.words import percent
from railwright.units import format_seconds
from railwright.workloads.kinds import ViewContext, kind_named


def workload_section(name: str, result: WorkloadResult, context: ViewContext) -> Section:
    kind = kind_named(result.kind)
    shared = [
        *whole_run_blocks(result.whole_run),
        *packet_blocks(result),
        *_links(result),
        *_failure_ranking(result),
        *_what_ifs(result),
    ]
    own = _with_accuracy(result, [*kind.blocks(result, context)])
    after_headline = next((at + 1 for at, block in enumerate(own) if isinstance(block, Figures)), 1)
    own[after_headline:after_headline] = uncertainty_blocks(result)
    return Section(name, kind.describe(result), [*own, *shared])


def _with_accuracy(result: WorkloadResult, blocks: list[Block]) -> list[Block]:
    """The headline figures say what ran as packets, and what hashes do. If they are unsettled, a range comes first."""
    accuracy, spread = result.engine_accuracy, result.hash_spread
    if not (accuracy or spread) or not result.bytes:
        return blocks
    at = next((at for at, block in enumerate(blocks) if isinstance(block, Figures)), None)
    headline = Figures([]) if at is None else blocks.pop(at)
    assert isinstance(headline, Figures)
    figures = list(headline.figures)
    if accuracy and not accuracy.settled:
        what, time_s = result.timed
        rough = (Figure(f"≈{value}", label) for value, label in figures)
        figures = [Figure(accuracy.around(time_s), f"for {what}"), *rough]
    notes = [accuracy.summary if accuracy else "", headline.note]
    if spread:
        notes.append(
            f"This seed's hashes give {format_seconds(result.time_s)} in all; eight in ten give "
            f"{format_seconds(spread.low_s)} to {format_seconds(spread.high_s)}."
        )
    blocks.insert(at or 0, replace(headline, figures=figures, note=" ".join(filter(None, notes))))
    return blocks


def _links(result: WorkloadResult) -> Iterator[Block]:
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


def _failure_ranking(result: WorkloadResult) -> Iterator[Block]:
    if result.failure_ranking:
        note = "The busiest were tried, each alone and already routed around, as when a switch is drained."
        if blind := result.engine == "flow" and result.engine_accuracy is None:
            note += " The flow engine sees only the lost capacity, and not the queues or deadlocks that may follow."
        yield Table(
            [Column("switch or link down"), Column(result.timed[0].removeprefix("the "), True), Column("cost", True)],
            [_failure(each, blind) for each in result.failure_ranking],
            title="What one more failure would cost",
            note=note,
        )


def _failure(each: RankedFailure, blind: bool) -> tuple[str, str, str]:
    if each.slowdown is None or each.timed_s is None:
        return each.part, "", "cuts a host off"
    felt = not 1 / NOTICEABLE_SLOWDOWN < each.slowdown < NOTICEABLE_SLOWDOWN
    unfelt = "none seen" if blind else "none"
    return each.part, format_seconds(each.timed_s), f"{each.slowdown - 1:+.1%}" if felt else unfelt


def _what_ifs(result: WorkloadResult) -> Iterator[Block]:
    slower = [tried for tried in result.what_if if tried.is_loss]
    changes = [
        Change(
            _gain(tried),
            tried.change + price_text(tried),
            [*starmap(assignment, tried.set.items())],
            Action("Apply", tried.assignments),
        )
        for tried in result.what_if
        if tried not in slower
    ]
    if changes:
        note = f"Each change was simulated on its own. The gain is in the speed of {result.measure[0]}."
        if any(tried.within_hash_spread for tried in result.what_if):
            note += " A gain is unclear if other hashes alone could give as much."
        if not all(tried.is_free for tried in result.what_if):
            note += " Free changes come first. A price is what the networks would cost more, bought new."
        yield Changes(changes, title="What to change", note=note)
    if slower:
        yield Sentences([f"{tried.change}: {_gain(tried)} in speed." for tried in slower], title="Tried, and slower")


def _gain(tried: WhatIf) -> str:
    speedup = tried.speedup
    if tried.within_hash_spread:
        return "unclear"
    return "no gain" if 1 / NOTICEABLE < speedup < NOTICEABLE else f"{speedup - 1:+.1%}"
