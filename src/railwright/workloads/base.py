"""What every workload is given, and what it must produce."""

from abc import abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.network import Fabric
from railwright.schedule import Operations, Schedule
from railwright.workloads.placement import Placed


class Overlap(NamedTuple):
    """How long a served job and a schedule take when they start together."""

    served_s: float
    own_s: float
    own_alone_s: float


@dataclass(frozen=True)
class Served:
    """The job on whose behalf, and on whose GPUs, another runs."""

    job: "Job"
    alone_s: float
    run_beside: Callable[[Schedule], Overlap]


@dataclass(frozen=True)
class Context:
    fabric: Fabric
    ranks: Ints
    """The cluster's ranks that the job is placed on, in the job's order."""
    seed: int
    fold: bool
    try_out: Callable[[Schedule], Floats]
    """How long each operation of a schedule takes with the fabric to itself, on the flow engine."""
    gpu_hour_usd: float = 0
    served: Served | None = None


class Submission(NamedTuple):
    """What a job hands to the engine. It gets its next turn when one of its operations completes, or at `wake_s`."""

    operations: Operations | None = None
    """Numbered on from the job's earlier ones, and using the job's own numbers for sets."""
    wake_s: float = np.inf
    done: float = 0.0
    """The share of the job that is behind it."""


class Completions(NamedTuple):
    now_s: float
    completed: list[int]
    """The job's operations that completed since its last turn."""


@dataclass(frozen=True)
class Job:
    """Subclasses add what their analysis needs."""

    schedule: Schedule
    """Holds every set of transfers that the job may use."""

    def drive(self) -> Generator[Submission, Completions, Self]:
        """Takes turns with the engine, and returns the job as it ran: with all that it submitted in its schedule.

        A job that decides as time passes overrides this. Each call starts afresh.
        """
        yield Submission(self.schedule.operations, wake_s=0.0)
        return self


class WorkloadSettings(Placed):
    @property
    def serves(self) -> str | None:
        """The name of the training workload that `Context.served` is to hold."""
        return None

    @property
    def pauses_served(self) -> bool:
        """Whether that job stops while this one runs."""
        return False

    @property
    def lists_flows(self) -> bool:
        """Whether its result gives each flow's time."""
        return False

    @abstractmethod
    def job(self, context: Context) -> Job: ...
