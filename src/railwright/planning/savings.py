"""What more planes or another switch would save by taking a tier away. It is counted, and nothing is wired."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags
from railwright.catalog import Switch
from railwright.costing.bill import Biller
from railwright.costing.cabling import media_for
from railwright.costing.prices import price_of, switch_price
from railwright.fabric.limits import has_addresses, switches_like, tiers_of
from railwright.fabric.physical.ports import LEAF, NIC, SPINE, cage_use
from railwright.fabric.topologies.base import Parts
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.fabric.topologies.leaves import MAX_PLANES
from railwright.planning.records import Subject
from railwright.results.fixes import advice
from railwright.results.records import Finding, Value
from railwright.results.words import dollars
from railwright.units import format_speed
from railwright.wording import counted

WORTH_SAYING = 0.05
"""Of the cost of the network's switches and links. A smaller saving is within the error of counting it."""


class _Option(NamedTuple):
    topology: FatTreeSettings
    parts: Parts
    words: str
    keys: dict[str, Value]


def tier_savings(subject: Subject) -> Iterator[Finding]:
    topology, parts = subject.settings.topology, subject.network.final.equipment.parts
    if not isinstance(topology, FatTreeSettings) or topology.tiers:
        return
    # One switch for the whole cluster is not advised, as all would fail with it.
    fewer = range(1 if topology.kind == "rail_only" else 2, tiers := topology.tiers_needed(parts) or 0)
    if not fewer:
        return
    prices = None
    for options in (_more_planes(topology, parts), _other_switches(subject, topology, parts)):
        flatter = [option for option in options if tiers_of(option.topology, option.parts) in fewer]
        flatter = [option for option in flatter if has_addresses(option.topology, option.parts)]
        if not flatter:
            continue
        prices = prices or _Prices(subject)
        best = min(flatter, key=prices.of_option)
        if (saving_usd := prices.own_usd - prices.of_option(best)) > WORTH_SAYING * prices.own_usd:
            size = f" at {parts.servers.gpus:,} GPUs" if subject.network.phase else ""
            keys = {f"{subject.key}.{key}": value for key, value in best.keys.items()}
            yield Finding(
                rule="tier-saving",
                severity="info",
                message=f"With {best.words}, the {subject.network.name} network would need "
                f"{counted(tiers_of(best.topology, best.parts) or 0, 'tier')}{size}, not {tiers}. That saves about "
                f"{dollars(saving_usd)} of the {dollars(prices.own_usd)} for its switches and links.",
                **advice("Set ", keys, ", and plan again for the exact figure."),
            )


def _more_planes(topology: FatTreeSettings, parts: Parts) -> Iterator[_Option]:
    nic = parts.servers.server.nic
    for times in (2, 4, 8):
        planes, link_bps = topology.planes * times, parts.link_bps / times
        if planes > MAX_PLANES or (nic and topology.links_per_nic * times > nic.links):
            return
        changes = {"planes": planes} | ({"uplinks": topology.uplinks * times} if topology.uplinks else {})
        keys: dict[str, Value] = {f"topology.{key}": value for key, value in changes.items()}
        words = f"{planes} planes of {format_speed(link_bps)} links"
        slower = replace(parts, link_bps=link_bps)
        yield _Option(topology.model_copy(update=changes), slower, words, keys | {"link.speed": format_speed(link_bps)})


def _other_switches(subject: Subject, topology: FatTreeSettings, parts: Parts) -> Iterator[_Option]:
    """Those that run the same transport at the same speed, and sum on the way if these do."""
    settings, transport = subject.settings, subject.network.transport.kind
    for switch in switches_like(settings):
        is_able = switch.schedules == (transport == "scheduled") and switch.reduces >= subject.network.reduces
        if not is_able or switch.price_usd is None or (switch.port_speed or 0) < parts.link_bps:
            continue
        if not settings.spine_switch:
            both = replace(parts, leaf=switch, spine=switch.spine or switch)
            yield _Option(topology, both, f"{switch.label} switches", {"switch": switch.label})
        if not parts.leaf.spine and not switch.spine:
            words = f"{switch.label} spines"
            yield _Option(topology, replace(parts, spine=switch), words, {"spine_switch": switch.label})


