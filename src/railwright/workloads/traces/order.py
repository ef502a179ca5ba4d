"""The order in which a trace's operations can run, and why some cannot."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints, offsets
from railwright.workloads.traces._line_up import line_up

NO_RESOURCE = -1


class Order(NamedTuple):
    previous: Ints
    """The operation that holds each one's resource before it, or -1."""
    starts: Flags


def dry_run(before: Ints, after: Ints, needs: Ints, duration_s: Floats, resource: Ints) -> Order:
    first = offsets(np.bincount(before, minlength=len(needs)))
    successors = after[np.argsort(before, kind="stable")].astype(np.int32, copy=False)
    return Order(*line_up(first, successors, needs, duration_s, resource))


def cycle_among(stuck: Flags, before: Ints, after: Ints) -> list[int]:
    """Operations of which each waits for the next, and the last for the first. Each that is stuck waits for another."""
    waits_for, both = np.full(len(stuck), -1), stuck[before] & stuck[after]
    waits_for[after[both]] = before[both]
    met: dict[int, int] = {}
    operation = int(stuck.argmax())
    while operation not in met:
        met[operation] = len(met)
        operation = int(waits_for[operation])
    return list(met)[met[operation] :]
