"""The page of a search for networks."""

from collections.abc import Iterator
from functools import partial

from railwright.caller import argument, by_caller
from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.report.pages.heading import cannot_see_section
from railwright.report.pages.study import OBJECTIVES, footer, range_note, rough
from railwright.results.page.axes import Plot, axis, time_unit
from railwright.results.page.blocks import (
    Block,
    Chart,
    Column,
    Figure,
    Figures,
    Findings,
    Listing,
    Page,
    Section,
    Sentences,
    Table,
)
from railwright.results.words import dollars, time_or_range
from railwright.studies.recommending.networks.result import NetworkSearchRecord, Option, Point
from railwright.studies.recommending.saving import RECOMMENDED, design_text
from railwright.units import format_seconds, format_watts
from railwright.wording import counted, listed

_COSTS = {"type": "log", "tickprefix": "$", "tickformat": "~s"}


def frontier_page(found: NetworkSearchRecord) -> Page:
    counts, best = found.counts, found.best
    title = f"Networks for {counted(found.gpus, 'GPU')}"
    limits = []
    if found.budget_usd:
        limits.append(dollars(found.budget_usd))
    if found.power_limit_w:
        limits.append(format_watts(found.power_limit_w))
    if limits:
        title += f" within {listed(limits)}"
    verdict = list(_verdict(found, best)) if best else []
    if found.findings:
        verdict.append(Findings(found.findings))
    sections = [Section("Least money for the work" if best else "Findings", "", verdict, verdict=True)]
    left_out = [Section("Not tried", "", [_not_tried(found.not_tried)])] if found.not_tried else []
    if not best:
        sections += left_out
    else:
        text = design_text(best.design, best.summary)
        sections += [
            Section("Frontier", "", list(_frontier(found, best))),
            Section("Assumptions", "", [Sentences(found.assumptions)]),
            *left_out,
            cannot_see_section(found.cannot_see),
            Section("Design", "", [Listing(text.splitlines, title="The marked design", in_terminal=False)]),
        ]
    return Page(
        title=title,
        subtitle=f"{counts.priced:,} priced and {counts.simulated:,} simulated, for the "
        f"{OBJECTIVES[found.objective]} of {listed(found.workload_names)}",
        sections=sections,
        footer=footer(found.run),
    )


def _verdict(found: NetworkSearchRecord, best: Option) -> Iterator[Block]:
    figures = [
        Figure(dollars(best.cost_usd), "to buy"),
        Figure(time_or_range(best.time_s, best.unsettled), f"for {found.timed}"),
        Figure(format_watts(best.power_w), "power"),
        Figure(_work(best, best), f"for the work, in {time_or_range(best.work.duration_s, best.unsettled)}"),
    ]
    yield Figures(figures, title=f"{found.frontier.index(best) + 1}. {best.summary}")
    sentences = []
    if tied := [str(number) for number, each in enumerate(found.frontier, start=1) if each.name in found.tied]:
        sentences.append(f"It ties with {listed(tied)}: chance may explain its lead.")
    if found.holds_for_gpu_hour_usd and len(found.frontier) > 1:
        low, high = found.holds_for_gpu_hour_usd
        span = f"from ${low:,.2f} to ${high:,.2f}" if high is not None else f"${low:,.2f} or more"
        sentences.append(f"It stays the choice while a GPU-hour costs {span}.")
    if best.estimated_share:
        low, high = best.cost_range_usd
        sentences.append(
            f"{best.estimated_share:.0%} of its price is estimated, so it may be from {dollars(low)} to "
            f"{dollars(high)}. Put your quotes in costing.quotes, and search again."
        )
    if own := found.baseline:
        time = time_or_range(own.time_s, own.unsettled)
        given = f"The design as given ({own.summary}) costs {dollars(own.cost_usd)} and takes {time}."
        extra = _extra(own, best)
        than = "the same" if abs(extra) < 0.0005 else f"{abs(extra):.1%} {'more' if extra > 0 else 'less'}"
        if own.unsettled or best.unsettled:
            than = f"about {than}"
        outcome = f"It is ruled out, as {own.disqualified}." if own.disqualified else f"The work costs {than} on it."
        sentences.append(f"{given} {outcome}")
    if sentences:
        yield Sentences(sentences)


