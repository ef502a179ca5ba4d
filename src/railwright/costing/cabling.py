"""Which medium carries each cable.

Links that share a cage share its module, so they all get the medium that the longest of them needs.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints
from railwright.catalog import Medium
from railwright.costing.trunks import Trunking, TrunkParts, lay_trunks
from railwright.errors import InputError, nearest
from railwright.fabric.network import Network, Phase
from railwright.fabric.physical.layout import Layout
from railwright.fabric.physical.ports import Ports, cage_speeds_bps, ports_of
from railwright.fabric.settings import Link

_COPPER = {"none": (), "passive": ("dac",), "active": ("dac", "acc", "aec"), "co_packaged": ("cpc",)}


class _Family(NamedTuple):
    technology: str
    standard: str | None


class Unreached(NamedTuple):
    cables: int
    worst: int
    """The cable that is farthest beyond its reach."""
    medium: Medium
    """The one that comes nearest for it."""


@dataclass(frozen=True)
class Cabling:
    ports: Ports
    media: list[Medium]
    medium: Ints
    """Per cage, what is plugged into it, as an index into `media`."""
    bought: Ints
    """Per cage, how many of those it adds to the bill. A copper cable counts at one of its cages only."""
    legs: Ints
    """Per cage, the plugs at the far end of its copper cable: one for each cage reached, or for each lane group."""
    copper_length_m: Floats
    """Per cage, that of the longest leg of its copper cable."""
    trunking: Trunking | None = None
    """If the design asks for trunks."""

    @property
    def cable_media(self) -> Ints:
        """Two per cable."""
        return self.medium[self.ports.cage].reshape(-1, 2)

    @property
    def cable_is_copper(self) -> Flags:
        return np.array([medium.is_copper for medium in self.media])[self.cable_media[:, 0]]

    def in_phase(self, phase: Phase) -> "Cabling":
        """A cage gets its final module or cable with its first link, though its other links come later."""
        ports, cages = self.ports.in_phase(phase)
        by_cage = self.medium[cages], self.bought[cages], self.legs[cages], self.copper_length_m[cages]
        return Cabling(ports, self.media, *by_cage, self.trunking.of_cables(phase.cables) if self.trunking else None)

    def with_trunks(self, network: Network, layout: Layout, offered: list[Medium]) -> "Cabling":
        """For the fibres inside a site. A trunk holds those of one standard."""
        standards = list(dict.fromkeys(medium.standard for medium in self.media))
        fibre = np.array([standards.index(medium.standard) for medium in self.media])[self.cable_media[:, 0]]
        fibre[self.cable_is_copper | layout.between_sites(network.name, network.graph)] = -1
        racks = layout.rack_of[network.name][network.graph.cable_ends]
        return replace(self, trunking=lay_trunks(network, self.ports, racks, fibre, TrunkParts.among(offered)))


def cable(network: Network, link: Link, offered: list[Medium]) -> Cabling:
    """Of `offered`, earlier media are preferred to later ones that do the same."""
    ports = ports_of(network)
    media = [medium for medium in offered if medium.fills_a_cage]
    cages = ports.cage.reshape(-1, 2)
    fans_out = _fans_out(cages, len(ports.number))
    reaches = np.unique([medium.reach or 0.0 for medium in media])
    # Copper has one plug at one end, so it cannot serve a link whose cages both lead to several others.
    needs = np.stack((np.searchsorted(reaches, network.graph.cable_length_m), fans_out[cages].all(axis=1)))
    span, crossed = (_shared(need.astype(np.int16), cages, len(ports.number)) for need in needs)

    speeds, speed = np.unique(ports.speed_bps, return_inverse=True)
    plug = (speed * 2 + (ports.node < network.graph.hosts)).astype(np.int32)
    medium = np.empty(len(ports.number), np.int16)
    medium[cages] = _Chooser(media, link).for_cables(reaches, span, crossed, speeds, plug[cages])

    # A cage faster than any medium takes several.
    bought = ports.gang * np.ceil(ports.speed_bps / np.array([each.speed for each in media])[medium] - 1e-9)
    is_copper = np.array([each.is_copper for each in media])[medium[cages[:, 0]]]
    copper = cages[is_copper]
    bought[np.where(fans_out[copper[:, 0]], copper[:, 1], copper[:, 0])] = 0
    length_m = np.zeros(len(medium))
    np.maximum.at(length_m, copper, network.graph.cable_length_m[is_copper, None])
    return Cabling(ports, media, medium, bought.astype(np.int32), _legs(copper, ports.speed_bps), length_m)


def _legs(copper: Ints, speed_bps: Floats) -> Ints:
    """From the two cages of each copper link."""
    count = len(speed_bps)
    one, other = np.divmod(np.unique(copper[:, 0].astype(np.int64) * count + copper[:, 1]), count)
    peers = np.bincount(one, minlength=count) + np.bincount(other, minlength=count)
    ratio = np.maximum(speed_bps[one], speed_bps[other]) / np.minimum(speed_bps[one], speed_bps[other])
    needed = np.maximum.reduce([peers[one], peers[other], np.ceil(ratio - 1e-9).astype(np.int64)])
    legs = np.ones(count, np.int64)
    for end in (one, other):
        np.maximum.at(legs, end, needed)
    return legs


def beyond_reach(network: Network, link: Link, offered: list[Medium]) -> Unreached | None:
    """The cables for which `cable` finds no medium that reaches.

    It is quick, as it looks only at cables that are too long for some choice.
    """
    graph, media = network.graph, [medium for medium in offered if medium.fills_a_cage]
    chooser = _Chooser(media, link)
    cables = np.flatnonzero(graph.cable_length_m > chooser.assured_reach_m())
    if not len(cables):
        return None
    length_m = graph.cable_length_m[cables]
    reaches = np.unique([medium.reach or 0.0 for medium in media])
    speeds, speed = np.unique(cage_speeds_bps(network, cables), return_inverse=True)
    plug = speed.reshape(-1, 2) * 2 + (graph.cable_ends[cables] < graph.hosts)
    ends = chooser.for_cables(reaches, np.searchsorted(reaches, length_m), np.zeros_like(cables), speeds, plug)
    reach_m = np.array([medium.reach or 0.0 for medium in media])[ends]
    beyond_m = length_m - reach_m.min(axis=1)
    worst = int(np.argmax(beyond_m))
    if beyond_m[worst] <= 0:
        return None
    return Unreached(
        int(np.count_nonzero(beyond_m > 0)), int(cables[worst]), media[ends[worst, reach_m[worst].argmin()]]
    )


def media_for(
    link: Link, offered: list[Medium], length_m: float, plugs: list[tuple[float, bool]], may_be_copper: bool = False
) -> list[Medium]:
    """For the two ends of a link. A plug is its cage's speed, and whether a host has it."""
    media = [medium for medium in offered if medium.fills_a_cage]
    return [media[at] for at in _Chooser(media, link).ends(length_m, may_be_copper, plugs)]


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    values = np.unique(keys)
    return values, np.searchsorted(values, keys)


