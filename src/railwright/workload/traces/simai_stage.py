"""One pipeline stage of an AICB workload. Only the collectives of weight gradients run beside its compute."""

from collections.abc import Sequence

from railwright.arrays import Ints
from railwright.formats.traces.simai import Group, Phase, SimaiFile
from railwright.schedule import ScheduleBuilder
from railwright.workload.base import Context
from railwright.workload.collectives.communicator import Communicator
from railwright.workload.traces.jobs import COMPUTING


class Stage:
    """Has a lane for each fold of its replicas."""

    def __init__(
        self, builder: ScheduleBuilder, context: Context, file: SimaiFile, ranks: Ints, folds: list[Ints], number: int
    ) -> None:
        self._builder, self._context, self._file, self._folds, self._number = builder, context, file, folds, number
        self.lanes = [builder.add_lane(fold[:, number]) for fold in folds]
        self.shared: list[int] = []
        """The operations that all its lanes take part in."""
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
        each_lane = zip(self._peers[peer], self.lanes, self._last, strict=True)
        return [pairs.send(lane, "pp", [last], self._file.pp_bytes) for pairs, lane, last in each_lane]

    def settle(self) -> None:
        if self._owed_s:
            self._last, self._owed_s = self._compute(self._last, self._owed_s), 0.0

    def _compute(self, after: Sequence[int | None], duration_s: float) -> list[int]:
        each_lane = zip(self.lanes, after, strict=True)
        return [self._builder.add(lane, COMPUTING, [last], duration_s) for lane, last in each_lane]

    def _blocking(self, phase: Phase, update_s: float) -> None:
        self._owed_s += phase.compute_s
        if done := self._communicate(phase, [None] * len(self.lanes)):
            self._last, self._owed_s = done, update_s

    def _communicate(self, phase: Phase, queued: Sequence[int | None]) -> list[int]:
        """The collective of each lane, or none if there is nothing to exchange."""
        if phase.op is None or phase.group not in self._groups:
            return []
        self.settle()
        groups, op, label, size_bytes = self._groups[phase.group], phase.op, phase.group, phase.size_bytes
        if len(groups) == len(self.lanes):
            each_lane = zip(groups, self.lanes, self._last, queued, strict=True)
            return [group.add(lane, label, after, op, "auto", size_bytes) for group, lane, *after in each_lane]
        self.shared.append(groups[0].add(self.lanes[0], label, [*self._last, *queued], op, "auto", size_bytes))
        return self.shared[-1:] * len(self.lanes)
