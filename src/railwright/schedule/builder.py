"""Writing a Schedule one operation at a time."""

from array import array
from collections.abc import Iterable
from struct import Struct

import numpy as np

from railwright.arrays import Ints, Ragged
from railwright.schedule.operations import COMPUTE, LibraryCall, Operations, Overhead, Schedule
from railwright.schedule.transfers import Transfers

NO_OVERHEAD = Overhead()

_pack_operation = Struct("=5i3d").pack  # lane, label, set, steps, overhead; duration, size, slice
_OPERATION = np.dtype([("whole", np.int32, 5), ("real", np.float64, 3)])


class ScheduleBuilder:
    def __init__(self) -> None:
        self._sets: list[Transfers] = []
        self._lanes: list[Ints] = []
        self._labels: dict[str, int] = {}
        self._overheads: dict[Overhead, int] = {}
        self._operations, self._count = bytearray(), 0
        self._before, self._after = array("i"), array("i")
        self._calls: dict[LibraryCall, array[int]] = {}

    def __len__(self) -> int:
        return self._count

    def add_lane(self, ranks: Ints) -> int:
        self._lanes.append(ranks.reshape(-1))
        return len(self._lanes) - 1

    def add_set(self, one_set: Transfers) -> int:
        self._sets.append(one_set)
        return len(self._sets) - 1

    def add(
        self,
        lane: int,
        label: str,
        after: Iterable[int | None],
        duration_s: float,
        transfer_set: int = COMPUTE,
        size_bytes: float = 0.0,
        slice_bytes: float = np.inf,
        steps: int = 1,
        overhead: Overhead = NO_OVERHEAD,
    ) -> int:
        """Append an operation and return its number. None among its predecessors stands for nothing."""
        operation = self._count
        name = self._labels.setdefault(label, len(self._labels))
        kind = self._overheads.setdefault(overhead, len(self._overheads))
        self._operations += _pack_operation(lane, name, transfer_set, steps, kind, duration_s, size_bytes, slice_bytes)
        self._count += 1
        for before in after:
            if before is not None:
                self.depend(before, operation)
        return operation

    def add_call(self, call: LibraryCall) -> "array[int]":
        """Returns the list for the operations that carry it out."""
        return self._calls.setdefault(call, array("i"))

    def depend(self, before: int, after: int) -> None:
        self._before.append(before)
        self._after.append(after)

    def build(self) -> Schedule:
        rows = np.frombuffer(self._operations, _OPERATION)
        lane, label, transfer_set, steps, kind = rows["whole"].T.copy()
        duration_s, size_bytes, slice_bytes = rows["real"].T.copy()
        before, after = np.array(self._before, np.int32), np.array(self._after, np.int32)
        needs = np.bincount(after, minlength=len(self))
        overhead = np.array(list(self._overheads), float)[kind]
        operations = Operations(
            np.zeros(len(self)),
            duration_s,
            transfer_set,
            size_bytes,
            slice_bytes,
            steps,
            needs,
            before,
            after,
            overhead,
        )
        transfers = Transfers.join([Transfers.empty(), *self._sets])
        return Schedule(transfers, operations, Ragged.of(self._lanes), lane, tuple(self._labels), label, self._calls)