class _Prices:
    """Of switches and links. An option's links are as long as the final fabric's: those to hosts, and at the top."""

    def __init__(self, subject: Subject) -> None:
        design, final = subject.blueprint.design, subject.network.final
        self._link, self._media = subject.settings.link, design.parts.media()
        self._biller = Biller(design.costing, self._media)
        self._quotes = {name.lower(): usd for name, usd in design.costing.quotes.items()}
        graph, cabling = final.graph, subject.blueprint.procurement.final_cabling[final.name]
        usd = np.array([price_of(medium, self._quotes).usd for medium in cabling.media])
        cage_usd = (usd[cabling.medium] * cabling.bought) / np.bincount(cabling.ports.cage)
        cable_usd = cage_usd[cabling.ports.cage].reshape(-1, 2).sum(axis=1)
        inside = ~subject.blueprint.fabric.final.layout.between_sites(final.name, graph)
        at_host, copper = graph.cable_ends[:, 0] < graph.hosts, cabling.cable_is_copper
        at_top = inside & (graph.tier[graph.cable_ends[:, 1]] == graph.tier.max())

        def lengths(cables: Flags) -> dict[float, int]:
            metres, counts = np.unique(graph.cable_length_m[cables], return_counts=True)
            return dict(zip(metres.tolist(), counts.tolist(), strict=True))

        self._known_usd: dict[tuple[float, ...], float] = {}
        self._links_per_nic = final.equipment.links_per_nic
        self._host_copper_usd = float(cable_usd[at_host & copper].sum())
        self._host_fibres, self._top_links = lengths(at_host & ~copper), lengths(at_top)
        self.own_usd = self._switches_usd(tuple(np.bincount(graph.tier)[1:].tolist()), final.equipment.parts)
        self.own_usd += float(cable_usd[inside].sum())
        self.own_usd += sum(self._biller.fibre_usd(metres) * n for metres, n in lengths(inside & ~copper).items())

    def of_option(self, option: _Option) -> float:
        size = option.topology.size(option.parts)
        assert size is not None
        times = option.topology.links_per_nic / self._links_per_nic
        to_hosts_usd = self._host_copper_usd + times * self._fibres_usd(option, self._host_fibres, (NIC, LEAF))
        # With a tier less, few spines stand near enough to their leaves for copper.
        uplink_usd = self._fibres_usd(option, self._top_links, (LEAF, SPINE)) / sum(self._top_links.values())
        return self._switches_usd(size.switches, option.parts) + to_hosts_usd + size.uplinks * uplink_usd

    def _fibres_usd(self, option: _Option, lengths: dict[float, int], ends: tuple[int, int]) -> float:
        """With their share of the modules at both ends."""
        link_bps = option.parts.link_bps
        sharing, gang = cage_use(option.parts, option.topology.links_per_nic, np.array([link_bps]))
        cages_per_link = [float(gang[end, 0] / sharing[end, 0]) for end in ends]
        # Most switches have like cages.
        if (key := (link_bps, *ends, *cages_per_link)) in self._known_usd:
            return self._known_usd[key]
        plugs = [(link_bps / cages, end == NIC) for cages, end in zip(cages_per_link, ends, strict=True)]
        total_usd = 0.0
        for metres, count in lengths.items():
            usd = self._biller.fibre_usd(metres)
            modules = media_for(self._link, self._media, metres, plugs)
            for module, cages, (speed_bps, _) in zip(modules, cages_per_link, plugs, strict=True):
                usd += (
                    price_of(module, self._quotes).usd
                    * cages
                    * math.ceil(speed_bps / (module.speed or speed_bps) - 1e-9)
                )
            total_usd += count * usd
        self._known_usd[key] = total_usd
        return total_usd

    def _switches_usd(self, switches: tuple[int, ...], parts: Parts) -> float:
        def usd(switch: Switch) -> float:
            return switch_price(switch, parts.link_bps, self._quotes).usd

        return switches[0] * usd(parts.leaf) + sum(switches[1:]) * usd(parts.spine)
