"""The page of a comparison."""

from collections.abc import Iterator, Sequence
from functools import partial

from railwright.report.drawing.cases import Timed, cost_axis, times_plot, values_axis
from railwright.report.pages.heading import cannot_see_section
from railwright.report.pages.study import (
    best_of,
    footer,
    rough,
    spend_cells,
    time_cell,
    time_cells,
    time_headings,
    times_note,
)
from railwright.results.page.axes import Plot
from railwright.results.page.blocks import Block, Chart, Column, Findings, Page, Section, Sentences, Table
from railwright.results.words import dollars, percent
from railwright.studies.comparing.result import BreakEven, ComparedDesign, ComparisonRecord, Verdict
from railwright.studies.records import about
from railwright.studies.wording import value_text
from railwright.wording import counted, listed

_NAMED_IN_TITLE = 4
_DESIGNS_ACROSS = 3
_PARTS_SHOWN = 3

_BARS = "Bars span the likely prices, and the 80% interval of the time. Designs may share most of that error."


def comparison_page(compared: ComparisonRecord) -> Page:
    designs, seeds = compared.designs, max(len(design.seeds) for design in compared.designs)
    workloads = dict.fromkeys(name for design in designs for name in design.spread)
    names = [design.name for design in designs]
    subtitle = counted(len(workloads), "workload")
    if seeds > 1:
        subtitle += f", on {seeds} seeds where chance plays a part"
    sections = [
        Section("Verdict", "", list(_verdict(compared)), verdict=True),
        Section("What differs", "", list(_differences(compared))),
        Section("Money", "", [_money(designs)]),
        *(_workload(name, [design for design in designs if name in design.spread]) for name in workloads),
        Section("Findings of each design", "", list(_own_findings(designs))),
        cannot_see_section(compared.cannot_see),
    ]
    return Page(
        title=f"{listed(names) if len(names) <= _NAMED_IN_TITLE else f'{len(names)} designs'} compared",
        subtitle=subtitle,
        sections=[section for section in sections if section.blocks],
        footer=footer(compared.run),
    )


def _verdict(compared: ComparisonRecord) -> Iterator[Block]:
    yield Sentences([compared.verdict.sentence])
    if prices := break_even_table(compared.verdict):
        yield prices
    if compared.findings:
        yield Findings(compared.findings)


def break_even_table(verdict: Verdict) -> Table | None:
    parts = [each for each in verdict.break_even if each.kind == "part"]
    shown = [each for each in verdict.break_even if each not in parts[_PARTS_SHOWN:] or each.within_range]
    if not shown:
        return None

    def row(found: BreakEven) -> list[str]:
        what = {"part": found.of, "network": f"network of {found.of}", "gpu_hour": "GPU hour"}[found.kind]
        ends = "–".join(map(_price, found.range_usd)) if found.range_usd and len(set(found.range_usd)) > 1 else ""
        side = "above" if found.usd > found.now_usd else "below"
        return [what, _price(found.now_usd), ends, f"{side} {_price(found.usd)}", found.then]

    figures = [Column(name, numeric=True) for name in ("now", "likely", "changes")]
    note = "Each with all other prices as they are."
    if not verdict.rests_on_estimates:
        note += " No prices within the catalog's ranges change the winner."
    columns = [Column("price of"), *figures, Column("to")]
    return Table(columns, [row(each) for each in shown], title="Prices at which the winner changes", note=note)


def _price(usd: float) -> str:
    return f"${usd:.2f}" if usd < 100 else dollars(usd)


def _differences(compared: ComparisonRecord) -> Iterator[Block]:
    if not compared.differences:
        yield Sentences(["Nothing: the designs are the same."])
        return
    names = [design.name for design in compared.designs]
    keys = [each.key.removeprefix("networks.") for each in compared.differences]
    values = [
        ["default" if value is None else value_text(value) for value in each.values] for each in compared.differences
    ]
    if len(names) <= _DESIGNS_ACROSS or len(keys) > len(names):
        yield Table(
            [Column(name) for name in ("", *names)], [[key, *own] for key, own in zip(keys, values, strict=True)]
        )
    else:
        yield Table([Column(key) for key in ("design", *keys)], list(zip(names, *values, strict=True)))


def _money(designs: Sequence[ComparedDesign]) -> Table:
    figures = ["cost", "power"]
    rows = [[design.name, *spend_cells(design.cost_usd, design.power_w)] for design in designs]
    note = ""
    if all(design.relative_money for design in designs):
        figures += ["per hour", "time", "money"]
        is_settled = not any(spread.unsettled for design in designs for spread in design.spread.values())
        for row, design in zip(rows, designs, strict=True):
            ratios = design.relative_time, design.relative_money
            row.append(dollars(design.usd_per_hour or 0))
            row += [f"{ratio:.3f}" if is_settled else f"≈{ratio:.1f}" for ratio in ratios]
        note = (
            "An hour counts the GPUs at costing.gpu_hour_usd, the networks over costing.years, and their upkeep and "
            "energy. The money for a design's work is that times the time, both relative to the first in the verdict."
        )
    return Table([Column("design"), *(Column(name, numeric=True) for name in figures)], rows, note=note)


def _workload(name: str, designs: Sequence[ComparedDesign]) -> Section:
    spreads = [design.spread[name] for design in designs]
    best, seeded = best_of(spreads), any(len(each.times_s) > 1 and not each.unsettled for each in spreads)
    figures = time_headings(seeded)
    rows = [[design.name, *time_cells(design.spread[name], best, seeded)] for design in designs]
    if all({"mfu", "network_wait_s", "step_s"} <= design.workloads[name].keys() for design in designs):
        figures += ["MFU", "on the network"]
        for row, design in zip(rows, designs, strict=True):
            fields = design.workloads[name]
            shares = fields["mfu"], fields["network_wait_s"] / fields["step_s"]
            row += [rough(percent(share), design.spread[name].unsettled) for share in shares]
    blocks = [
        Table([Column("design"), *(Column(each, numeric=True) for each in figures)], rows, note=times_note(spreads)),
        Chart(partial(_plot, name, designs), note=_BARS),
    ]
    return Section(name, f"The time of {best.of}", blocks)


def _plot(name: str, designs: Sequence[ComparedDesign]) -> Plot:
    priced = all(design.cost_usd is not None for design in designs)
    series = {}
    for at, design in enumerate(designs):
        spread = design.spread[name]
        x, ends = (design.cost_usd or 0, design.cost_range_usd) if priced else (at, None)
        hover = f"{design.name}: {time_cell(spread)}, {spend_cells(design.cost_usd, design.power_w)[0]}"
        series[design.name] = [Timed(x, hover, spread.mean_s, spread.range_s, ends)]
    across = cost_axis() if priced else values_axis("Design", list(series), None)
    return times_plot(series, across, designs[0].spread[name].of)


def _own_findings(designs: Sequence[ComparedDesign]) -> Iterator[Block]:
    """A terminal names them, and a report gives them whole."""
    rules = {design.name: dict.fromkeys(each.rule for each in design.findings) for design in designs}
    if any(rules.values()):
        rows = [[name, ", ".join(own) or "none"] for name, own in rules.items()]
        note = "`plan` and `simulate` spell them out, and so does the HTML report."
        yield Table([Column("design"), Column("findings")], rows, note=note, in_html=False)
        yield Findings([about(design.name, each) for design in designs for each in design.findings], in_terminal=False)
