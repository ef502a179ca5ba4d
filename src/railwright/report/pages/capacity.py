"""The page of a search for the fewest GPUs."""

import json
import math
from collections.abc import Iterator
from functools import partial

from railwright.caller import argument, assignment, by_caller
from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.report.pages.heading import cannot_see_section
from railwright.report.pages.study import footer, range_note
from railwright.results.page.axes import Plot, axis, colour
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
from railwright.results.words import number, percent, time_or_range
from railwright.studies.recommending.capacity.result import CapacitySearchRecord, Trial
from railwright.studies.recommending.saving import FEWEST_GPUS
from railwright.wording import counted

SHOWN = 4
"""Of each mode, of those that meet the target and of those that miss it."""
_COLOURS = {"aggregated": "compute", "disaggregated": "dp"}


def capacity_page(found: CapacitySearchRecord) -> Page:
    verdict = list(_verdict(found))
    if found.findings:
        verdict.append(Findings(found.findings))
    chart = Chart(
        partial(_throughput_and_speed, found),
        title="Throughput against a user's speed",
        note="The lines are estimates for the mean request on the best layout, with every GPU kept busy.",
    )
    return Page(
        title=f"The fewest GPUs for {found.workload}",
        subtitle=f"{counted(len(found.deployments), 'deployment')} simulated",
        sections=[
            Section("Fewest GPUs" if found.best else "Findings", "", verdict, verdict=True),
            Section("Deployments", "", [_table(found), chart]),
            Section("Assumptions", "", [Sentences(found.assumptions)]),
            cannot_see_section(found.cannot_see),
        ],
        footer=footer(found.run),
    )


def _verdict(found: CapacitySearchRecord) -> Iterator[Block]:
    if not (best := found.best):
        return
    figures = [Figure(f"{best.gpus:,}", "GPUs"), Figure(number(best.tokens_per_s_per_gpu), "tokens/s per GPU")]
    if best.tokens_per_s_per_user:
        figures.append(Figure(number(best.tokens_per_s_per_user), "per user"))
    figures.append(Figure(_price(best), "per million output tokens"))
    note = f"At least {percent(best.met)} of requests meet the target on each of {found.seeds} seeds."
    if found.seeds == 1:
        note = f"{percent(best.met)} of requests meet the target."
    yield Figures(figures, title=f"{best.mode.capitalize()}: {best.summary}", note=note)
    values = {key: value if isinstance(value, str) else json.dumps(value) for key, value in best.set.items()}
    if options := [assignment(key, value) for key, value in values.items()]:
        note = f"{by_caller('`save_designs()`', '--out DIR')} saves the design with these, as {FEWEST_GPUS}.yaml."
        yield Listing(lambda: options, title="The changes, as options", note=note)


def _floored(share: float) -> str:
    """A near miss must not round up to the target."""
    return percent(math.floor(share * 1000) / 1000)


def _price(trial: Trial) -> str:
    usd = trial.usd_per_million_tokens
    return f"${usd:,.2f}" if usd >= 0.1 else f"${usd:.2g}"


def _table(found: CapacitySearchRecord) -> Table:
    shown: list[Trial] = []
    for mode in _COLOURS:
        trials = [each for each in found.deployments if each.mode == mode]
        shown += [each for each in trials if not each.disqualified][:SHOWN]
        shown += [each for each in trials if each.disqualified][-SHOWN:]
    shown.sort(key=lambda each: (each.disqualified is not None, -each.gpus if each.disqualified else each.gpus))
    rows = [
        [
            f"{each.gpus:,}",
            f"misses, {_floored(each.met)}" if each.disqualified else percent(each.met),
            time_or_range(each.ttft_s.p99, each.unsettled),
            time_or_range(each.tpot_s.p99, each.unsettled) if each.tpot_s else "",
            _price(each),
            f"{each.summary}{' *' if each.sampled else ''}",
        ]
        for each in shown
    ]
    names = ("GPUs", "on target", "TTFT p99", "TPOT p99", "per million")
    note = f"Those nearest to the limit. {argument('to_dict()')} gives all."
    if any(each.sampled for each in shown):
        note += " With a *, only some replicas were simulated, with their share of the load."
    if unsettled := range_note(each.unsettled for each in shown):
        note += f" {unsettled}"
    return Table([*(Column(name, numeric=True) for name in names), Column("replicas")], rows, note=note)


def _throughput_and_speed(found: CapacitySearchRecord) -> Plot:
    def dots(*trials: Trial | None) -> list[Dot]:
        return [
            Dot(each.tokens_per_s_per_user, each.tokens_per_s_per_gpu, f"{each.gpus:,} GPUs: {each.summary}")
            for each in trials
            if each and each.tokens_per_s_per_user
        ]

    series = []
    for mode, curve in found.curves.items():
        points = [Dot(each.tokens_per_s_per_user, each.tokens_per_s_per_gpu, each.summary) for each in curve]
        series.append(Dots(mode.capitalize(), points, _COLOURS[mode], size=3, joined=True))
    series += [
        Dots("Misses the target", dots(*(each for each in found.deployments if each.disqualified)), "bubble", size=7),
        Dots("Meets it", dots(*(each for each in found.deployments if not each.disqualified)), "pp", size=9),
        Dots("Fewest GPUs", dots(found.best), "gain", size=15),
    ]
    across, up = (axis(f"Output tokens/s per {each}", rangemode="tozero") for each in ("user", "GPU"))
    plot = scatter_plot(series, across, up)
    if least := found.least_tokens_per_s_per_user:
        line = {"color": colour("warning"), "dash": "dash", "width": 1.5}
        top = max((dot.y for each in series for dot in each.dots), default=0)
        plot["data"].append({"name": "Target", "x": [least] * 2, "y": [0, top], "mode": "lines", "line": line})
    return plot