def _frontier(found: NetworkSearchRecord, best: Option) -> Iterator[Block]:
    yield Chart(partial(_price_and_time, found, best), title="Time against cost")
    rows = [
        [
            f"*{number}" if option.least_money else str(number),
            dollars(option.cost_usd),
            _time(option),
            format_watts(option.power_w),
            _work(option, best),
            option.summary,
        ]
        for number, option in enumerate(found.frontier, start=1)
    ]
    columns = [*(Column(name, True) for name in ("", "cost", "time", "power", "work")), Column("network")]
    note = "Work is what the whole job costs with its GPUs, against the marked design. "
    if any("±" in row[2] for row in rows):
        note += f"± is half the range over {len(found.seeds)} seeds. "
    if unsettled := range_note(option.unsettled for option in found.frontier):
        note += f"{unsettled} "
    yield Table(
        columns,
        rows,
        note=f"{note}{by_caller('`save_designs()`', '--out DIR')} saves each as a design file, "
        f"and the marked one also as {RECOMMENDED}.yaml.",
    )
    yield Chart(partial(_price_and_work, found, best), title="What the work costs, GPUs included")


def _not_tried(reasons: dict[str, str]) -> Table:
    rows = {why: ", ".join(word for word, own in reasons.items() if own == why) for why in reasons.values()}
    columns = [Column("choice"), Column("why")]
    return Table(columns, [[words, why] for why, words in rows.items()], note=f"{argument('also')} adds any of these.")


def _extra(option: Option, best: Option) -> float:
    return option.work.total_usd / best.work.total_usd - 1 if best.work.total_usd else 0


def _work(option: Option, best: Option) -> str:
    if option.least_money:
        return rough(_money(option.work.total_usd), option.unsettled)
    extra = _extra(option, best)
    return f"≈{extra:+.0%}" if option.unsettled or best.unsettled else f"{extra:+.1%}"


def _money(usd: float) -> str:
    return dollars(usd) if usd >= 100 else f"${usd:.3g}" if usd >= 0.001 else "<$0.001"


def _time(option: Option) -> str:
    if option.unsettled:
        return time_or_range(option.time_s, option.unsettled)
    spread = (max(option.times_s) - min(option.times_s)) / 2 / option.time_s if option.time_s else 0
    return format_seconds(option.time_s) + (f" ±{spread:.1%}" if spread >= 0.0005 else "")


def _hover(point: Point) -> str:
    """Plotly reads tags in text, and a part's name is the user's."""
    summary = point.summary.replace("&", "&amp;").replace("<", "&lt;")
    time = time_or_range(point.time_s, point.unsettled)
    return f"{summary}<br>{dollars(point.cost_usd)}, {time}, {format_watts(point.power_w)}"


def _price_and_time(found: NetworkSearchRecord, best: Option) -> Plot:
    unit, unit_s = time_unit(best.time_s)

    def dot(point: Point, label: str = "") -> Dot:
        times_s = point.times_s if isinstance(point, Option) and len(point.times_s) > 1 else None
        spread = (min(times_s) / unit_s, max(times_s) / unit_s) if times_s else None
        if point.unsettled:
            spread = point.time_s / (1 + point.unsettled) / unit_s, point.time_s * (1 + point.unsettled) / unit_s
        return Dot(point.cost_usd, point.time_s / unit_s, _hover(point), label, y_range=spread)

    slowest_s = 1.5 * found.frontier[0].time_s
    others = [each for each in found.others if each.time_s < slowest_s]
    series = [
        Dots("Also simulated", [dot(each) for each in others if not each.disqualified], "bubble", size=6),
        Dots("Misses a target", [dot(each) for each in others if each.disqualified], "error", size=6),
        Dots("Frontier", [dot(each, str(at)) for at, each in enumerate(found.frontier, start=1)], joined=True),
        Dots("As given", [dot(found.baseline)] if found.baseline else [], "pp", size=11),
        Dots("Least money", [dot(best)], "gain", size=15),
    ]
    up = axis(f"{OBJECTIVES[found.objective].capitalize()} ({unit})")
    return scatter_plot(series, axis("Cost of the networks", **_COSTS), up)


def _price_and_work(found: NetworkSearchRecord, best: Option) -> Plot:
    dots = [
        Dot(option.cost_usd, 100 * _extra(option, best), _hover(option), str(number))
        for number, option in enumerate(found.frontier, start=1)
    ]
    marked = [dots[found.frontier.index(best)]._replace(label="")]
    series = [Dots("Frontier", dots, joined=True), Dots("Least money", marked, "gain", size=15)]
    return scatter_plot(series, axis("Cost of the networks", **_COSTS), axis("Above the least", ticksuffix="%"))
