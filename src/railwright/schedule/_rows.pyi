from collections.abc import Iterable

from railwright.arrays import Ints
from railwright.schedule.operations import Operations, Overhead

class OperationRows:
    def __len__(self) -> int: ...
    def add(
        self,
        rank_group: int,
        label: str,
        after: Iterable[int | None],
        duration_s: float,
        transfer_set: int = ...,
        size_bytes: float = ...,
        slice_bytes: float = ...,
        steps: int = ...,
        overhead: Overhead = ...,
    ) -> int: ...
    def depend(self, before: int, after: int) -> int: ...
    def _columns(self) -> tuple[Operations, Ints, tuple[str, ...], Ints]: ...
