"""Rings, and the chains that are rings with one edge left out."""

import numpy as np

from railwright.arrays import Ints
from railwright.schedule import Pattern, Transfers
from railwright.workloads.collectives.groups import Groups


def ring(groups: Groups) -> Transfers:
    """A channel keeps to the rails by itself, as NCCL's alternating rings do. Where it cannot, PXN relays it."""
    ranks, _, number, share = groups.rings
    return Transfers.of(
        Pattern.RING,
        ranks,
        np.roll(ranks, -1, axis=1),
        group_size=groups.size,
        pxn=True,
        share=share,
        connection=number,
    )


def chain_from_root(groups: Groups) -> Transfers:
    return _chain(groups, _from_root(groups))


def chain_to_root(groups: Groups) -> Transfers:
    return _chain(groups, np.roll(_from_root(groups), -1, axis=1))


def _from_root(groups: Groups) -> Ints:
    """The rings, turned to begin at their lowest rank."""
    ranks = groups.rings.ranks
    return np.take_along_axis(ranks, (ranks.argmin(axis=1)[:, None] + np.arange(groups.size)) % groups.size, axis=1)


def _chain(groups: Groups, ranks: Ints) -> Transfers:
    junction = np.arange(ranks.size).reshape(ranks.shape)
    return Transfers.of(
        Pattern.PIPELINE,
        ranks[:, :-1],
        ranks[:, 1:],
        pxn=True,
        share=groups.rings.share,
        connection=groups.rings.number,
        waits=junction[:, :-1],
        feeds=junction[:, 1:],
    )
