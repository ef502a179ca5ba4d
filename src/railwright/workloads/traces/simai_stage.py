"""One pipeline stage of an AICB workload. Only the collectives of weight gradients run beside its compute."""

from collections.abc import Sequence

from railwright.arrays import Ints
from railwright.formats.traces.simai import Group, Phase, SimaiFile
from railwright.schedule import ScheduleBuilder
from railwright.workloads.base import Context
from railwright.workloads.collectives.communicator import Communicator
from railwright.workloads.traces.jobs import COMPUTING


class Stage:
    """Has a rank group for each fold of its replicas."""

    def __init__(
        self, builder: ScheduleBuilder, context: Context, file: SimaiFile, ranks: Ints, folds: list[Ints], number: int
    ) -> None:
        self._builder, self._context, self._file, self._folds, self._number = builder, context, file, folds, number
        self.rank_groups = [builder.add_rank_group(fold[:, number]) for fold in folds]
        self.shared: list[int] = []
        """The operations that all its rank groups take part in."""
        own, tp, ep = ranks[:, number], file.tp, file.ep
        groups: dict[Group, list[Ints]] = {
            "tp": [fold[:, number] for fold in folds],
            "ep": [fold[:, number].reshape(-1, ep, tp).swapaxes(1, 2).reshape(-1, ep) for fold in folds],
            "dp": [own.T],
            "dp_ep": [own.reshape(-1, ep * tp).T],
        }
        self._groups = {
            name: [Communicator(builder, context, members) for members in each]
            for name, each in groups.items()
            if each[0].shape[1] > 1
        }
        self._peers: dict[int, list[Communicator]] = {}
        self._last: Sequence[int | None] = [None] * len(folds)
        self._last_gradients: Sequence[int | None] = self._last
        self._owed_s = 0.0  # Compute that is not in the schedule yet, so that a run of it is one operation.

    def forward(self, rows: range) -> None:
        for row in (self._file.rows[at] for at in rows):
            self._blocking(row.forward, row.update_s)

    def backward(self, rows: range) -> None:
        for at in reversed(rows):
            row = self._file.rows[at]
            self.forward(self._file.recomputed.get(at, range(0)))
            self._blocking(row.input_gradient, row.update_s)
            self._owed_s += row.weight_gradient.compute_s
            if done := self._communicate(row.weight_gradient, self._last_gradients):
                self._last_gradients = self._compute(done, row.update_s) if row.update_s else done

    def begin(self) -> list[int]:
        """Operations that the work from here on follows."""
        self.settle()
        self._last = begun = self._compute(self._last, 0.0)
        return begun

    def send(self, peer: int) -> list[int]:
        if not self._file.pp_bytes:
            return self.begin()
        self.settle()
        if peer not in self._peers:
            pairs = [fold[:, [self._number, peer]].swapaxes(1, 2).reshape(-1, 2) for fold in self._folds]
            self._peers[peer] = [Communicator(self._builder, self._context, each) for each in pairs]
        each_rank_group = zip(self._peers[peer], self.rank_groups, self._last, strict=True)
        return [
            pairs.send(rank_group, "pp", [last], self._file.pp_bytes) for pairs, rank_group, last in each_rank_group
        ]

    def settle(self) -> None:
        if self._owed_s:
            self._last, self._owed_s = self._compute(self._last, self._owed_s), 0.0

    def _compute(self, after: Sequence[int | None], duration_s: float) -> list[int]:
        each_rank_group = zip(self.rank_groups, after, strict=True)
        return [self._builder.add(rank_group, COMPUTING, [last], duration_s) for rank_group, last in each_rank_group]

    def _blocking(self, phase: Phase, update_s: float) -> None:
        self._owed_s += phase.compute_s
        if done := self._communicate(phase, [None] * len(self.rank_groups)):
            self._last, self._owed_s = done, update_s

    def _communicate(self, phase: Phase, queued: Sequence[int | None]) -> list[int]:
        """The collective of each rank group, or none if there is nothing to exchange."""
        if phase.op is None or phase.group not in self._groups:
            return []
        self.settle()
        groups, op, label, size_bytes = self._groups[phase.group], phase.op, phase.group, phase.size_bytes
        if len(groups) == len(self.rank_groups):
            each_rank_group = zip(groups, self.rank_groups, self._last, queued, strict=True)
            return [
                group.add(rank_group, label, after, op, "auto", size_bytes)
                for group, rank_group, *after in each_rank_group
            ]
        self.shared.append(groups[0].add(self.rank_groups[0], label, [*self._last, *queued], op, "auto", size_bytes))
        return self.shared[-1:] * len(self.rank_groups)
