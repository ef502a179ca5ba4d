"""All-reduces whose arithmetic is done by switches: NVLS in a scale-up domain, and SHARP in the network.

Transfers join ranks, so a trip to a switch and back is written as a send to a neighbour, which loads the same links.
"""

import numpy as np

from railwright.schedule import Pattern, Transfers
from railwright.workloads.collectives.groups import MAX_CHANNELS, Channels, Groups
from railwright.workloads.collectives.tree import trees_over


def nvls(groups: Groups) -> Transfers:
    """Each GPU sends all its data to be summed, and then its own part of the sum to be copied to all."""
    ranks, junction = groups.segments.ranks, np.arange(groups.ranks.size).reshape(groups.ranks.shape)
    none, following = np.full_like(junction, -1), np.roll(ranks, -1, axis=1)
    return Transfers.of(
        Pattern.PIPELINE,
        np.stack((ranks, ranks)),
        np.stack((following, following)),
        share=np.array([1, 1 / min(groups.size, MAX_CHANNELS)])[:, None, None],
        waits=np.stack((none, junction)),
        feeds=np.stack((np.roll(junction, -1, axis=1), none)),
    )


def nvls_tree(groups: Groups) -> Transfers:
    """A double tree on each rail, whose GPUs get their domain's sum from its switches in one hop."""
    return trees_over(_heads_and_neighbours(groups))


def sharp(groups: Groups) -> Transfers:
    """Each NIC sends its rail's part of its domain's sum once, and receives the total once."""
    members = int(groups.segments.sizes[0])
    channels = groups.channels
    heads = channels.ranks[:, ::members]
    total = np.roll(heads, -1, axis=1)
    share, connection = channels.share, channels.number
    if members == 1:
        return Transfers.of(Pattern.TOGETHER, heads, total, pxn=True, share=share, connection=connection)
    neighbours, junction = channels.ranks[:, 1::members], 2 * np.arange(heads.size).reshape(heads.shape)
    none = np.full_like(junction, -1)
    return Transfers.of(
        Pattern.PIPELINE,
        np.stack((neighbours, heads, heads)),
        np.stack((heads, total, neighbours)),
        pxn=True,
        share=share,
        connection=connection,
        waits=np.stack((none, junction, junction + 1)),
        feeds=np.stack((junction, np.roll(junction, -1, axis=1) + 1, none)),
    )


def _heads_and_neighbours(groups: Groups) -> Channels:
    channels = groups.channels
    kept = np.arange(groups.size) % groups.segments.sizes[0] < 2
    return channels._replace(ranks=channels.ranks[:, kept], opens_domain=channels.opens_domain[:, kept])
