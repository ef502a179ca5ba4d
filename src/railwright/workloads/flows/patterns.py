"""Synthetic traffic among a job's ranks, whose NICs together could send `line_flows_per_s` flows."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from railwright.arrays import Floats, Ints
from railwright.errors import InputError
from railwright.settings import ByKind, Settings
from railwright.units import Seconds, format_seconds

MAX_FLOWS = 5_000_000
DEFAULT_FLOWS = 10_000

Pairs = tuple[Ints, Ints, Floats]
"""Sources, destinations and start times."""


def _at_once(src: Ints, dst: Ints) -> Pairs:
    return src, dst, np.zeros(len(src))


class Permutation(Settings):
    """Every rank sends one flow and receives one, with partners drawn at random."""

    kind: Literal["permutation"] = "permutation"

    def pairs(self, ranks: int, line_flows_per_s: float, rng: np.random.Generator) -> Pairs:
        each = np.arange(ranks)
        while np.any((partners := rng.permutation(each)) == each):
            pass  # More than a third of all draws pair no rank with itself.
        return _at_once(each, partners)


class Incast(Settings):
    """Many ranks send to rank 0 at once."""

    kind: Literal["incast"] = "incast"
    senders: int | None = Field(None, ge=1)
    """How many ranks send, counted back from the last. By default all the others."""

    def pairs(self, ranks: int, line_flows_per_s: float, rng: np.random.Generator) -> Pairs:
        senders = self.senders or ranks - 1
        if senders >= ranks:
            raise InputError(f"{ranks:,} ranks have at most {ranks - 1:,} senders.", key=("senders",))
        return _at_once(np.arange(ranks - senders, ranks), np.zeros(senders, np.int32))


class AllToAll(Settings):
    """Every rank sends a flow to every other at once."""

    kind: Literal["all_to_all"] = "all_to_all"

    def pairs(self, ranks: int, line_flows_per_s: float, rng: np.random.Generator) -> Pairs:
        if (flows := ranks * (ranks - 1)) > MAX_FLOWS:
            raise InputError(
                f"{ranks:,} ranks make {flows:,} flows, over the limit of {MAX_FLOWS:,}. "
                "Use `kind: collective` with `op: all_to_all`, which needs no record per pair."
            )
        src, shift = np.divmod(np.arange(flows), ranks - 1)
        return _at_once(src, (src + shift + 1) % ranks)


class Poisson(Settings):
    """Flows between random ranks, arriving at random."""

    kind: Literal["poisson"] = "poisson"
    load: float = Field(0.5, ge=1e-6, le=10)
    """The offered payload, as a share of the total speed of the NICs."""
    flows: int | None = Field(None, ge=1, le=MAX_FLOWS)
    """How many flows arrive. By default 10,000."""
    duration: Seconds | None = Field(None, gt=0)
    """For how long they arrive, in place of `flows`."""

    @model_validator(mode="after")
    def _check_one_end(self) -> Self:
        if self.flows and self.duration:
            raise InputError("cannot stand beside `flows`. Remove one of them.", key=("duration",))
        return self

    def pairs(self, ranks: int, line_flows_per_s: float, rng: np.random.Generator) -> Pairs:
        flows_per_s = self.load * line_flows_per_s
        count = self.flows or DEFAULT_FLOWS
        if self.duration and (count := max(round(flows_per_s * self.duration), 1)) > MAX_FLOWS:
            raise InputError(
                f"this makes {count:,} flows, over the limit of {MAX_FLOWS:,}. "
                f"At this load, use at most {format_seconds(0.99 * MAX_FLOWS / flows_per_s)}.",
                key=("duration",),
            )
        src = rng.integers(ranks, size=count)
        dst = (src + rng.integers(1, ranks, size=count)) % ranks
        start_s = np.cumsum(rng.exponential(1 / flows_per_s, count))
        return src, dst, start_s * (self.duration / start_s[-1] if self.duration else 1)


TrafficPattern = Annotated[Permutation | Incast | AllToAll | Poisson, ByKind]
