"""How long the uplinks of a fat tree would be, without wiring it.

It places racks as `racking.py` does, but for one network with full leaves in one hall, and measures a sample of cables.
"""

import math
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, sum_by
from railwright.catalog import Switch
from railwright.fabric.physical.layout import in_hall_m
from railwright.fabric.physical.racking import TOP_OF_RACK_SPAN, budgeted_w, in_rows, panel_units, rack_limit_w
from railwright.fabric.settings import Cluster
from railwright.fabric.topologies.base import Parts, Tier

SAMPLE = 1024
# Multiples of these, modulo 1, cover a square evenly and fall in step with no pattern of the wiring.
_STRIDES = (1 + 5**0.5) / 2, 2**0.5
_LOWER, _UPPER = (np.arange(SAMPLE) * stride % 1 for stride in _STRIDES)


class Space(NamedTuple):
    """What a rack has, or what a device takes of it."""

    units: float
    power_w: float

    def holds(self, device: "Space") -> int:
        by_height = self.units / device.units
        return math.floor(min(by_height, self.power_w / device.power_w) if device.power_w else by_height)


class Sketch(NamedTuple):
    """All that the lengths depend on, besides the tiers."""

    rack: Space
    per_row: int | None
    server: Space
    servers_per_rack: int
    servers_per_unit: float
    """Beneath one leaf of each rail."""
    rails: int
    copies: int
    leaf: Space
    spine: Space

    @classmethod
    def of(cls, cluster: Cluster, parts: Parts, leaves: Tier, rails: int, copies: int, has_panels: bool) -> Self:
        rack = Space(cluster.racks.units, rack_limit_w(cluster))
        server = Space(cluster.server.rack_units, cluster.server.power)
        per_rack = max(rack.holds(server), 1)
        if 1 < (per_domain := (cluster.server.domain or 0) // cluster.server.gpus) <= per_rack:
            per_rack = per_domain
        # One rail of a rail-only fabric may see several servers as one.
        seen = parts.servers.server
        per_unit = leaves.span * rails / seen.nics * seen.gpus / cluster.server.gpus

        def space(switch: Switch) -> Space:
            panels = panel_units(switch, parts.link_bps) if has_panels else 0
            return Space(switch.rack_units + panels, budgeted_w(switch, parts.link_bps))

        switches = space(parts.leaf), space(parts.spine)
        return cls(rack, cluster.racks.per_row, server, per_rack, per_unit, rails, copies, *switches)


def uplink_lengths_m(sketch: Sketch, tiers: tuple[Tier, ...]) -> list[Floats]:
    """For each tier above the leaves, an even sample of the cables that lead up to it."""
    place = (np.arange(tiers[0].blocks) // sketch.rails + 0.5) * sketch.servers_per_unit
    servers = place[-1] + sketch.servers_per_unit / 2
    rack_places = [np.arange(0, servers, sketch.servers_per_rack) + sketch.servers_per_rack / 2]
    rack_of: list[Ints] = []
    for level, tier in enumerate(tiers):
        if level:
            block = np.arange(len(place)) // (tier.span // tiers[level - 1].span)
            place = sum_by(block, place) / np.bincount(block)
        switch_place = np.tile(np.repeat(place, tier.width), sketch.copies)
        order = np.argsort(switch_place, kind="stable")
        rack = (switch_place // sketch.servers_per_rack).astype(np.int64)
        if not level:
            order = order[~_top_of_rack(sketch, rack[order])]
        new = np.arange(len(order)) // max(sketch.rack.holds(sketch.spine if level else sketch.leaf), 1)
        rack[order] = sum(map(len, rack_places)) + new
        rack_places.append(sum_by(new, switch_place[order]) / np.bincount(new))
        rack_of.append(rack)

    number = np.argsort(np.argsort(np.concatenate(rack_places), kind="stable"))
    _, row, column = in_rows(np.array([len(number)]), sketch.per_row, halls_differ=False)
    lengths_m = []
    for level, (below, above) in enumerate(pairwise(tiers)):
        lower = (_LOWER * len(rack_of[level])).astype(np.int64)
        copy, switch = np.divmod(lower, below.switches)
        upper = copy * above.switches + above.first_over(below, switch) + (_UPPER * above.fan).astype(np.int64)
        one, other = number[rack_of[level][lower]], number[rack_of[level + 1][upper]]
        lengths_m.append(in_hall_m(np.abs(column[one] - column[other]), np.abs(row[one] - row[other])))
    return lengths_m


def _top_of_rack(sketch: Sketch, rack: Ints) -> Flags:
    """From the sorted racks amid the leaves' hosts: which leaves stand there."""
    servers = sketch.servers_per_rack
    if sketch.servers_per_unit > TOP_OF_RACK_SPAN * servers:
        return np.zeros(len(rack), bool)
    free = Space(
        sketch.rack.units - servers * sketch.server.units, sketch.rack.power_w - servers * sketch.server.power_w
    )
    return np.asarray(expand(np.bincount(rack))[1] < free.holds(sketch.leaf))
