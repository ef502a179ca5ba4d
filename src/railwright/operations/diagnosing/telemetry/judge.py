"""From files of counters to a diagnosis."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from railwright.arrays import Floats
from railwright.caller import argument
from railwright.errors import InputError
from railwright.files import display
from railwright.formats.counters import forms_of, read_counters
from railwright.operations.diagnosing.base import Case, start_of
from railwright.operations.diagnosing.telemetry import load, losses, pauses
from railwright.operations.diagnosing.telemetry.coverage import blind_spots, needs
from railwright.operations.diagnosing.telemetry.links import Links, worst_first
from railwright.operations.diagnosing.telemetry.matching import match
from railwright.operations.diagnosing.telemetry.naming import Directory
from railwright.operations.diagnosing.telemetry.result import Busy, Drawing, Event, History, TelemetryDiagnosis, Watched
from railwright.results.records import by_severity
from railwright.run.workload import fabric_of

RULES: list[Callable[[Links], Iterator[Event]]] = [
    pauses.nic_pauses,
    losses.errors,
    pauses.ignored_pauses,
    losses.drops,
    load.silent_links,
    load.slow_links,
    pauses.switch_pauses,
    load.uneven_links,
    load.hot_links,
]
"""Causes come before their effects. Each gives its worst first."""
BUSIEST, DRAWN_PER_EVENT, SHOWN_PER_RULE = 5, 5, 3


def diagnose_counters(case: Case) -> TelemetryDiagnosis:
    case.watch("Reading counters", 0)
    capture = read_counters([(path, next(forms_of(start_of(path)))) for path in case.paths])
    directory = Directory(case.design, fabric_of(case.design))
    try:
        matched = match(capture, directory)
    except InputError as error:
        raise InputError(error.cause, place=error.place or display(case.paths[0])) from None
    case.watch("Judging counters", 0)
    events, findings, networks, clock = [], [], {}, matched.clock
    for links in matched.networks:
        own = by_severity([event for rule in RULES for event in rule(links)])
        shown = list(_worst_of_each(own))
        events += own
        findings += shown
        networks[links.network.name] = _watched(links, shown)
    absent = [name for name in directory.networks if name not in networks]
    return TelemetryDiagnosis(
        findings=findings,
        events=events,
        cannot_see=[*capture.notes, *blind_spots(matched, absent)],
        start=clock.date(0),
        duration_s=clock.duration_s,
        interval_s=clock.interval_s,
        samples=sum(len(growth.times_ns) for growth in matched.growths),
        networks=networks,
        unmatched_devices=matched.unmatched_devices,
        unmatched_ports=matched.unmatched_ports,
        unread_metrics=sorted(capture.passed_over),
    )


def _worst_of_each(events: list[Event]) -> Iterator[Event]:
    for (severity, _), group in groupby(events, key=lambda event: (event.severity, event.rule)):
        alike, shown = list(group), 1 if severity == "info" else SHOWN_PER_RULE
        *first, last = alike[:shown]
        more = (
            f" {len(alike) - shown:,} more like it: {argument('to_dict()')} lists them." if len(alike) > shown else ""
        )
        yield from (*first, last.model_copy(update={"message": last.message + more}))


def _watched(links: Links, events: list[Event]) -> Watched:
    load, lengths_s, kinds = np.nan_to_num(links.load), links.clock.lengths_s, needs(links)
    mean = load @ lengths_s / links.clock.duration_s
    counts = {"pauses": links.pause_frames, "marks": links["marks"], "drops": links.drops, "errors": links["errors"]}

    def total(kind: str, link: int) -> int | None:
        return round(counts[kind][link].sum()) if kind in kinds and kinds[kind].known[link] else None

    def history(link: int) -> History:
        panels: dict[str, Floats] = {"load (%)": 100 * load[link], "paused (%)": 100 * links.paused_share[link]}
        titles = ("pause frames", "ECN marks", "drops", "errors")
        panels |= {title: each[link] for title, each in zip(titles, counts.values(), strict=True)}
        return History(links.label(link), panels)

    busiest = worst_first(mean)[:BUSIEST]
    drawn = [*busiest, *(link for event in events for link in event.links[:DRAWN_PER_EVENT])]
    return Watched(
        links=links.graph.links,
        covered={kind: int(need.known.sum()) for kind, need in kinds.items()},
        busiest=[
            Busy(
                link=links.graph.link_name(link),
                port=links.port(link),
                mean_load=min(mean[link], 1),
                peak_load=min(load[link].max(), 1),
                pause_frames=total("pauses", link),
                ecn_marks=total("marks", link),
                drops=total("drops", link),
                errors=total("errors", link),
            )
            for link in busiest
        ],
        drawing=Drawing(
            links.graph, np.minimum(mean, 1), links.clock.edges_s, {at: history(at) for at in drawn}, busiest
        ),
    )
