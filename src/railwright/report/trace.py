"""A simulation as a trace for Perfetto."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from railwright.files.destination import FileKind, check_destination
from railwright.formats.perfetto import OPENING, Counter, Group, Slice, trace_text
from railwright.report.series import paused_percent, payload_gbps, queue_bytes
from railwright.results.outcome import Outcome
from railwright.results.records import Activity, Port

_TRACE = FileKind("trace", "an earlier trace", "trace.json", OPENING.encode())


def check_trace_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_destination(path, _TRACE, inputs)


def simulation_trace(outcome: Outcome) -> str:
    return trace_text(_groups(outcome))


def _groups(outcome: Outcome) -> Iterator[Group]:
    for name, result in outcome.workloads.items():
        if counters := [counter for port in result.busiest_ports or () for counter in _counters(port)]:
            clock = " in the first phase, on its own clock" if result.sampled else ""
            yield Group(f"{name}: busiest ports{clock}", counters=counters)
        activity = result.activity
        part = f"{len(activity.number):,} of {activity.total:,} " if len(activity.number) < activity.total else ""
        are_flows = result.each_flow is not None
        tracks = _tracks(activity, are_flows, result.rank_group_names)
        yield Group(f"{name}: {part}{'flows' if are_flows else 'operations'}", tracks)


def _tracks(activity: Activity, are_flows: bool, rank_group_names: dict[int, str]) -> dict[str, list[Slice]]:
    """Flows go by their sender, and other operations by their rank group."""
    tracks, owner = defaultdict(list), activity.src if are_flows else activity.rank_group
    order = np.lexsort((activity.size_bytes > 0, owner))
    columns = (activity.number, activity.label, activity.start_s, activity.end_s, activity.size_bytes)
    rows = zip(*(column[order].tolist() for column in (*columns, activity.src, activity.dst, owner)), strict=True)
    for number, label, start_s, end_s, size_bytes, src, dst, own in rows:
        details = {"number": number, "bytes": round(size_bytes)} | ({"src": src, "dst": dst} if src >= 0 else {})
        if are_flows and src >= 0:
            tracks[f"rank {own}"].append(Slice(f"to rank {dst}", start_s, end_s, details))
        elif not are_flows and end_s > start_s:
            track = rank_group_names.get(own, f"rank group {own}") + (" traffic" if size_bytes else " compute")
            tracks[track].append(Slice(activity.labels[label], start_s, end_s, details))
    return tracks


def _counters(port: Port) -> Iterator[Counter]:
    if (series := port.series) is None:
        return
    for what, unit, (edges_s, values) in (
        ("queue", "bytes", queue_bytes(series)),
        ("payload", "Gb/s", payload_gbps(series)),
        ("paused", "%", paused_percent(series)),
    ):
        if values.any():
            yield Counter(f"{port.link} {what}", unit, edges_s.tolist(), np.append(values, 0).round(1).tolist())
