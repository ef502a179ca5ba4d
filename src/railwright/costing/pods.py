"""Which size of pod, and of the groups above, costs least.

Small pods keep spines near their leaves, where copper replaces optics, but may need more switches. The prices are the
catalog's, so that a quote never changes the cabling.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import le
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats
from railwright.catalog import Medium, Switch
from railwright.costing.bill import Biller
from railwright.costing.cabling import media_for
from railwright.costing.settings import Costing, OwnParts
from railwright.fabric.physical.layout import STOCK_LENGTHS_M
from railwright.fabric.physical.ports import LEAF, SPINE, cage_use
from railwright.fabric.physical.sketch import Sketch, uplink_lengths_m
from railwright.fabric.settings import Cluster, Link
from railwright.fabric.topologies.base import Parts, Tier

WORTH_SAVING = 0.003
"""Smaller pods send more traffic through the cores, so they must save this share of the switches and uplinks."""
FEW = 12
"""So many stacks are sketched although they seem worse than another, since much depends on where racks and rows end."""
_BESIDE_M, _ACROSS_HALL_M = np.array([3.0]), np.array([30.0])

_Stack = tuple[Tier, ...]


class _Model(NamedTuple):
    """Of a switch."""

    usd: float
    links_per_cage: float


class _Market(NamedTuple):
    link: Link
    link_bps: float
    leaf: _Model
    spine: _Model


@dataclass(frozen=True)
class PodRanker:
    cluster: Cluster
    link: Link

    def cheapest_first(self, stacks: list[list[Tier]], parts: Parts, rails: int, copies: int) -> list[list[Tier]]:
        sharing, gang = cage_use(parts, 1, np.array([parts.link_bps]))
        leaf, spine = (
            _Model(_catalog_usd(switch, parts.link_bps), float(sharing[kind, 0] / gang[kind, 0]))
            for kind, switch in ((LEAF, parts.leaf), (SPINE, parts.spine))
        )
        link = self.link
        if link.medium and link.medium.lower() not in (
            name for name in Medium.names() if Medium.named(name).fills_a_cage
        ):
            link = Link(copper="none")  # Like a medium of the design's own, this makes short links no cheaper.
        sketch = Sketch.of(self.cluster, parts, stacks[0][0], rails, copies, self.link.trunks)
        order = _order(tuple(map(tuple, stacks)), sketch, _Market(link, parts.link_bps, leaf, spine))
        return [stacks[at] for at in order]


def _catalog_usd(switch: Switch, link_bps: float) -> float:
    """A switch that has no price there is priced by its capacity, as a generic one."""
    if switch.base and (usd := Switch.named(switch.base).price_usd):
        return usd * switch.size(link_bps)
    generic = Switch.named("generic")
    return (generic.price_usd or 0) * generic.size(switch.capacity_bps(link_bps) / generic.ports)


@lru_cache(maxsize=256)
def _order(stacks: tuple[_Stack, ...], sketch: Sketch, market: _Market) -> list[int]:
    """Those that have no chance get no sketch, and come last."""
    far = [_ACROSS_HALL_M] * (len(stacks[0]) - 1)
    hardware_usd = [_usd(stack, market, far) for stack in stacks]
    by_hardware = sorted(range(len(stacks)), key=hardware_usd.__getitem__)
    sketched_usd: dict[int, float] = {}
    drawbacks: list[tuple[float, ...]] = []
    enough_usd = math.inf
    for at in by_hardware:
        stack = stacks[at]
        own = (*(tier.span for tier in stack[1:-1]), _crossed_share(stack[1], market.leaf, market.spine))
        if any(all(map(le, other, own)) for other in drawbacks) and (
            len(sketched_usd) >= FEW or _usd(stack, market, [_BESIDE_M, *far[1:]]) > enough_usd
        ):
            continue
        drawbacks.append(own)
        sketched_usd[at] = _usd(stack, market, uplink_lengths_m(sketch, stack))
        enough_usd = min(enough_usd, sketched_usd[at] * (1 + WORTH_SAVING))
    best = sorted(sketched_usd, key=lambda at: (max(sketched_usd[at], enough_usd), at))
    return best + [at for at in by_hardware if at not in sketched_usd]


def _usd(stack: _Stack, market: _Market, lengths_m: list[Floats]) -> float:
    """The switches and their uplinks, from a sample of the cables up to each tier."""
    total_usd = stack[0].switches * market.leaf.usd
    for level, tier in enumerate(stack[1:]):
        lower = market.spine if level else market.leaf
        cages = lower.links_per_cage, market.spine.links_per_cage
        optical_usd, least_usd = _link_usd(market.link, market.link_bps, *cages)
        crossed = _crossed_share(tier, lower, market.spine)
        stock = np.searchsorted(STOCK_LENGTHS_M[:-1], lengths_m[level] - 1e-9)
        link_usd = (crossed * optical_usd + (1 - crossed) * least_usd)[stock].sum() / len(stock)
        total_usd += tier.switches * market.spine.usd + stack[level].switches * tier.uplinks * float(link_usd)
    return total_usd


def _crossed_share(tier: Tier, lower: _Model, upper: _Model) -> float:
    """Of the links up to this tier, those that cannot be copper, as the cages at both ends lead to several others.

    Parallel links fill a cage at each end only if they begin at the same place in both.
    """
    parallel = tier.uplinks // tier.fan
    per_cage = math.ceil(min(lower.links_per_cage, upper.links_per_cage))
    step = math.gcd(parallel, per_cage)
    return 1 - step / per_cage * max(parallel - per_cage + step, 0) / parallel


@lru_cache(maxsize=256)
def _link_usd(link: Link, link_bps: float, *links_per_cage: float) -> tuple[Floats, Floats]:
    """For each stock length, a link's share of what is bought: where it cannot be copper, and where it can."""
    media = OwnParts().media()
    biller = Biller(Costing(), media)
    plugs = [(link_bps * links, False) for links in links_per_cage]

    def usd(metres: float, may_be_copper: bool) -> float:
        ends = media_for(link, media, metres, plugs, may_be_copper)
        shares_usd = [
            (medium.price_usd or 0) * math.ceil(speed_bps / (medium.speed or speed_bps) - 1e-9) / links
            for medium, (speed_bps, _), links in zip(ends, plugs, links_per_cage, strict=True)
        ]
        return min(shares_usd) if ends[0].is_copper else sum(shares_usd) + biller.fibre_usd(metres)

    optical, least = (
        np.array([usd(metres, copper) for metres in STOCK_LENGTHS_M.tolist()]) for copper in (False, True)
    )
    return optical, least
