"""The `simulation` section of a design."""

from typing import Annotated, Literal

from pydantic import Field

from railwright.settings import Settings
from railwright.units import Seconds


class Simulation(Settings):
    """How workloads are simulated."""

    engine: Literal["flow", "packet"] = "flow"
    """`flow` shares links among transfers by max-min fairness. `packet` runs every packet through its queues."""
    max_packet_hops: int = Field(default=10**9, ge=1, le=10**15)
    """The packet engine refuses a larger run. It manages a few million hops a second."""
    phases: int | None = Field(default=None, ge=1, le=16)
    """The packet engine runs only a sample of this many kinds of communication, the heaviest, and the flow engine the
    whole with the slowdowns that they show."""
    phases_around: list[str] | None = Field(default=None, min_length=1)
    """Switches of the backend. The phases hold only the traffic that crosses them, or shares a link with that."""
    poll_interval: Annotated[Seconds, Field(ge=1e-6, le=1e4)] | Literal["auto"] | None = None
    """How often the packet engine reads every port's counters, to be saved. `auto` keeps up to 200 polls."""
    seed: int = Field(default=1, ge=0, lt=2**63)
    """Decides hashes and random traffic. The same design and seed give the same result."""
    concurrent: bool = False
    """Start all workloads together on one fabric, and report each one's slowdown against running alone."""
    rank_failures: int | None = Field(default=None, ge=1, le=10_000)
    """Try up to this many single failures of switches and links, the busiest first, and rank them by their cost."""
    fold: bool = True
    """Simulate data-parallel replicas as one."""
    what_if: bool = True
    """Rerun with each suggested change to measure its gain, if the engine is `flow`."""
