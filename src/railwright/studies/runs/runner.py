"""What all ways of running share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, Self, TypeVar

from railwright.cancellation import checkpoint
from railwright.design import Design
from railwright.design.origin import locating
from railwright.errors import InputError
from railwright.studies.runs.processes import CrashError
from railwright.studies.runs.request import RunRequest
from railwright.studies.runs.result import Failure, RunResult

_CHECK_EVERY_S = 0.05
_Key = TypeVar("_Key")

Fetch = Callable[[], bytes]
"""Gives the result of a run that has ended, as JSON, or raises `CrashError`."""
OnDone = Callable[[Fetch], None]
"""Is called from any thread when a run ends."""


class Runner(ABC):
    """Keeps its workers between calls, so a search may hand over one small batch after another."""

    max_in_flight: int
    """The most runs that are handed over and not yet ended."""
    made = 0

    @abstractmethod
    def _start(self, request: RunRequest, on_done: OnDone) -> None: ...

    def _check_alive(self) -> None:  # noqa: B027
        """Raises if the runs that were handed over will never end."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def workers(self) -> int:
        """How many runs can be made at once just now."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def run(
        self, designs: Iterable[Design], *, price: bool = True, simulate: bool = True
    ) -> Iterator[tuple[int, RunResult]]:
        """Each design's position and result, as its run ends. A design without workloads is only priced."""
        in_flight = InFlight[int](self)
        for position, design in enumerate(designs):
            in_flight.start(position, design, price, simulate)
            while len(in_flight) >= self.max_in_flight or in_flight.has_ended:
                yield in_flight.collect()
        while in_flight:
            yield in_flight.collect()

    def run_all(
        self,
        designs: Sequence[Design],
        progress: Callable[[float], None] | None = None,
        *,
        price: bool = True,
        simulate: bool = True,
    ) -> list[RunResult]:
        """The results in the order of the designs. `progress` receives the share that is done."""
        results: dict[int, RunResult] = {}
        for position, result in self.run(designs, price=price, simulate=simulate):
            results[position] = result
            if progress:
                progress(len(results) / len(designs))
        return [results[position] for position in range(len(designs))]


class InFlight(Generic[_Key]):
    """Runs that were handed to a runner and not yet collected, under keys of the caller's choice."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._designs: dict[_Key, Design] = {}
        self._ended: SimpleQueue[tuple[_Key, Fetch]] = SimpleQueue()

    def __len__(self) -> int:
        return len(self._designs)

    def __contains__(self, key: _Key) -> bool:
        return key in self._designs

    @property
    def has_ended(self) -> bool:
        """Whether `collect` need not wait."""
        return not self._ended.empty()

    def start(self, key: _Key, design: Design, price: bool, simulate: bool) -> None:
        checkpoint()
        self._designs[key] = design
        self._runner._start(RunRequest.of(design, price, simulate), lambda fetch: self._ended.put((key, fetch)))

    def collect(self) -> tuple[_Key, RunResult]:
        """The next to end."""
        while True:
            with suppress(Empty):
                key, fetch = self._ended.get(timeout=_CHECK_EVERY_S)
                self._runner.made += 1
                return key, _located(_fetched(fetch), self._designs.pop(key))
            checkpoint()
            self._runner._check_alive()


def _fetched(fetch: Fetch) -> RunResult:
    try:
        return RunResult.model_validate_json(fetch())
    except CrashError as error:
        return RunResult.crashed(str(error))


def _located(result: RunResult, design: Design) -> RunResult:
    """Gives a refusal its file and line, which the worker did not know."""
    if not result.failure or result.failure.kind != "refused":
        return result
    try:
        with locating(design):
            raise result.failure.error()
    except InputError as error:
        return result.model_copy(update={"failure": Failure.of(error)})
