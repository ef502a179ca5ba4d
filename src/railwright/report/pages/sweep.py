"""The page of a sweep."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from railwright.caller import argument, option
from railwright.design.assignments import key_parts
from railwright.report.drawing.cases import Timed, cost_axis, times_plot, values_axis
from railwright.report.pages.heading import cannot_see_section, design_section
from railwright.report.pages.study import (
    best_of,
    footer,
    is_clearly_slower,
    range_cell,
    spend_cells,
    time_cell,
    time_cells,
    time_headings,
    times_note,
)
from railwright.results.page.axes import Plot
from railwright.results.page.blocks import Block, Chart, Column, Findings, Page, Section, Sentences, Table
from railwright.results.words import dollars
from railwright.studies.ranking import changes_the_work
from railwright.studies.seeds import SEED_KEY
from railwright.studies.spread import Spread
from railwright.studies.sweeping.result import Case, SweepRecord
from railwright.studies.wording import short_names, value_text
from railwright.wording import counted, listed

TERMINAL_ROWS = 40
NEAR_BEST = 0.01
_MAX_SERIES = 9


class _View:
    def __init__(self, swept: SweepRecord) -> None:
        self._swept = swept
        self.names = dict(
            zip(swept.vary, short_names([key_parts(key, option("vary")) for key in swept.vary]), strict=True)
        )
        self._keys = [key for key in swept.vary if key != SEED_KEY]
        self._seeded = SEED_KEY in swept.vary

    def words(self, case: Case, *without: str) -> str:
        return ", ".join(f"{self.names[key]}={value_text(case.set[key])}" for key in self._keys if key not in without)

    def prices(self) -> Section:
        """For designs without workloads."""
        cases = sorted(self._swept.cases, key=lambda case: case.cost_usd or 0)
        return Section("Cost and power", "", list(self._tables(self._swept.cases, cases, None, "cheapest")))

    def workload(self, name: str) -> Section:
        cases = [case for case in self._swept.cases if name in case.spread]
        blocks = list(self._tables(cases, _ranked(cases, name), name, "fastest"))
        if self._keys:
            across = self._across()
            note = "Bars span the seeds." if self._seeded else ""
            if any(case.spread[name].unsettled for case in cases):
                note = "Bars span the seeds, and the range of a time that is not settled."
            blocks.append(
                Chart(partial(self._by_key, cases, name, across), title=f"By {self.names[across]}", note=note)
            )
            if priced := [case for case in cases if case.cost_usd is not None]:
                blocks.append(Chart(partial(self._by_cost, priced, name, across), title="Against cost"))
        return Section(name, f"The time of {cases[0].spread[name].of}", blocks)

    def disqualified(self) -> Iterator[str]:
        out = [case for case in self._swept.cases if case.disqualified]
        if not out:
            return
        example = f"with {self.words(out[0])}, {out[0].disqualified}" if self._keys else out[0].disqualified
        if len(out) == len(self._swept.cases):
            yield f"No case qualifies: {example}."
        else:
            yield f"That leaves out {counted(len(out), 'disqualified case')}: {example}."

    def best(self, name: str) -> Iterator[str]:
        groups = self._by_work([case for case in self._swept.cases if name in case.spread], name)
        for work, cases in list(groups.items())[:_MAX_SERIES]:
            yield self._best(cases, name, f"With {work}, {name}" if work else name)
        if len(groups) > _MAX_SERIES:
            yield f"The table has {name}'s other {len(groups) - _MAX_SERIES:,} kinds of work."

    def _work_keys(self, name: str) -> list[str]:
        """Those that change the work. If all do, there is nothing else to compare, so none counts."""
        keys = [key for key in self._keys if changes_the_work(key_parts(key, option("vary")), name)]
        return [] if keys == self._keys else keys

    def _by_work(self, cases: Sequence[Case], name: str) -> dict[str, list[Case]]:
        """Only cases that do the same work are ranked against each other."""
        keys = self._work_keys(name)
        groups: dict[str, list[Case]] = {}
        for case in cases:
            groups.setdefault(self.words(case, *(key for key in self._keys if key not in keys)), []).append(case)
        return groups

    def _best(self, cases: Sequence[Case], name: str, subject: str) -> str:
        """Among the cases that qualify, if any does."""
        cases = _ranked([case for case in cases if not case.disqualified] or cases, name)
        fastest, work = cases[0].spread[name], self._work_keys(name)
        if not self._keys and fastest.unsettled:
            return f"{name} takes {time_cell(fastest)}."
        if not self._keys:
            return f"{name} takes {time_cell(fastest)} on average (over seeds: {range_cell(fastest) or 'one'})."
        near = [case for case in cases if _as_fast(case.spread[name], fastest)]
        if any(case.spread[name].measure < fastest.measure for case in cases):
            subject = f"{subject}, of the cases without an error,"
        if len(near) == 1:
            return f"{subject} is fastest with {self.words(cases[0], *work)}: {time_cell(fastest)}."
        chance = ", or within chance" if self._seeded or any(case.spread[name].unsettled for case in near) else ""
        sentence = (
            f"{subject} takes {time_cell(fastest)} at best, and {len(near):,} cases are within {NEAR_BEST:.0%} of that"
        )
        cheapest = min(near, key=lambda case: case.cost_usd or float("inf"))
        if cheapest.cost_usd and any(case.cost_usd != cheapest.cost_usd for case in near):
            which = f"The cheapest is {self.words(cheapest, *work)}, at {dollars(cheapest.cost_usd)}."
        else:
            which = f"The first is {self.words(cases[0], *work)}."
        return f"{sentence}{chance}. {which}"

    def _tables(self, cases: Sequence[Case], ranked: Sequence[Case], name: str | None, best: str) -> Iterator[Block]:
        figures = [*time_headings(self._seeded), "cost", "power"] if name else ["cost", "power"]
        columns = [*(Column(self.names[key]) for key in self._keys), *(Column(each, numeric=True) for each in figures)]
        spreads: list[list[Spread]] = []
        fastest: dict[str, Spread] = {}
        if name:
            for group in self._by_work(cases, name).values():
                spreads.append([case.spread[name] for case in group])
                fastest |= dict.fromkeys(map(self.words, group), best_of(spreads[-1]))

        def row(case: Case) -> list[str]:
            cells = [value_text(case.set[key]) for key in self._keys]
            if name:
                cells += time_cells(case.spread[name], fastest[self.words(case)], self._seeded)
            return cells + spend_cells(case.cost_usd, case.power_w)

        note = times_note(*spreads)
        if name and len(spreads) > 1:
            work = listed(self.names[key] for key in self._work_keys(name))
            note = f"Each case is set against the best with the same {work}. {note}".strip()
        if len(cases) > TERMINAL_ROWS:
            title = f"The {TERMINAL_ROWS} {best} of {len(cases):,}"
            fuller = f"{argument('out')}, {argument('to_dict()')} and {argument('save_report()')}"
            more = f"{note} {fuller} give them all.".strip()
            yield Table(columns, [row(case) for case in ranked[:TERMINAL_ROWS]], title=title, note=more)
        yield Table(columns, [row(case) for case in cases], note=note, in_terminal=len(cases) <= TERMINAL_ROWS)

    def _across(self) -> str:
        """The key with the most values, and a numeric one among equals."""
        return max(self._keys, key=lambda key: (len(self._swept.vary[key]), _numeric(self._swept.vary[key])))

    def _by_key(self, cases: Sequence[Case], name: str, key: str) -> Plot:
        values = self._swept.vary[key]
        labels, numeric = [value_text(value) for value in values], _numeric(values)
        places = dict(zip(labels, values if numeric else range(len(values)), strict=True))
        series = self._series(cases, name, key, [places[value_text(case.set[key])] for case in cases])
        across = values_axis(self.names[key], labels, values if numeric else None)
        joined = numeric and len({self.words(case, key) for case in cases}) <= _MAX_SERIES
        return times_plot(series, across, cases[0].spread[name].of, joined)

    def _by_cost(self, cases: Sequence[Case], name: str, key: str) -> Plot:
        series = self._series(cases, name, key, [case.cost_usd or 0 for case in cases])
        return times_plot(series, cost_axis(), cases[0].spread[name].of)

    def _series(self, cases: Sequence[Case], name: str, key: str, places: Sequence[float]) -> dict[str, list[Timed]]:
        """One for each combination of the other keys, while colours can tell them apart."""
        series: dict[str, list[Timed]] = {}
        for x, case in sorted(zip(places, cases, strict=True), key=lambda pair: pair[0]):
            spread = case.spread[name]
            reach = 1 + (spread.unsettled or 0)
            ends_s = min(spread.min_s, spread.mean_s / reach), max(spread.max_s, spread.mean_s * reach)
            point = Timed(x, f"{self.words(case)}: {time_cell(spread)}", spread.mean_s, ends_s)
            series.setdefault(self.words(case, key), []).append(point)
        return series if len(series) <= _MAX_SERIES else {"": [point for own in series.values() for point in own]}


def sweep_page(swept: SweepRecord) -> Page:
    view, workloads = _View(swept), list(dict.fromkeys(name for case in swept.cases for name in case.spread))
    counts = ((swept.reused, "reused"), (swept.failed, "failed"))
    fastest = [sentence for name in workloads for sentence in view.best(name)]
    verdict: list[Block] = [Sentences([*fastest, *view.disqualified()])] if workloads else []
    verdict += [Findings(swept.findings)] if swept.findings else []
    tables = [view.workload(name) for name in workloads]
    if swept.cases and not workloads:
        tables.append(view.prices())
    sections = [
        Section("Result", "", verdict, verdict=True),
        *tables,
        cannot_see_section(swept.cannot_see),
        design_section(swept.design),
    ]
    return Page(
        title=f"A sweep of {listed(view.names.values())}",
        subtitle=", ".join([counted(len(swept.runs), "run"), *(f"{n:,} {words}" for n, words in counts if n)]),
        sections=[section for section in sections if section.blocks],
        footer=footer(swept.run),
    )


def _ranked(cases: Sequence[Case], name: str) -> list[Case]:
    """Rounding must not put a costlier case before its equal."""

    def rank(case: Case) -> tuple[bool, float, float]:
        spread = case.spread[name]
        return bool(spread.error), float(f"{spread.measure:.9g}"), case.cost_usd or float("inf")

    return sorted(cases, key=rank)


def _as_fast(spread: Spread, fastest: Spread) -> bool:
    if spread.error and not fastest.error:
        return False
    return spread.measure <= fastest.measure * (1 + NEAR_BEST) or not is_clearly_slower(spread, fastest)


def _numeric(values: Sequence[Any]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
