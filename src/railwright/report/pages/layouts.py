"""The page of a search for parallel layouts."""

from collections.abc import Iterator
from functools import partial

from railwright.caller import argument, assignment, by_caller
from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.report.pages.heading import cannot_see_section
from railwright.report.pages.study import footer, range_note, rough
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
    Table,
)
from railwright.results.words import percent, time_or_range
from railwright.studies.recommending.layouts.result import Layout, LayoutSearchRecord
from railwright.studies.recommending.saving import FASTEST_LAYOUT
from railwright.units import format_bytes
from railwright.wording import counted, listed

SHOWN = 10


def layouts_page(found: LayoutSearchRecord) -> Page:
    verdict = list(_verdict(found))
    if found.findings:
        verdict.append(Findings(found.findings))
    sections = [Section("Best layout" if found.best else "Findings", "", verdict, verdict=True)]
    if found.best:
        chart = Chart(partial(_memory_and_time, found), title="Memory against time")
        sections.append(Section("The fastest that fit", "", [_table(found), chart]))
        sections.append(cannot_see_section(found.cannot_see))
    return Page(
        title=f"Layouts of {found.workload} on {counted(found.gpus, 'GPU')}",
        subtitle=f"{found.considered:,} considered and {len(found.layouts):,} simulated, for a global batch of "
        f"{found.global_batch:,}",
        sections=sections,
        footer=footer(found.run),
    )


def _verdict(found: LayoutSearchRecord) -> Iterator[Block]:
    if not (best := found.best):
        return
    figures = [
        Figure(time_or_range(best.time_s, best.unsettled), "per step"),
        Figure(rough(percent(best.mfu), best.unsettled), "MFU"),
        Figure(format_bytes(best.memory_bytes["total"]), f"of {format_bytes(found.gpu_memory_bytes)}"),
    ]
    if found.baseline and best.set:
        gain = f"{found.baseline.time_s / best.time_s - 1:+.1%}"
        figures.append(Figure(rough(gain, best.unsettled or found.baseline.unsettled), "speed over the design's"))
    yield Figures(figures, title=_in_words(best))
    if options := [assignment(key, "null" if value is None else value) for key, value in best.set.items()]:
        note = f"{by_caller('`save_designs()`', '--out DIR')} saves the design with these, as {FASTEST_LAYOUT}.yaml."
        yield Listing(lambda: options, title="The changes, as options", note=note)


def _table(found: LayoutSearchRecord) -> Table:
    fastest: dict[tuple[int, ...], Layout] = {}
    for layout in found.layouts:
        fastest.setdefault(tuple(layout.parallel[key] for key in ("tp", "cp", "pp", "ep", "etp")), layout)
    rows = [[str(number), *_cells(layout)] for number, layout in enumerate(list(fastest.values())[:SHOWN], start=1)]
    if found.baseline:
        rows.append(["given", *_cells(found.baseline)])
    columns = [*(Column(name, numeric=True) for name in ("", "step", "MFU", "memory")), Column("layout")]
    unsettled = range_note(layout.unsettled for layout in (*fastest.values(), found.baseline) if layout)
    note = f"The fastest for each division of the GPUs. {argument('to_dict()')} gives all. {unsettled}"
    return Table(columns, rows, note=note.strip())


def _cells(layout: Layout) -> list[str]:
    memory = format_bytes(layout.memory_bytes["total"])
    mfu = rough(percent(layout.mfu), layout.unsettled)
    return [time_or_range(layout.time_s, layout.unsettled), mfu, memory, _in_words(layout)]


def _in_words(layout: Layout) -> str:
    degrees = layout.parallel
    words = [" × ".join(f"{key} {degrees[key]}" for key in ("tp", "cp", "pp", "dp") if degrees[key] > 1) or "one GPU"]
    recomputed = f"{layout.recompute} recompute"
    if isinstance(layout.recompute, list):
        recomputed = f"recomputing {listed(layout.recompute)}"
    extras = {
        f"ep {degrees['ep']}": degrees["ep"] > 1,
        f"etp {degrees['etp']}": degrees["etp"] != degrees["tp"],
        layout.schedule.replace("_", " "): layout.schedule != "1f1b",
        f"{degrees['virtual_stages']} virtual stages": degrees["virtual_stages"] > 1,
        "stages outermost": layout.order.endswith("pp") and degrees["pp"] > 1,
        f"micro-batch {layout.micro_batch}": layout.micro_batch > 1,
        "fully sharded": layout.sharding == "full",
        "sharded within a domain": layout.sharding == "hybrid",
        recomputed: layout.recompute != "none",
    }
    return ", ".join(words + [phrase for phrase, holds in extras.items() if holds])


def _memory_and_time(found: LayoutSearchRecord) -> Plot:
    assert found.best is not None
    unit, unit_s = time_unit(found.best.time_s)

    def dots(*layouts: Layout | None) -> list[Dot]:
        return [
            Dot(each.memory_bytes["total"] / 1e9, each.time_s / unit_s, _in_words(each)) for each in layouts if each
        ]

    series = [
        Dots("Simulated", dots(*(each for each in found.layouts if each.time_s < 3 * found.best.time_s)), size=7),
        Dots("As given", dots(found.baseline), "pp", size=11),
        Dots("Best", dots(found.best), "gain", size=15),
    ]
    return scatter_plot(series, axis("Memory on the fullest GPU (GB)", rangemode="tozero"), axis(f"Step ({unit})"))
