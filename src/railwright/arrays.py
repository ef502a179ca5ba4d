"""Array types and the few idioms for ragged data that every layer uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Hashes = NDArray[np.uint64]


def offsets(counts: Ints | Sequence[int]) -> Ints:
    """Where each run of the given lengths starts, followed by their total."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of the given lengths laid end to end: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - offsets(counts)[run]


def run_starts(keys: Ints | Hashes) -> Ints:
    """The indices at which a new value begins."""
    return np.flatnonzero(np.concatenate((np.ones(min(len(keys), 1), bool), keys[1:] != keys[:-1])))


def first_alike(keys: Ints | Hashes) -> Ints:
    """For each key, the index of its first occurrence."""
    first = np.empty(len(keys), np.int32)
    if len(keys):
        # np.unique would use a stable sort, which is several times slower.
        order = np.argsort(keys)
        starts = run_starts(keys[order])
        first[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
    return first


def sum_by(index: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def require_range(name: str, values: Ints | Floats, low: float, high: float) -> None:
    if len(values) and not low <= values.min() <= values.max() < high:
        raise ValueError(f"{name} must be at least {low} and below {high}")


@dataclass(frozen=True)
class Ragged:
    """Rows of unequal length, stored end to end."""

    first: Ints
    values: Ints

    @classmethod
    def of(cls, rows: Sequence[Ints]) -> Self:
        return cls(offsets([len(row) for row in rows]), np.concatenate(rows).astype(np.int32))

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.values[self.first[row] : self.first[row + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.first)


def components(nodes: int, ends: Ints) -> Ints:
    """Per node, the lowest node that these pairs of ends join it to."""
    part = np.arange(nodes)
    while (apart := part[ends[:, 0]] != part[ends[:, 1]]).any():
        ends = ends[apart]
        np.minimum.at(part, part[ends].max(axis=1), part[ends].min(axis=1))
        while (part != part[part]).any():
            part = part[part]
    return part
