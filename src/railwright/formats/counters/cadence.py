"""When a value was really read, which is not always its timestamp."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from railwright.arrays import Ints
from railwright.formats.counters.base import Capture, Increase, Series

SHORTEST_POLL_NS = 10**9
LONGEST_POLL_NS = 300 * 10**9
"""Prometheus repeats a value for five minutes at most."""
_MISSED = 2.5
"""A gap of this many poll intervals is a missed sample, not jitter."""


def retimed(capture: Capture) -> list[Series]:
    """The series that have two samples or more, with their timestamps corrected."""
    devices: dict[tuple[str, ...], list[Series]] = defaultdict(list)
    for each in capture.increases():
        devices[each.key.device].append(each)
    found: list[Series] = []
    for device, series in devices.items():
        polls = max((each.increase.times_ns for each in series), key=len)
        if len(polls) > 2 and np.median(np.diff(polls)) >= SHORTEST_POLL_NS / 2:
            if device in capture.streamed:
                found += [_forward_filled(each, polls) for each in series]
            else:
                found += _without_repeats(series)
        else:
            found += series
    return [each for each in found if len(each.increase.times_ns) > 1]


def _forward_filled(series: Series, polls: Ints) -> Series:
    """gNMI may leave out a value that has not changed, or stamp it with the time of its last change."""
    increase = series.increase
    step = int(np.median(np.diff(polls)))
    times = increase.times_ns
    if series.meaning.quantity == "bytes" and not increase.repeated:
        return series  # Bytes always grow, so these are missing.
    shortest = int(np.diff(times).min(initial=LONGEST_POLL_NS + 1))
    own = max(shortest, step) if shortest <= LONGEST_POLL_NS else step
    polls = polls[polls > times[0]]
    before = np.searchsorted(times, polls) - 1
    since = times[before]
    until = np.append(times, np.iinfo(np.int64).max)[before + 1]
    quiet = (until - since > _MISSED * own) & (polls > since + own // 2) & (polls < until - own + step // 2)
    if not quiet.any():
        return series
    times = np.insert(times, before[quiet] + 1, polls[quiet])
    total = np.insert(increase.total, before[quiet] + 1, increase.total[before[quiet]])
    stale = int(times[0] < polls[0] - _MISSED * own and total[0] == total[1])
    return series._replace(increase=increase._replace(times_ns=times[stale:], total=total[stale:]))


def _without_repeats(series: list[Series]) -> Iterator[Series]:
    """A query step shorter than the scrape interval repeats samples. They show as no change on any port."""
    together: dict[bytes, list[Series]] = defaultdict(list)
    for each in series:
        together[each.increase.times_ns.tobytes()].append(each)
    for group in together.values():
        times = group[0].increase.times_ns
        fresh = np.flatnonzero(np.any([np.diff(each.increase.total) > 0 for each in group], axis=0)) + 1
        ports = {each.key.port for each in group if each.meaning.quantity == "bytes"}
        if len(ports) < 2 or len(fresh) < 2 or len(fresh) == fresh[-1] - fresh[0] + 1:
            yield from group
            continue
        kept, read = _readings(times, fresh)
        for each in group:
            increase: Increase = each.increase
            yield each._replace(increase=increase._replace(times_ns=read, total=increase.total[kept]))


def _readings(times: Ints, fresh: Ints) -> tuple[Ints, Ints]:
    """Which samples to keep, and their times. `fresh` are those that differ from the one before."""
    ends = np.concatenate((times[:1], times[fresh], times[-1:]))
    idle = np.diff(ends)[np.searchsorted(fresh, np.arange(len(times)), side="right")] > LONGEST_POLL_NS
    kept = np.union1d(np.flatnonzero(idle), [0, *fresh]).astype(np.int64)
    read = times[kept]
    step = np.median(np.diff(times))
    # Scrapes are evenly spaced, and each shows at the next step of the query.
    even = read[1] + np.linspace(0, read[-1] - read[1], len(read) - 1).astype(np.int64)
    if np.abs(even - read[1:]).max() <= step:
        read[1:] = even
    read[0] = max(min(read[0], read[1] - int(np.median(np.diff(read)))), 0)
    return kept, read
