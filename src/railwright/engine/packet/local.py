"""Collectives that stay inside scale-up domains take the flow engine's time, worked out once for each shape."""

from dataclasses import replace

import numpy as np

from railwright.arrays import Flags, Floats
from railwright.engine.flow import FlowEngine
from railwright.schedule import COMPUTE, Operations


class LocalTimes:
    def __init__(self, engine: FlowEngine, is_local: Flags) -> None:
        """`is_local` is per set. The engine is this object's alone."""
        self._engine = engine
        self._is_local = np.append(is_local, False)
        self._known: dict[bytes, float] = {}

    def as_durations(self, operations: Operations) -> Operations:
        local = np.flatnonzero(self._is_local[operations.transfer_set])
        if not len(local):
            return operations
        columns = (operations.transfer_set, operations.size_bytes, operations.slice_bytes, operations.steps)
        shapes = np.column_stack([column[local] for column in (*columns, operations.overhead)])
        shapes, which = np.unique(shapes, axis=0, return_inverse=True)
        duration_s = operations.duration_s.copy()
        transfer_set = operations.transfer_set.copy()
        duration_s[local] += np.array([self._time_s(shape) for shape in shapes])[which.reshape(-1)]
        transfer_set[local] = COMPUTE
        return replace(operations, duration_s=duration_s, transfer_set=transfer_set)

    def _time_s(self, shape: Floats) -> float:
        if shape.tobytes() not in self._known:
            transfer_set, size_bytes, slice_bytes, steps = shape[:4, None]
            zero = np.zeros(1)
            none = np.zeros(0, np.int32)
            began_s = self._engine.now_s
            whole = (transfer_set.astype(np.int32), size_bytes, slice_bytes, steps.astype(np.int32))
            self._engine.submit(Operations(zero, zero, *whole, np.zeros(1, np.int32), none, none, shape[None, 4:]))
            self._engine.advance()
            self._known[shape.tobytes()] = self._engine.now_s - began_s
        return self._known[shape.tobytes()]
