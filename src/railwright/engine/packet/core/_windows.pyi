from collections.abc import Callable

from railwright.engine._agenda import Agenda
from railwright.engine.packet.core._monitor import Monitor
from railwright.engine.packet.core._runs import Runs

HAS_THREADS: bool

class Windows:
    clock: int
    last_progress: int
    stalled: bool
    def __init__(
        self, agenda: Agenda, runs: Runs, monitor: Monitor, window: int, patience: int, threads: int
    ) -> None: ...
    def counters(self) -> dict[str, int]: ...
    def advance(self, until_s: float, completions: int, turns: int, break_s: float, patient_from_s: float) -> bool: ...
    def intervene(self, action: Callable[[], None]) -> None: ...