def _fans_out(cages: Ints, count: int) -> Flags:
    """Whether a cage's links lead to more than one other cage."""
    peer = np.empty(count, np.int32)
    fans_out = np.zeros(count, bool)
    peer[cages] = cages[:, ::-1]
    fans_out[cages[peer[cages] != cages[:, ::-1]]] = True
    return fans_out


def _shared(need: Ints, cages: Ints, count: int) -> Ints:
    """Per cable, the greatest need among those that it is tied to through cages."""
    of_cage = np.zeros(count, need.dtype)
    raised = np.flatnonzero(need)
    while len(raised):
        for end in cages[raised].T:
            np.maximum.at(of_cage, end, need[raised])
        tied = np.maximum(of_cage[cages[:, 0]], of_cage[cages[:, 1]])
        need, raised = tied, np.flatnonzero(tied > need)
    return need


class _Chooser:
    def __init__(self, media: list[Medium], link: Link) -> None:
        self._media = media
        self._members: dict[_Family, list[int]] = {}
        for at, medium in enumerate(media):
            self._members.setdefault(_Family(medium.technology, medium.standard), []).append(at)
        by_reach = sorted(media, key=lambda medium: medium.reach or 0.0)
        families = list(dict.fromkeys(_Family(medium.technology, medium.standard) for medium in by_reach))
        technologies = dict.fromkeys((*_COPPER[link.copper], link.optics, "dsp"))
        self._families = [family for each in technologies for family in families if family.technology == each]
        if link.medium:
            named = {medium.label.lower(): medium for medium in media}
            if not (forced := named.get(link.medium.lower())):
                raise InputError(f"there is no medium {link.medium!r}. {nearest(link.medium, named)}", key=("medium",))
            self._families = [_Family(forced.technology, forced.standard)]
        self._forced = link.medium and link.medium.lower()

    def assured_reach_m(self) -> float:
        """Any member of a family may be picked. Copper may not suit a link, and co-packaged optics a host."""
        usable = [each for each in self._families if each.technology != "cpo" and (each.standard or self._forced)]
        reaches = (min(self._media[at].reach or 0.0 for at in self._members[family]) for family in usable)
        return max(reaches, default=0.0)

    def for_cables(self, reaches: Floats, span: Ints, crossed: Ints, speeds: Floats, plugs: Ints) -> Ints:
        """Two media per cable. `span` indexes `reaches`, and a plug is twice its index in `speeds`, and 1 at a host."""
        sizes = (len(reaches) + 1, 2, 2 * len(speeds), 2 * len(speeds))
        cases, case = _distinct(np.ravel_multi_index((span, crossed, *plugs.T), sizes))
        chosen = [
            self.ends(np.append(reaches, np.inf)[far], not cross, [(speeds[end // 2], end % 2 == 1) for end in ends])
            for far, cross, *ends in zip(*np.unravel_index(cases, sizes), strict=True)
        ]
        return np.array(chosen, np.int16)[case]

    def ends(self, length_m: float, may_be_copper: bool, plugs: list[tuple[float, bool]]) -> list[int]:
        """A plug is its speed, and whether a host has it. Takes the first family that reaches at a fitting speed, or
        else the farthest."""
        options = []
        for family in self._families:
            if family.standard:
                # Only a switch has co-packaged optics.
                at_host = family._replace(technology="dsp") if family.technology == "cpo" else family
                options.append([self._pick(at_host if host else family, speed, length_m) for speed, host in plugs])
            elif may_be_copper or self._forced:
                options.append([self._pick(family, max(plugs)[0], length_m)] * 2)
        pairs = [[one[0], other[0]] for one, other in options if one and other]
        if not pairs:
            raise InputError("no module of this standard fits a NIC. Add one under parts.medium.", key=("medium",))

        def merit(pair: list[int]) -> tuple[float, bool, bool]:
            reach_m = min(length_m, *(self._media[at].reach or 0.0 for at in pair))
            spare = [(self._media[at].speed or 0) / speed for at, (speed, _) in zip(pair, plugs, strict=True)]
            return reach_m, min(spare) > 1 - 1e-9, min(spare) < 2

        return max(pairs, key=merit)

    def _pick(self, family: _Family, speed_bps: float, length_m: float) -> list[int]:
        """The family's members, from the slowest that carries this speed. Of those alike, one that reaches is first."""

        def fit(at: int) -> tuple[bool, float, bool, bool]:
            medium = self._media[at]
            spare = (medium.speed or 0) - speed_bps * (1 - 1e-9)
            return spare < 0, abs(spare), medium.label.lower() != self._forced, (medium.reach or 0) < length_m

        return sorted(self._members.get(family, ()), key=fit)
