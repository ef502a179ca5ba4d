"""How the packet engine runs, whatever it simulates."""

from typing import NamedTuple

from railwright.engine.base import Progress


class PacketOptions(NamedTuple):
    max_hops: int
    threads: int = 1
    progress: Progress = lambda done: None
    poll_s: float | None = None
    """The interval of a `Poller`, if counters are to be kept over time."""
