"""The traffic of a stretch of a run, as a schedule of its own."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from railwright.arrays import Flags, Floats, Ints
from railwright.run.fidelity.survey import Survey
from railwright.schedule import Operations, Transfers

STREAM = 64
"""So many arrivals in a sample make it part of a stream."""


def some_operations(operations: Operations, chosen: Ints) -> Operations:
    """Each has the set of its own number, and waits only for its release."""
    none, zeros = np.zeros(0, np.int32), np.zeros(len(chosen))
    return Operations(
        release_s=operations.release_s[chosen],
        duration_s=zeros,
        transfer_set=np.arange(len(chosen), dtype=np.int32),
        size_bytes=operations.size_bytes[chosen],
        slice_bytes=operations.slice_bytes[chosen],
        steps=operations.steps[chosen],
        needs=zeros.astype(np.int32),
        before=none,
        after=none,
        overhead=operations.overhead[chosen],
    )


@dataclass(frozen=True)
class Traffic:
    """Operation n has set n."""

    transfers: Transfers
    operations: Operations
    # One value per operation.
    number: Ints
    """In the survey."""
    left: Floats
    """The share of its data that it sends here."""
    is_cut: Flags
    """Whether it was cut short, to end with the arrivals of a stream."""

    @classmethod
    def during(cls, survey: Survey, from_s: float, to_s: float, repeats: bool) -> Self:
        """What is moving at the first time, and what begins until the second.

        Without `repeats`, operations that follow each other on a set are taken once for each size.
        """
        began_s, ended_s = survey.began_s, survey.trace.delivered_s
        moving = (began_s <= from_s) & ((from_s < began_s + survey.moving_s) | (began_s == from_s))
        moving |= (began_s <= from_s) & (ended_s - from_s > (ended_s - began_s) / 2)
        number = np.flatnonzero((survey.hops > 0) & (moving | ((from_s < began_s) & (began_s <= to_s))))
        number = number[np.argsort(began_s[number], kind="stable")]
        sets = survey.operations.transfer_set[number]
        if not repeats:
            shapes = np.column_stack((sets, survey.operations.size_bytes[number]))
            first = np.zeros(len(number), bool)
            first[np.unique(shapes, axis=0, return_index=True)[1]] = True
            kept = first | (began_s[number] <= from_s)
            number, sets = number[kept], sets[kept]

        operations = some_operations(survey.operations, number)
        left = np.clip((ended_s[number] - from_s) / (ended_s - began_s)[number], 0, 1)
        # A collective that outlasted the arrivals would mostly show how it runs alone.
        within = (to_s - from_s) / (ended_s - began_s)[number]
        cut = (
            (np.count_nonzero(began_s[number] > from_s) >= STREAM) & (survey.transfers.rows[sets] > 1) & (within < left)
        )
        left = np.where(cut, within, left)
        steps = np.ceil(operations.steps * left - 1e-9).astype(np.int32).clip(1)
        size_bytes = operations.size_bytes * np.where(cut | (operations.steps == 1), operations.steps * left / steps, 1)
        # Where nothing changes with time, every stretch begins at 0, and so one that recurs is recognised.
        origin_s = 0.0 if len(survey.fabric.faults.changes) > 1 else from_s
        release_s = np.maximum(began_s[number], from_s) - origin_s
        operations = replace(operations, release_s=release_s, size_bytes=size_bytes, steps=steps)
        return cls(survey.transfers.only(sets), operations, number, left, cut)

    def in_turn(self, survey: Survey) -> Operations:
        """The operations, with those that followed each other on a set doing so again, however slow they are."""
        sets = survey.operations.transfer_set[self.number]
        order = np.argsort(sets, kind="stable")
        before, after = order[:-1], order[1:]
        follows = sets[before] == sets[after]
        follows &= survey.trace.delivered_s[self.number[before]] <= survey.began_s[self.number[after]] * (1 + 1e-12)
        needs = np.bincount(after[follows], minlength=len(sets)).astype(np.int32)
        return replace(self.operations, needs=needs, before=before[follows], after=after[follows])
