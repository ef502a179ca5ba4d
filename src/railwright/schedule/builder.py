"""Writing a Schedule one operation at a time."""

from array import array

from railwright.arrays import Ints, Ragged
from railwright.schedule._rows import OperationRows
from railwright.schedule.operations import LibraryCall, Schedule
from railwright.schedule.transfers import Transfers


class ScheduleBuilder(OperationRows):
    def __init__(self) -> None:
        self._sets: list[Transfers] = []
        self._rank_groups: list[Ints] = []
        self._calls: dict[LibraryCall, array[int]] = {}

    def add_rank_group(self, ranks: Ints) -> int:
        self._rank_groups.append(ranks.reshape(-1))
        return len(self._rank_groups) - 1

    def add_set(self, one_set: Transfers) -> int:
        self._sets.append(one_set)
        return len(self._sets) - 1

    def add_call(self, call: LibraryCall) -> "array[int]":
        """Returns the list for the operations that execute it."""
        return self._calls.setdefault(call, array("i"))

    def build(self) -> Schedule:
        operations, rank_group, labels, label = self._columns()
        transfers = Transfers.join([Transfers.empty(), *self._sets])
        return Schedule(transfers, operations, Ragged.of(self._rank_groups), rank_group, labels, label, self._calls)
