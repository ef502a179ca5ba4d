"""Progress and cancellation of a public function's run."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from railwright.errors import Cancelled

HEARTBEAT_S = 0.2
"""While the share stands still the callback is called this often, so that it can cancel."""


class CancelEvent(Protocol):
    """Such as `threading.Event`."""

    def is_set(self) -> bool: ...


class _Monitor:
    """Hands the callback one task after another, each rising from 0 to 1."""

    def __init__(self, callback: Callable[[str, float], None] | None, cancel: CancelEvent | None) -> None:
        self._callback = callback
        self._cancel = cancel
        self._process = os.getpid()
        self._passes = Counter[str]()
        self._task = self._label = ""
        self._done = 1.0
        self._due = 0.0

    def report(self, task: str, done: float) -> None:
        if os.getpid() != self._process:  # A fork is ended by its parent.
            return
        self._raise_if_cancelled()
        if task != self._task or done < self._done == 1:
            self._begin(task)
        if done > self._done:
            self._call(min(float(done), 1.0))
        self.check()

    def check(self) -> None:
        if self._label and time.monotonic() >= self._due and os.getpid() == self._process:
            self._call(self._done)
        self._raise_if_cancelled()

    def end_task(self) -> None:
        if self._done < 1:
            self._call(1.0)

    def _begin(self, task: str) -> None:
        self.end_task()
        self._raise_if_cancelled()
        self._passes[task] += 1
        self._task = task
        self._label = task if self._passes[task] == 1 else f"{task} ({self._passes[task]})"
        self._call(0.0)
        self._raise_if_cancelled()

    def _call(self, done: float) -> None:
        self._done = done
        if self._callback is not None:
            with _active(None):  # The callback may itself use Railwright.
                self._callback(self._label, done)
        self._due = time.monotonic() + HEARTBEAT_S

    def _raise_if_cancelled(self) -> None:
        if self._cancel is not None and self._cancel.is_set():
            raise Cancelled


_MONITOR: ContextVar[_Monitor | None] = ContextVar("monitor", default=None)


def checkpoint() -> None:
    """Raises `Cancelled` if the run has been cancelled. Every long loop calls it, compiled ones too: as a Python
    function it also lets Ctrl-C and other threads in."""
    if monitor := _MONITOR.get():
        monitor.check()


@contextmanager
def monitored(
    callback: Callable[[str, float], None] | None, cancel: CancelEvent | None
) -> Iterator[Callable[[str, float], None]]:
    """Gives the function to which the run inside reports. Like `checkpoint`, that may raise `Cancelled`."""
    monitor = _Monitor(callback, cancel)
    monitor.check()
    with _active(monitor):
        yield monitor.report
    monitor.end_task()


@contextmanager
def _active(monitor: _Monitor | None) -> Iterator[None]:
    token = _MONITOR.set(monitor)
    try:
        yield
    finally:
        _MONITOR.reset(token)
