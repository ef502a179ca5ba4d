"""Keeping workers busy in a search whose next runs depend on its last.

The search asks for its runs in an order that no worker affects. While it waits, it says which it expects to need next.
A wrong guess wastes a run, and changes no result.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from railwright.design import Design
from railwright.errors import InputError
from railwright.studies.runs.result import Failure, RunResult
from railwright.studies.runs.runner import InFlight, Runner

MAX_GUESSES = 64
"""Of runs in flight. Guesses further ahead are mostly wrong."""


class Task(NamedTuple):
    key: Hashable
    """Tasks with the same key are run once."""
    design: Callable[[], Design]
    """Called only if it is run. An InputError counts as the run's refusal."""
    price: bool = False
    simulate: bool = True


GetRuns = Callable[[Sequence[Task]], list[RunResult]]


class NotRunYet(Exception):
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks


class Lookahead:
    def __init__(self, runner: Runner) -> None:
        self._capacity = runner.max_in_flight
        self._in_flight = InFlight[Hashable](runner)
        self._results: dict[Hashable, RunResult] = {}

    def results(
        self,
        tasks: Sequence[Task],
        expected: Callable[[], Iterable[Task]] = tuple,
        progress: Callable[[float], None] | None = None,
    ) -> list[RunResult]:
        """Waits for them. `expected` gives those that may come next, the likeliest first, and is asked as runs end."""
        to_start = iter(tasks)
        for done, task in enumerate(tasks):
            while task.key not in self._results:
                self._start(to_start, self._capacity)
                self._start(expected(), min(self._capacity, MAX_GUESSES))
                self._collect()
            if progress:
                progress((done + 1) / len(tasks))
        return self.known(tasks)

    def known(self, tasks: Sequence[Task]) -> list[RunResult]:
        """Without waiting. Raises NotRunYet."""
        if missing := [task for task in tasks if task.key not in self._results]:
            raise NotRunYet(missing)
        return [self._results[task.key] for task in tasks]

    def _start(self, tasks: Iterable[Task], capacity: int) -> None:
        """Takes no more of them than there is room for."""
        tasks = iter(tasks)
        while len(self._in_flight) < capacity and (task := next(tasks, None)):
            if task.key in self._results or task.key in self._in_flight:
                continue
            try:
                design = task.design()
            except InputError as error:
                self._results[task.key] = RunResult(failure=Failure.of(error))
            else:
                self._in_flight.start(task.key, design, task.price, task.simulate)

    def _collect(self) -> None:
        """All that have ended, and at least one if any is in flight."""
        while self._in_flight:
            key, result = self._in_flight.collect()
            self._results[key] = result
            if not self._in_flight.has_ended:
                return
