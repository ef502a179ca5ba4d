"""The hardware and shapes that a search tries."""

from collections.abc import Iterator
from itertools import product
from math import floor
from typing import cast

from railwright.caller import argument
from railwright.catalog import Nic, Switch
from railwright.design import Design
from railwright.fabric.build import DEFAULT_LINK_BPS
from railwright.fabric.topologies.torus import Torus
from railwright.fabric.transports import REAL_TRANSPORTS
from railwright.results.findings.bottlenecks import MANY_QUEUE_PAIRS
from railwright.results.records import Finding
from railwright.studies.recommending.networks.candidate import HardwareChoice, Shape, TransportChoice
from railwright.studies.recommending.networks.limits import Choice, Limits
from railwright.studies.recommending.networks.offers import (
    Offer,
    nics_for,
    nics_that_fit,
    switches_for,
    without_dominated,
)
from railwright.units import format_speed
from railwright.wording import listed

RATIOS = (1.0, 2.0, 3.0, 7.0)
POD_RATIOS = (3.0, 7.0)
SPEED_DIVISORS = (1, 2, 4)
"""Of the servers' own NICs."""
_ADAPTIVE, _HASHED = TransportChoice("roce", "adaptive"), TransportChoice("roce", "ecmp", MANY_QUEUE_PAIRS)


