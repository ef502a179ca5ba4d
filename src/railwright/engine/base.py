"""What every engine offers, and running one to the end."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from railwright.arrays import Ints
from railwright.engine.trace import Trace
from railwright.errors import InputError
from railwright.schedule import Operations

Progress = Callable[[float], None]
"""Receives the share of the work that is done."""

PROGRESS_UPDATES = 200


class Engine(Protocol):
    """Made from a Fabric and all the sets of transfers that its operations may use."""

    @property
    def now_s(self) -> float: ...

    def submit(self, operations: Operations) -> None:
        """Add operations. They may depend on earlier ones, completed or not."""

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        """Run until that time, until that many operations have completed or until nothing is left to happen.

        Returns the operations that completed, in order.
        """

    def trace(self) -> Trace: ...


def run_to_end(engine: Engine, operations: Operations, progress: Progress | None = None) -> Trace:
    engine.submit(operations)
    return finish(engine, 0, len(operations), progress)


def finish(engine: Engine, done: int, submitted: int, progress: Progress | None = None) -> Trace:
    """Runs the rest of what was submitted, of which `done` operations have completed."""
    stride = submitted // (PROGRESS_UPDATES if progress else 1) + 1
    while completed := len(engine.advance(completions=stride)):
        done += completed
        if progress:
            progress(done / submitted)
    trace = engine.trace()
    if done < submitted:
        stuck = np.flatnonzero(np.isnan(trace.delivered_s))
        raise InputError(
            f"{len(stuck):,} operations never complete, the first being number {stuck[0]}: they wait for each other."
        )
    return trace
