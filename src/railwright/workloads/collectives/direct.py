"""Collectives that are plain sends and receives."""

import numpy as np

from railwright.schedule import Pattern, Transfers
from railwright.workloads.collectives.groups import Groups


def to_all(groups: Groups, *, pxn: bool, share: float = 1.0) -> Transfers:
    following = np.roll(groups.ranks, -1, axis=1)
    return Transfers.of(Pattern.ALL_TO_ALL, groups.ranks, following, group_size=groups.size, pxn=pxn, share=share)


def to_partner(groups: Groups) -> Transfers:
    """Of each pair, the first sends to the second."""
    return Transfers.of(Pattern.TOGETHER, groups.ranks[:, 0], groups.ranks[:, 1], pxn=True)


def to_next(groups: Groups, *, pxn: bool) -> Transfers:
    return Transfers.of(Pattern.TOGETHER, groups.ranks, np.roll(groups.ranks, -1, axis=1), pxn=pxn)
