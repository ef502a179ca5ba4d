from collections.abc import Callable

from railwright.engine._dependencies import DependencyTracker
from railwright.engine.packet.core._monitor import Monitor
from railwright.engine.packet.core._operations import ActiveOperations

HAS_THREADS: bool

class EventLoop:
    clock: int
    last_progress: int
    stalled: bool
    def __init__(
        self,
        tracker: DependencyTracker,
        ops: ActiveOperations,
        monitor: Monitor,
        lookahead: int,
        stall_timeout: int,
        threads: int,
    ) -> None: ...
    def counters(self) -> dict[str, int]: ...
    def advance(
        self, until_s: float, completions: int, max_steps: int, break_s: float, stall_from_s: float
    ) -> bool: ...
    def modify_ports(self, action: Callable[[], None]) -> None: ...
