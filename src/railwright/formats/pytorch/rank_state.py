"""Where one rank of a job stood in its collectives, whichever file shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MAX_RANKS = 2**21


class Group(NamedTuple):
    """A process group."""

    description: str = ""
    ranks: Sequence[int] = ()
    """In its own order. Empty if the file does not list them."""


class Operation(NamedTuple):
    """A collective, a send or a receive that a rank has enqueued, and is not known to have finished."""

    group: str
    seq: int
    """A group's ranks give a collective the same number. Sends and receives are numbered apart, by each rank."""
    name: str
    """Empty if the file does not give it."""
    is_p2p: bool = False
    peer: int | None = None
    """Of a send or a receive, counted within the group."""
    tensors: str = ""
    """Its number of elements and their type, if the ranks must agree on them."""
    created_s: float | None = None
    """Since 1970."""
    called_at: str = ""
    timed_out: bool = False
    may_have_ended: bool = False
    """Gloo records a collective that failed as it does one that finished."""
    local_group: str = ""
    """The group's number on this rank, which is often its number on the others."""
    line: int | None = None


class Counts(NamedTuple):
    """The last collective of a group that a rank enqueued, and the last that it finished."""

    enqueued: int
    completed: int


@dataclass
class RankState:
    rank: int
    path: Path
    pending: list[Operation] = field(default_factory=list)
    """In the order of their calls."""
    groups: dict[str, Group] = field(default_factory=dict)
    counts: dict[str, Counts] = field(default_factory=dict)
    unnamed_counts: dict[str, Counts] = field(default_factory=dict)
    """By their number on this rank, the groups that have no entry to give them a name."""
    latest_s: float | None = None
    """When it last enqueued anything, since 1970."""
    timeout_s: float | None = None
    is_moving: bool = False
    """Its GPU finished an operation a moment before the dump."""
    line: int | None = None
    is_whole: bool = True
    """Whether it shows every group. A log shows only those that timed out, and the default group."""
