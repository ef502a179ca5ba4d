"""Holds the flow engine's operations to the times that packets showed."""

from dataclasses import replace

import numpy as np

from railwright.arrays import Floats, Ints, sum_by
from railwright.engine.trace import Fidelity, Trace
from railwright.run.fidelity.survey import Survey, moving_s
from railwright.schedule import Operations, Overhead

_LIMIT, _FLAGS = (Overhead._fields.index(name) for name in ("s_per_byte", "flag_share"))


def paced(operations: Operations, least_s: Floats, factor: Floats, shared: float = 1.0) -> Operations:
    """With data that takes at least so long to leave. Its links are busy for longer by the factor, up to `shared`."""
    overhead, total_bytes = operations.overhead.copy(), operations.size_bytes * operations.steps
    changed = (factor != 1) & (total_bytes > 0)
    overhead[changed, _LIMIT] = least_s[changed] / total_bytes[changed]
    overhead[changed, _FLAGS] = ((1 + overhead[:, _FLAGS]) * np.minimum(factor, shared) - 1)[changed]
    return replace(operations, overhead=overhead)


def _shared_factor(survey: Survey, factor: Floats) -> float:
    """The slowdown that most traffic has in common. It is taken as the links', which operations then compete for."""
    suspects = survey.suspects
    if survey.has_stalls or not survey.moving_s[suspects].any():
        return 1.0
    weights = survey.moving_s[suspects]
    return max(float(np.quantile(factor[suspects], 0.25, weights=weights, method="inverted_cdf")), 1.0)


class PacedEngine:
    """See `Engine`. It runs the survey's jobs again.

    What is submitted before it first advances is what the survey began with. A job may decide otherwise after that,
    and its operations then go at the mean pace of those in the survey with the same set and about the same size.
    """

    def __init__(self, survey: Survey, factor: Floats, error: Floats) -> None:
        self._engine, self._survey = survey.engine.again(), survey
        self.log = self._engine.log
        self._by_number = np.stack((survey.moving_s * factor, factor, error))
        self._shared = _shared_factor(survey, factor)
        self._is_repeating = True
        self._submitted = 0
        self._batches: list[tuple[Operations, Floats]] = []

        operations = survey.operations
        self._keys, alike = np.unique(self._key(operations, survey.began_s), return_inverse=True)
        total_bytes = sum_by(alike, operations.size_bytes * operations.steps).clip(1e-30)
        before_s, after_s = (sum_by(alike, each).clip(1e-30) for each in (survey.moving_s, self._by_number[0]))
        self._by_key = np.stack(
            (after_s / total_bytes, after_s / before_s, sum_by(alike, self._by_number[0] * error) / after_s)
        )

    @property
    def now_s(self) -> float:
        return self._engine.now_s

    def submit(self, operations: Operations) -> None:
        if self._is_repeating:
            pace = self._by_number[:, self._submitted : self._submitted + len(operations)]
        else:
            keys = self._key(operations, np.maximum(operations.release_s, self.now_s))
            found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
            pace = np.where(self._keys[found] == keys, self._by_key[:, found], [[0], [1], [0]])
            pace[0] *= operations.size_bytes * operations.steps
        self._submitted += len(operations)
        held = paced(self._engine.log.limited(operations), pace[0], pace[1], self._shared)
        self._engine.submit(operations, held)
        self._batches.append((held, pace[2]))

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        self._is_repeating = False
        return self._engine.advance(until_s, completions)

    def trace(self) -> Trace:
        trace = self._engine.trace()
        took_s = moving_s(Operations.join([held for held, _ in self._batches]), trace)
        error_s = took_s * np.concatenate([error for _, error in self._batches])
        # A library's own rate limit is no loss to the network, so only what packets added counts.
        own_s = moving_s(self.log.limited(self.log.operations()), trace)
        bottlenecks = replace(trace.bottlenecks, moving_s=trace.bottlenecks.moving_s + np.maximum(took_s - own_s, 0))
        return replace(
            trace, bottlenecks=bottlenecks, fidelity=Fidelity(float(self._survey.hops.sum()), error_s=error_s)
        )

    def _key(self, operations: Operations, time_s: Floats) -> Ints:
        octave = np.log2(np.maximum(operations.size_bytes, 1)).astype(np.int64)
        faults = self._survey.fabric.faults
        return np.asarray(
            ((operations.transfer_set + 1).astype(np.int64) * 64 + octave) * len(faults.changes) + faults.epoch(time_s)
        )
