"""Streams of arrivals, whose backlog builds up for longer than a sample lasts.

What packets add to a sample of them is taken as link time that is lost, to pauses or to congestion control. Flows on
links that lose as much then show whether the backlog levels off, and where.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from railwright.arrays import Floats, Ints, expand, offsets
from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.schedule import Operations, Overhead

LEAST_EFFICIENCY = 0.3
BISECTIONS = 7
"""They find it to half a percent."""


def times_s(engine: FlowEngine, operations: Operations, efficiency: float) -> Floats:
    """Until each is acknowledged, on links that carry that share of their speed."""
    overhead, flags = operations.overhead.copy(), Overhead._fields.index("flag_share")
    overhead[:, flags] = (1 + overhead[:, flags]) / efficiency - 1
    trace = run_to_end(engine.again(), replace(operations, overhead=overhead))
    return trace.acknowledged_s - trace.start_s


def efficiency_for(total_s: float, total_at: Callable[[float], float]) -> float:
    """The share of the links' speed, up to all of it, at which flows take that long together."""
    low, high = LEAST_EFFICIENCY, 1.0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if total_at(middle) > total_s else (low, middle)
    return high


def added_by_rank(slowdown: Floats, group: Ints, on_flows: Floats, on_packets: Floats, seen_group: Ints) -> Floats:
    """What packets add to each slowdown: as much as they added at the same quantile of its group in the samples.

    So the percentiles follow those of packets, and not only the mean. Every group must have been seen.
    """
    added = on_packets[np.lexsort((on_packets, seen_group))] - on_flows[np.lexsort((on_flows, seen_group))]
    counts, seen = np.bincount(group), np.bincount(seen_group)
    place = np.empty(len(group))
    place[np.lexsort((slowdown, group))] = expand(counts)[1] + 0.5
    return np.asarray(added[offsets(seen)[group] + (place * seen[group] / counts[group]).astype(int)])
