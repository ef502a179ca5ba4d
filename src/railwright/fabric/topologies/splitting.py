"""Where a fat tree is cut into InfiniBand subnets. It is counted, and nothing is wired.

The top tier becomes the routers. Each of its switches has links to every block beneath, and so to every subnet, which
is why no path meets two routers and no switch is added.
"""

import math
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, sum_by
from railwright.fabric.subnets import FLOATING_LIDS, MAX_ROUTED_LEAVES, UNICAST_LIDS, switch_lids
from railwright.fabric.topologies.base import Parts, Tier
from railwright.fabric.topologies.leaves import Leaves


class Split(NamedTuple):
    starts: tuple[int, ...]
    """The first address of each subnet."""
    fits: bool
    """Whether each has enough LIDs."""


ONE_SUBNET = Split((0,), fits=True)


def split(leaves: Leaves, tiers: list[Tier], parts: Parts, wanted: int | None) -> Split | None:
    """Into so many subnets, or None if it has too few blocks. By default the fewest that fit, or else one."""
    lids = int(leaves.used_ports.sum()) * leaves.homes
    lids += tiers[0].switches * switch_lids(parts.leaf)
    lids += sum(tier.switches for tier in tiers[1:]) * switch_lids(parts.spine)
    whole = ONE_SUBNET._replace(fits=lids <= UNICAST_LIDS)
    if wanted == 1 or (whole.fits and not wanted):
        return whole

    blocks = block_count(leaves, tiers)
    counts = [count for count in ([wanted] if wanted else range(2, parts.spine.subnets + 1)) if count <= blocks]
    if not counts:
        return None if wanted else whole
    block_lids = _block_lids(leaves, tiers, parts)
    room = UNICAST_LIDS - FLOATING_LIDS - tiers[-1].switches * switch_lids(parts.spine, is_router=True)
    for count in counts:
        # The last block may be partly filled, so the last subnets take the blocks that are left over.
        first = np.arange(count) * blocks // count
        fits = np.add.reduceat(block_lids, first).max() <= room and tiers[0].switches <= MAX_ROUTED_LEAVES
        if fits or wanted:
            return Split(tuple((first * _block_span(leaves, tiers)).tolist()), bool(fits))
    return whole


def block_count(leaves: Leaves, tiers: list[Tier]) -> int:
    return -(-leaves.count * leaves.down // _block_span(leaves, tiers)) if len(tiers) > 1 else 1


def _block_span(leaves: Leaves, tiers: list[Tier]) -> int:
    """What only the top tier joins, widened to whole units so that the NICs of a server share a subnet."""
    return math.lcm(tiers[-2].span, leaves.rails * leaves.down)


def _block_lids(leaves: Leaves, tiers: list[Tier], parts: Parts) -> Floats:
    span, blocks = _block_span(leaves, tiers), block_count(leaves, tiers)
    ports = leaves.used_ports.astype(np.float64) * leaves.homes
    lids = sum_by(np.arange(leaves.count) * leaves.down // span, ports, blocks)
    for level, tier in enumerate(tiers[:-1]):
        each = tier.width * switch_lids(parts.spine if level else parts.leaf)
        lids += np.bincount(np.arange(tier.blocks) * tier.span // span, minlength=blocks) * each
    return lids
