"""The page of a search for parallel layouts."""

import shlex
from collections.abc import Iterator
from functools import partial

from railwright.report.document import (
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
from railwright.report.drawing.axes import Plot, axis, time_unit
from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.report.pages.study import footer
from railwright.report.words import percent
from railwright.study.recommending.result import LaidOut, Layout
from railwright.units import format_bytes, format_seconds
from railwright.wording import counted

SHOWN = 10


def layouts_page(found: LaidOut) -> Page:
    verdict = [*_verdict(found), *([Findings(found.findings)] if found.findings else ())]
    sections = [Section("Best layout" if found.best else "Findings", "", verdict, verdict=True)]
    if found.best:
        chart = Chart(partial(_memory_and_time, found), title="Memory against time")
        sections.append(Section("The fastest that fit", "", [chart, _table(found)]))
        sections.append(Section("What this cannot see", "", [Sentences(found.cannot_see)]))
    return Page(
        title=f"Layouts of {found.workload} on {counted(found.gpus, 'GPU')}",
        subtitle=f"{found.considered:,} considered and {len(found.layouts):,} simulated, for a global batch of "
        f"{found.global_batch:,}",
        sections=sections,
        footer=footer(found.run),
    )


def _verdict(found: LaidOut) -> Iterator[Block]:
    if not (best := found.best):
        return
    figures = [
        Figure(format_seconds(best.time_s), "per step"),
        Figure(percent(best.mfu), "MFU"),
        Figure(format_bytes(best.memory_bytes), f"of {format_bytes(found.gpu_memory_bytes)}"),
    ]
    if found.baseline and best.set:
        figures.append(Figure(f"{found.baseline.time_s / best.time_s - 1:+.1%}", "speed over the design's"))
    yield Figures(figures, title=_in_words(best))
    if options := [f"--set {shlex.quote(f'{key}={value}')}" for key, value in best.set.items()]:
        yield Listing(lambda: options, note="--out DIR saves the design with these.")


def _table(found: LaidOut) -> Table:
    named = [(str(number), layout) for number, layout in enumerate(found.layouts[:SHOWN], start=1)]
    named += [("given", found.baseline)] if found.baseline else []
    rows = [
        [name, format_seconds(each.time_s), percent(each.mfu), format_bytes(each.memory_bytes), _in_words(each)]
        for name, each in named
    ]
    return Table([*(Column(name, True) for name in ("", "step", "MFU", "memory")), Column("layout")], rows)


def _in_words(layout: Layout) -> str:
    degrees = layout.parallel
    words = [" × ".join(f"{key} {degrees[key]}" for key in ("tp", "cp", "pp", "dp") if degrees[key] > 1) or "one GPU"]
    extras = {
        f"ep {degrees['ep']}": degrees["ep"] > 1,
        f"{degrees['virtual_stages']} virtual stages": degrees["virtual_stages"] > 1,
        "stages outermost": layout.order.endswith("pp") and degrees["pp"] > 1,
        f"micro-batch {layout.micro_batch}": layout.micro_batch > 1,
        "fully sharded": layout.sharding == "full",
        f"{layout.recompute} recompute": layout.recompute != "none",
    }
    return ", ".join(words + [phrase for phrase, holds in extras.items() if holds])


def _memory_and_time(found: LaidOut) -> Plot:
    assert found.best is not None
    unit, unit_s = time_unit(found.best.time_s)

    def dots(*layouts: Layout | None) -> list[Dot]:
        return [Dot(each.memory_bytes / 1e9, each.time_s / unit_s, _in_words(each)) for each in layouts if each]

    series = [
        Dots("Simulated", dots(*(each for each in found.layouts if each.time_s < 3 * found.best.time_s)), size=7),
        Dots("As given", dots(found.baseline), "pp", size=11),
        Dots("Best", dots(found.best), "gain", size=15),
    ]
    return scatter_plot(series, axis("Memory on the fullest GPU (GB)", rangemode="tozero"), axis(f"Step ({unit})"))
