"""The page of a search for congestion settings."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate

from railwright.caller import assignment, by_caller
from railwright.report.drawing.scatter import Dot, Dots, scatter_plot
from railwright.report.pages.heading import cannot_see_section, design_section
from railwright.report.pages.study import OBJECTIVES, footer, range_note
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
from railwright.studies.tuning.overlay import overlay_text
from railwright.studies.tuning.result import ConfirmedSettings, Trial, TuningRecord
from railwright.wording import counted, listed

_COUNTERS = {
    "ecn_marks": "ECN marks",
    "pause_frames": "Pause frames",
    "drops": "Drops",
    "trims": "Trims",
    "retransmits": "Packets sent again",
}
_CONCLUSIONS = {
    "faster": "The best settings are faster, beyond what seeds explain.",
    "lossless": "The best settings stop the drops on a lossless class.",
    "meets-target": "The best settings meet the target that the design's own miss.",
    "disqualified": "No settings meet what the workloads require.",
    "within-noise": "The gain is within noise.",
    "no-gain": "The design's own settings are the best that were found.",
    "drops": "No settings that were tried keep the lossless class from dropping.",
}


def tuning_page(tuned: TuningRecord) -> Page:
    trials = counted(len(tuned.trials), "trial")
    if rejected := sum(trial.rejected is not None for trial in tuned.trials):
        trials += f", {rejected} of them rejected"
    sections = [Section("Result", _CONCLUSIONS[tuned.conclusion], list(_result(tuned)), verdict=True)]
    if tuned.trials:
        note = f"Trials run on seed {tuned.search_seeds[0]} alone, so the lowest of them is optimistic."
        history = Chart(partial(_history, tuned), title="Each trial", note=note)
        sections += [Section("Settings", "", list(_settings(tuned))), Section("The search", "", [history])]
    return Page(
        title=f"Tuning {tuned.transport} on the {tuned.network} network",
        subtitle=f"{trials}, for the {OBJECTIVES[tuned.objective]} of {listed(tuned.workload_names)}",
        sections=[*sections, cannot_see_section(tuned.cannot_see), design_section(tuned.design)],
        footer=footer(tuned.run),
    )


def _result(tuned: TuningRecord) -> Iterator[Block]:
    both = tuned.baseline, tuned.best
    unsettled = range_note(each.unsettled for each in both)
    saved = f"≈{tuned.gain:.0%}" if unsettled else f"{percent(tuned.gain)} ± {tuned.gain_margin:.1%}"
    figures = [
        Figure(time_or_range(tuned.baseline.time_s, tuned.baseline.unsettled), "as designed"),
        Figure(time_or_range(tuned.best.time_s, tuned.best.unsettled), "best"),
        Figure(saved, "time saved"),
    ]
    seeds = counted(len(tuned.confirmation_seeds), "seed")
    note = f"Means over {seeds} that the search did not use"
    note += f". {unsettled}" if unsettled else ", with a 95% interval."
    if len(tuned.workload_names) > 1:
        note += " Each time is the geometric mean of the workloads'."
    yield Figures(figures, note=note)
    rows = [
        ["Fastest seed", *(time_or_range(min(each.times_s), each.unsettled) for each in both)],
        ["Slowest seed", *(time_or_range(max(each.times_s), each.unsettled) for each in both)],
    ]
    rows += [
        [label, *(f"{each.counters[name]:,.0f}" for each in both)]
        for name, label in _COUNTERS.items()
        if name == "drops" or any(each.counters[name] for each in both)
    ]
    yield Table([Column("in one run"), Column("as designed", True), Column("best", True)], rows)
    yield Chart(partial(_seeds, tuned), title="On fresh seeds")
    if tuned.findings:
        yield Findings(tuned.findings)


def _settings(tuned: TuningRecord) -> Iterator[Block]:
    columns = [Column("key"), *(Column(name, True) for name in ("as designed", "best", "searched"))]
    rows = [
        [each.key.removeprefix("congestion_control."), each.baseline, each.best, f"{each.low} – {each.high}"]
        for each in tuned.settings
    ]
    saving = by_caller("`save_overlay()`", "--out FILE.yaml")
    note = f"{saving} writes the best as an overlay. Put it after the design in simulate or export."
    yield Table(columns, rows, note=note if tuned.best.set else "")
    if tuned.best.set:
        options = [assignment(key, value) for key, value in tuned.best.set.items()]
        yield Listing(lambda: overlay_text(tuned).splitlines(), title="The overlay", in_terminal=False)
        yield Listing(lambda: options, title="The same, as options", in_terminal=False)


def _history(tuned: TuningRecord) -> Plot:
    unit, unit_s = time_unit(tuned.baseline.time_s)

    def dot(trial: Trial) -> Dot:
        time = time_or_range(trial.time_s or 0, trial.unsettled)
        hover = f"Trial {trial.number}: {time}, {counted(trial.pause_frames, 'pause')}"
        return Dot(trial.number, (trial.time_s or 0) / unit_s, hover)

    kept = [dot(trial) for trial in tuned.trials if not trial.rejected]
    lowest = accumulate(kept, lambda best, new: best._replace(x=new.x) if best.y <= new.y else new)
    level = [Dot(x, tuned.baseline.time_s / unit_s, "As designed") for x in (0, len(tuned.trials) - 1)]
    series = [
        Dots("As designed", level, "bubble", size=1, joined=True),
        Dots("Best so far", list(lowest), "gain", size=1, joined=True),
        Dots("Trial", kept, size=7),
        Dots("Rejected", [dot(t) for t in tuned.trials if t.rejected and t.time_s], "error", size=7),
        Dots("Chosen", [dot(t) for t in tuned.trials if t.set == tuned.best.set], "gain", size=14),
    ]
    up = axis(f"{OBJECTIVES[tuned.objective].capitalize()} ({unit})", type="log", minorloglabels="complete")
    return scatter_plot(series, axis("Trial"), up)


def _seeds(tuned: TuningRecord) -> Plot:
    unit, unit_s = time_unit(tuned.baseline.time_s)

    def dots(settings: ConfirmedSettings) -> list[Dot]:
        return [
            Dot(at, time_s / unit_s, time_or_range(time_s, settings.unsettled))
            for at, time_s in enumerate(settings.times_s, 1)
        ]

    series = [
        Dots("As designed", dots(tuned.baseline), "bubble"),
        Dots("Best", dots(tuned.best), "gain"),
    ]
    up = axis(f"{OBJECTIVES[tuned.objective].capitalize()} ({unit})", rangemode="tozero")
    return scatter_plot(series, axis("Fresh seed", dtick=1), up)
