"""Keeping a job's groups inside scale-up domains, as a scheduler that knows the topology does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints, expand, run_starts
from railwright.fabric.servers import Servers

MOST_SPARE = 1.25
"""A group that is larger than a domain may spread over so many times the domains that it needs, to lie evenly."""


class Pool(NamedTuple):
    """Consecutive ranks of a job."""

    gpus: int
    groups: Mapping[str, int]
    """By their traffic, such as `ep`: the runs of ranks that talk most among themselves."""
    stages: Mapping[str, int] = {}
    """By traffic: the pipeline stages whose groups share such a run, where that is more than one."""


def keep_together(free: Ints, wanted: int, pools: Sequence[Pool], servers: Servers) -> Ints:
    """Takes the first of the free ranks, which come a domain at a time, unless another choice splits fewer groups."""
    plain = free[:wanted]
    if not pools or sum(pool.gpus for pool in pools) > wanted:
        return plain
    blocks = [_blocks(pool, free, servers) for pool in pools]
    if not any(cut := _cut_blocks(plain, pools, blocks, servers)):
        return plain
    taken: dict[int, Ints] = {}
    for at in sorted(range(len(pools)), key=lambda at: -max(blocks[at], default=1)):
        taken[at] = _whole_blocks_first(free, blocks[at], servers)[: pools[at].gpus]
        free = free[~np.isin(free, taken[at])]
    arranged = np.concatenate([*(taken[at] for at in range(len(pools))), free])[:wanted]
    return arranged if _cut_blocks(arranged, pools, blocks, servers) < cut else plain


def split_groups(ranks: Ints, pools: Sequence[Pool], servers: Servers) -> Iterator[tuple[str, int, int, int, int]]:
    """Of groups that would fit a domain: the fields of `SplitGroups`."""
    for pool, own in _ranks_of(ranks, pools):
        for traffic, size in pool.groups.items():
            if size <= servers.domain_size and (split := _cut(own, size, servers)):
                yield traffic, size, split, len(own) // size, pool.stages.get(traffic, 1)


def _blocks(pool: Pool, free: Ints, servers: Servers) -> list[int]:
    """The runs of ranks to keep whole, largest first. Each divides those before it."""
    room = np.diff(run_starts(servers.domain(free)), append=len(free))
    sizes = {size for size in pool.groups.values() if size <= servers.domain_size}
    # What is too large for a domain gets equal parts of several, if there is room for all of those.
    for size in set(pool.groups.values()) - sizes:
        fewest = -(-size // servers.domain_size)
        counts = range(fewest, int(fewest * MOST_SPARE) + 1)
        parts = [size // count for count in counts if size % (count * servers.server.gpus) == 0]
        sizes.add(next((part for part in parts if (room // part).sum() * part >= pool.gpus), 1))
    nested = [1]
    for size in sorted(sizes - {1}):
        if size % nested[0] == 0:
            nested.insert(0, size)
    return nested[:-1]


def _whole_blocks_first(free: Ints, blocks: list[int], servers: Servers) -> Ints:
    """Each domain gives as many of the largest blocks as it holds. What is left over gives smaller ones."""
    ordered = []
    for size in blocks:
        room = np.diff(run_starts(servers.domain(free)), append=len(free))
        domain, place = expand(room)
        whole = place < (room // size * size)[domain]
        ordered.append(free[whole])
        free = free[~whole]
    return np.concatenate([*ordered, free])


def _cut_blocks(ranks: Ints, pools: Sequence[Pool], blocks: list[list[int]], servers: Servers) -> list[int]:
    """The GPUs in blocks that lie in several domains, by size. The smallest come first, as they matter most."""
    cut = dict.fromkeys(sorted({size for sizes in blocks for size in sizes}), 0)
    for (_, own), sizes in zip(_ranks_of(ranks, pools), blocks, strict=True):
        for size in sizes:
            cut[size] += size * _cut(own, size, servers)
    return list(cut.values())


def _ranks_of(ranks: Ints, pools: Sequence[Pool]) -> Iterator[tuple[Pool, Ints]]:
    first = 0
    for pool in pools:
        yield pool, ranks[first : first + pool.gpus]
        first += pool.gpus


def _cut(ranks: Ints, size: int, servers: Servers) -> int:
    domains = servers.domain(ranks[: len(ranks) // size * size]).reshape(-1, size)
    return int((domains != domains[:, :1]).any(axis=1).sum())
