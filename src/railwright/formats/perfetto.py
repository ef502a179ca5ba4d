"""Traces in Chrome's JSON trace event format, which Perfetto opens."""

import heapq
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

OPENING = '{"otherData":{"generator":"railwright"'
"""How every trace written here begins."""


class Slice(NamedTuple):
    name: str
    start_s: float
    end_s: float
    details: Mapping[str, Any]


class Counter(NamedTuple):
    """Each value holds from its time until the next."""

    name: str
    unit: str
    times_s: Sequence[float]
    values: Sequence[float]


class Group(NamedTuple):
    """Perfetto shows it as a process, and its tracks as threads."""

    name: str
    tracks: Mapping[str, Sequence[Slice]] = {}
    counters: Sequence[Counter] = ()


def trace_text(groups: Iterable[Group]) -> str:
    events: list[dict[str, Any]] = []
    ids = count(1)  # As in an operating system, no two threads or processes may share one.
    for group in groups:
        pid = next(ids)
        events.append({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group.name}})
        for name, slices in group.tracks.items():
            for row in _rows(slices):
                where = {"pid": pid, "tid": next(ids)}
                events.append({"ph": "M", "name": "thread_name", **where, "args": {"name": name}})
                events += (_complete(each) | where for each in row)
        for counter in group.counters:
            events += (event | {"pid": pid} for event in _changes(counter))
    document = {"otherData": {"generator": "railwright"}, "displayTimeUnit": "ns", "traceEvents": events}
    # Perfetto does not decode \u escapes in names.
    return json.dumps(document, separators=(",", ":"), allow_nan=False, ensure_ascii=False)


def _ns(time_s: float) -> int:
    return round(time_s * 1e9)


def _rows(slices: Sequence[Slice]) -> list[list[Slice]]:
    """Slices on one thread must nest, so those that overlap go on rows of their own."""
    rows: list[list[Slice]] = []
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    for each in sorted(slices, key=lambda each: (each.start_s, each.end_s)):
        while busy and busy[0][0] <= _ns(each.start_s):
            heapq.heappush(free, heapq.heappop(busy)[1])
        row = heapq.heappop(free) if free else len(rows)
        if row == len(rows):
            rows.append([])
        rows[row].append(each)
        heapq.heappush(busy, (_ns(each.end_s), row))
    return rows


def _complete(each: Slice) -> dict[str, Any]:
    # Times are microseconds, which a reader cuts to nanoseconds. One spare keeps neighbours from overlapping.
    start = _ns(each.start_s)
    length = max(_ns(each.end_s) - _ns(each.start_s) - 1, 0)
    return {"ph": "X", "name": each.name, "ts": start / 1000, "dur": length / 1000, "args": each.details}


def _changes(counter: Counter) -> Iterator[dict[str, Any]]:
    """Perfetto names the track by the event and its argument together."""
    last = None
    for time_s, value in zip(counter.times_s, counter.values, strict=True):
        if value != last:
            yield {"ph": "C", "name": counter.name, "ts": _ns(time_s) / 1000, "args": {counter.unit: value}}
        last = value