class Space:
    def __init__(self, design: Design, limits: Limits, exhaustive: bool = False) -> None:
        assert design.cluster is not None
        assert design.cluster.gpus is not None
        self._limits, self._backend, self._server = limits, design.networks.backend, design.cluster.server
        self._ports = -(-design.cluster.gpus // self._server.gpus) * self._server.nics
        self._flow_engine = not design.simulation.runs_every_packet
        self._leaves_per_nic = 2 if getattr(self._backend.topology, "dual_homed", False) else 1
        links, speed_bps = self._backend.topology.links_per_nic, self._backend.link.speed
        self.full_bps = self._server.nic.speed if self._server.nic else (speed_bps or DEFAULT_LINK_BPS) * links
        self._designed_link_bps = speed_bps or self.full_bps / links

        switches, nics = switches_for(design), nics_for(design)
        real = [name for name, offer in switches.items() if not is_placeholder(offer)]
        named = [switches[str(name)] for name in limits.among("switch", real)]
        self._switches = [offer for offer in named if offer.price.basis != "unknown"]
        fitted = [nics[str(name)] for name in limits.among("nic", nics_that_fit(design))]
        self._nics = [offer for offer in fitted if offer.price.basis != "unknown"]
        self.unpriced = [offer.label for offer in named if offer not in self._switches]
        self.unpriced += [offer.label for offer in fitted if offer not in self._nics]
        if not exhaustive:
            self._switches = without_dominated(self._switches, design, power_counts=bool(limits.power_w))

        own = self._backend
        speeds = cast(list[float], limits.among("speed", [self.full_bps / each for each in SPEED_DIVISORS]))
        self._speeds = [each for each in speeds if each <= self._server.slot_bps]
        self._too_fast = [each for each in speeds if each not in self._speeds]
        self._optics = [str(each) for each in limits.among("optics", ["dsp", "lpo", own.link.optics])]
        default = [kind for kind, each in REAL_TRANSPORTS.items() if each.is_mainstream or kind == own.transport.kind]
        self._transports = [str(each) for each in limits.among("transport", default)]
        default = ["clos", "rail_only", "dragonfly_plus"] if self._server.nics > 1 else ["clos", "dragonfly_plus"]
        if own.topology.kind == "torus":
            default.append("torus")
        self._topologies = [str(each) for each in limits.among("topology", default)]

    def hardware_choices(self) -> Iterator[HardwareChoice]:
        transports = [
            each
            for kind in self._transports
            for each in ([_ADAPTIVE, _HASHED] if kind == "roce" else [TransportChoice(kind)])
        ]
        for nic_bps, transport in product(self._speeds, transports):
            if "torus" in self._topologies and transport.kind != "scheduled":  # whose work is done by switches
                links = Torus().links_per_nic
                link_bps = floor(nic_bps / links / 1e8) * 1e8
                for nic, optics in product(self._nics_to_try(nic_bps, transport, links), self._optics):
                    yield HardwareChoice(nic_bps, transport, 1, link_bps, None, nic, optics)
            if self._topologies == ["torus"]:
                continue
            for switch, planes in product(self._switches, (1, 2)):
                links = planes * self._leaves_per_nic
                if not self._serves(switch, transport.kind, nic_bps / links):
                    continue
                if planes == 1 or self._needs_planes(switch, nic_bps, transport):
                    for nic, optics in product(self._nics_to_try(nic_bps, transport, links), self._optics):
                        yield HardwareChoice(nic_bps, transport, planes, nic_bps / links, switch, nic, optics)

    def shapes(self, hardware: HardwareChoice, pods: bool) -> list[Shape]:
        """The first is the fullest, and the last the thinnest. `pods` is whether there are three tiers or more."""
        if hardware.switch is None:
            return [Shape("torus")]
        kinds = [kind for kind in self._topologies if kind != "torus"]
        ratios = sorted(cast(list[float], self._limits.among("oversubscription", RATIOS)))
        shapes = [Shape(kind, ratio) for ratio in ratios for kind in kinds]
        if "clos" in kinds and pods and 1 in ratios:
            between = cast(list[float], self._limits.among("oversubscription", POD_RATIOS))
            shapes += [Shape("clos", pod_oversubscription=ratio) for ratio in between if ratio > 1]
        has_rails = "clos" in kinds and self._server.nics > 1
        return shapes + [Shape("clos", ratio, rails=1) for ratio in ratios if has_rails]

    def not_tried(self) -> dict[str, str]:
        """Why, by the word that would add it. What the user ruled out needs no reason."""
        slot_bps = self._server.slot_bps
        faster = sorted({offer.part.speed for offer in self._nics if self.full_bps < offer.part.speed <= slot_bps})
        slower = f"The servers have NICs of {format_speed(self.full_bps)}."
        reasons = [
            ("topology", "torus", "It needs NICs that take six links and forward, and none is sold."),
            *(("speed", speed_bps, slower) for speed_bps in faster),
            ("optics", "cpo", "It needs a variant of the switch, for which the catalog has no price."),
            *(("transport", kind, "Not on sale for GPU backends.") for kind in REAL_TRANSPORTS),
        ]
        tried, limits = [*self._topologies, *self._speeds, *self._optics, *self._transports], self._limits
        unable = dict.fromkeys(self._lacking_a_nic(), "No NIC that the servers take can do it. Name one that can.")
        return unable | {
            choice if isinstance(choice, str) else format_speed(choice): why
            for axis, choice, why in cast(list[tuple[str, Choice, str]], reasons)
            if choice not in (*tried, *limits.without.get(axis, ())) and axis not in limits.only
        }

    def out_of_reach(self) -> Iterator[Finding]:
        """What the user asked for, and the servers' slots or NICs do not allow."""
        if self._too_fast:
            message = (
                f"The servers' PCIe slots carry {format_speed(self._server.slot_bps)}, so "
                f"{listed(map(format_speed, self._too_fast))} was not tried."
            )
            fix = "Use servers with faster slots (cluster.server.slot_bandwidth)."
            yield Finding(rule="slot-speed", severity="info", message=message, fix=fix)
        asked = [*self._limits.among("transport", []), *self._limits.among("topology", [])]
        if lacking := [each for each in self._lacking_a_nic() if each in asked]:
            nics = listed(offer.label for offer in self._nics)
            message = f"Of the NICs that may be used ({nics}), none can do {listed(lacking, 'or')}."
            fix = f"If the servers take another that can, name it with {argument('also')} or add it under parts.nic."
            yield Finding(rule="no-able-nic", severity="info", message=message, fix=fix)

    def _lacking_a_nic(self) -> list[str]:
        """The transports and topologies of the search that none of its NICs can do."""
        nics = [offer.part for offer in self._nics]
        if self._server.nic is None or not nics:
            return []
        lacking = [kind for kind in self._transports if not any(nic.offloads(kind) for nic in nics)]
        if "torus" in self._topologies and all(nic.links < Torus().links_per_nic for nic in nics):
            lacking.append("torus")
        return lacking

    def _serves(self, offer: Offer[Switch], transport: str, link_bps: float) -> bool:
        switch = offer.part
        if switch.protocol not in (None, "infiniband" if transport == "infiniband" else "ethernet"):
            return False
        if switch.protocol and switch.schedules != (transport == "scheduled"):
            return False
        if switch.port_speed is None:  # Its ports follow the links, but a quote is for one real box.
            return is_placeholder(offer) or link_bps == self._designed_link_bps
        return link_bps <= switch.port_speed

    def _needs_planes(self, switch: Offer[Switch], nic_bps: float, transport: TransportChoice) -> bool:
        """Whether one link is too fast for the switch or for every NIC, or would take a third tier."""
        link_bps = nic_bps / self._leaves_per_nic
        nics = self._cheapest_nics(nic_bps, transport, self._leaves_per_nic)
        if not nics or not self._serves(switch, transport.kind, link_bps):
            return True
        return self._ports > switch.part.ports_at(link_bps) ** 2 // 2

    def _nics_to_try(self, nic_bps: float, transport: TransportChoice, links: int) -> list[Offer[Nic] | None]:
        nics = self._cheapest_nics(nic_bps, transport, links)
        if transport == _HASHED and self._flow_engine and nics == self._cheapest_nics(nic_bps, _ADAPTIVE, links):
            return []  # the same parts can route adaptively, and then no flows collide
        return nics

    def _cheapest_nics(self, nic_bps: float, transport: TransportChoice, links: int) -> list[Offer[Nic] | None]:
        """The cheapest that can do it and, under a power limit, the one that draws least."""
        if self._server.nic is None:
            return [None]

        def can(nic: Nic) -> bool:
            too_fast = transport.kind != "infiniband" and nic_bps / links > (nic.ethernet_link or nic.speed)
            fits = nic.speed >= nic_bps and nic.links >= links and not too_fast
            return fits and nic.offloads(transport.kind) and (nic.reorders or not transport.reorders_roce)

        able = sorted((offer for offer in self._nics if can(offer.part)), key=lambda offer: offer.price.usd)
        by_power = sorted(able, key=lambda offer: offer.part.power) if self._limits.power_w else []
        return list(dict.fromkeys(able[:1] + by_power[:1]))


def is_placeholder(offer: Offer[Switch]) -> bool:
    """`generic` is no product, until it has a quote."""
    return offer.part.base == "generic" and offer.price.basis != "quote"
