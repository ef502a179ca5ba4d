"""Double binary trees: a chain inside each domain, and two trees between domains that each carry half the data."""

import numpy as np

from railwright.arrays import Flags, Ints, expand
from railwright.schedule import Pattern, Transfers
from railwright.workloads.collectives.groups import Channels, Groups

ROOT = -1


def double_tree(groups: Groups) -> Transfers:
    return trees_over(groups.channels)


def trees_over(channels: Channels) -> Transfers:
    """Data is reduced up each tree, and the result flows back down."""
    # Members are numbered over both trees. Member m gathers at junction 2m, and receives the result at 2m + 1.
    opens_domain = np.tile(channels.opens_domain, (2, 1))
    second = np.repeat([False, True], len(channels.ranks))
    parent, height = _parents(opens_domain, second)
    child = np.flatnonzero(parent != ROOT)
    child = child[np.argsort(height[child], kind="stable")]
    result_at = 2 * np.arange(len(parent), dtype=np.int32) + (parent != ROOT)

    down = child[::-1]
    src, dst = np.concatenate((child, parent[down])), np.concatenate((parent[child], down))
    ranks, row = np.tile(channels.ranks.reshape(-1), 2), src // channels.ranks.shape[1]
    return Transfers.of(
        Pattern.PIPELINE,
        ranks[src],
        ranks[dst],
        pxn=True,
        share=np.tile(channels.share[:, 0] / 2, 2)[row],
        connection=(2 * np.tile(channels.number[:, 0], 2) + second)[row],
        waits=np.concatenate((2 * child, result_at[parent[down]])),
        feeds=np.concatenate((2 * parent[child], result_at[down])),
    )


def _parents(opens_domain: Flags, second: Flags) -> tuple[Ints, Ints]:
    """Each member's parent, and a height that is lower for children than for their parents."""
    member = np.arange(opens_domain.size, dtype=np.int32)
    parent, height = member - 1, -member
    heads, count = np.flatnonzero(opens_domain), opens_domain.sum(axis=1)
    row, domain = expand(count)
    count, second = count[row], second[row]

    # The second tree is the first shifted (odd counts) or mirrored (even): leaves of one are inner nodes of the other.
    shifted = count % 2 == 1
    place = np.where(second, np.where(shifted, (domain - 1) % count, count - 1 - domain), domain)
    above = binary_parent(place, count)
    above = np.where(second, np.where(shifted, (above + 1) % count, count - 1 - above), above)
    parent[heads] = np.where(place == 0, ROOT, heads[np.arange(len(heads)) - domain + above])
    height[heads] = place & -place
    return parent, height


def binary_parent(place: Ints, count: Ints) -> Ints:
    """In the tree rooted at 0 whose nodes are as high as their lowest set bit, so that odd places are the leaves."""
    bit = place & -place
    above = (place - bit) | (bit * 2)
    return np.where(above < count, above, place - bit)
