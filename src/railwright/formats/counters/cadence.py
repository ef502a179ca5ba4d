"""When a value was really read, which is not always the time that stands beside it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from railwright.arrays import Ints
from railwright.formats.counters.base import Capture, Growth, Series

SHORTEST_POLL_NS, LONGEST_POLL_NS = 10**9, 300 * 10**9
"""Of real collectors. Prometheus repeats a value for five minutes at most."""
_MISSED = 2.5
"""A gap of so many polls is no jitter."""


def timed(capture: Capture) -> list[Series]:
    """Those that have two times or more."""
    devices: dict[tuple[str, ...], list[Series]] = defaultdict(list)
    for each in capture.growths():
        devices[each.key.device].append(each)
    found: list[Series] = []
    for device, series in devices.items():
        polls = max((each.growth.times_ns for each in series), key=len)
        if len(polls) > 2 and np.median(np.diff(polls)) >= SHORTEST_POLL_NS / 2:
            streamed = device in capture.streamed
            found += [_held(each, polls) for each in series] if streamed else _without_repeats(series)
        else:
            found += series
    return [each for each in found if len(each.growth.times_ns) > 1]


def _held(series: Series, polls: Ints) -> Series:
    """gNMI may leave out a value that has not changed, or stamp it with the time of its last change."""
    growth, step = series.growth, int(np.median(np.diff(polls)))
    times = growth.times_ns
    if series.meaning.quantity == "bytes" and not growth.repeated:
        return series  # Bytes always grow, so these are missing.
    shortest = int(np.diff(times).min(initial=LONGEST_POLL_NS + 1))
    own = max(shortest, step) if shortest <= LONGEST_POLL_NS else step
    polls = polls[polls > times[0]]
    before = np.searchsorted(times, polls) - 1
    since, until = times[before], np.append(times, np.iinfo(np.int64).max)[before + 1]
    quiet = (until - since > _MISSED * own) & (polls > since + own // 2) & (polls < until - own + step // 2)
    if not quiet.any():
        return series
    times = np.insert(times, before[quiet] + 1, polls[quiet])
    total = np.insert(growth.total, before[quiet] + 1, growth.total[before[quiet]])
    stale = int(times[0] < polls[0] - _MISSED * own and total[0] == total[1])
    return series._replace(growth=growth._replace(times_ns=times[stale:], total=total[stale:]))


def _without_repeats(series: list[Series]) -> Iterator[Series]:
    """Asked more often than it scrapes, a collector repeats itself. No working device stands still on all ports."""
    together: dict[bytes, list[Series]] = defaultdict(list)
    for each in series:
        together[each.growth.times_ns.tobytes()].append(each)
    for group in together.values():
        times = group[0].growth.times_ns
        fresh = np.flatnonzero(np.any([np.diff(each.growth.total) > 0 for each in group], axis=0)) + 1
        ports = {each.key.port for each in group if each.meaning.quantity == "bytes"}
        if len(ports) < 2 or len(fresh) < 2 or len(fresh) == fresh[-1] - fresh[0] + 1:
            yield from group
            continue
        kept, read = _readings(times, fresh)
        for each in group:
            growth: Growth = each.growth
            yield each._replace(growth=growth._replace(times_ns=read, total=growth.total[kept]))


def _readings(times: Ints, fresh: Ints) -> tuple[Ints, Ints]:
    """Which samples to keep, and their times. `fresh` are those that differ from the one before."""
    ends = np.concatenate((times[:1], times[fresh], times[-1:]))
    idle = np.diff(ends)[np.searchsorted(fresh, np.arange(len(times)), side="right")] > LONGEST_POLL_NS
    kept = np.union1d(np.flatnonzero(idle), [0, *fresh]).astype(np.int64)
    read, step = times[kept], np.median(np.diff(times))
    # Scrapes are evenly spaced, and each shows at the next step of the query.
    even = read[1] + np.linspace(0, read[-1] - read[1], len(read) - 1).astype(np.int64)
    if np.abs(even - read[1:]).max() <= step:
        read[1:] = even
    read[0] = max(min(read[0], read[1] - int(np.median(np.diff(read)))), 0)
    return kept, read
