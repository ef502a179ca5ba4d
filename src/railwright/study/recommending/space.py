"""The kits and shapes that a search tries."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from railwright.catalog import Nic, Switch
from railwright.fabric.build import DEFAULT_LINK_BPS
from railwright.run.what_if import MANY_QUEUE_PAIRS
from railwright.spec import Design
from railwright.study.recommending.candidate import Carriage, Kit, Shape
from railwright.study.recommending.limits import Limits
from railwright.study.recommending.stock import Offer, nics_for, switches_for

RATIOS = (1.0, 2.0, 3.0, 7.0)
POD_RATIOS = (3.0, 7.0)
SLOWDOWNS = (1, 2, 4)
"""Of the servers' own NICs. Faster ones are not tried, as the slots that feed them were sized for those."""
_ADAPTIVE, _HASHED = Carriage("roce", "adaptive"), Carriage("roce", "ecmp", MANY_QUEUE_PAIRS)


class Space:
    def __init__(self, design: Design, limits: Limits) -> None:
        assert design.cluster is not None
        assert design.cluster.gpus is not None
        self._limits, self._backend, self._server = limits, design.networks.backend, design.cluster.server
        self._ports = -(-design.cluster.gpus // self._server.gpus) * self._server.nics
        self._fluid = design.simulation.engine == "flow"
        self._homes = 2 if getattr(self._backend.topology, "dual_homed", False) else 1
        links, speed_bps = self._backend.topology.links_per_nic, self._backend.link.speed
        self.full_bps = self._server.nic.speed if self._server.nic else (speed_bps or DEFAULT_LINK_BPS) * links
        self._designed_link_bps = speed_bps or self.full_bps / links

        switches, nics = switches_for(design), nics_for(design)
        real = [name for name, offer in switches.items() if not is_stand_in(offer)]
        named = [switches[str(name)] for name in limits.among("switch", real)]
        self._switches = [offer for offer in named if offer.price.basis != "unknown"]
        fitted = [nics[str(name)] for name in limits.among("nic", nics)]
        self._nics = [offer for offer in fitted if offer.price.basis != "unknown"]
        self.unpriced = [offer.label for offer in named if offer not in self._switches]
        self.unpriced += [offer.label for offer in fitted if offer not in self._nics]

    def kits(self) -> Iterator[Kit]:
        limits, own = self._limits, self._backend
        speeds = cast(list[float], limits.among("speed", [self.full_bps / each for each in SLOWDOWNS]))
        transports = ["infiniband", "roce", "uet", "scheduled", *([own.transport.kind] if own.transport.mtu else [])]
        carriages = [
            each
            for kind in limits.among("transport", transports)
            for each in ([_ADAPTIVE, _HASHED] if kind == "roce" else [Carriage(str(kind))])
        ]
        for nic_bps, carriage, switch, planes in product(speeds, carriages, self._switches, (1, 2)):
            link_bps = nic_bps / planes / self._homes
            if not self._serves(switch, carriage.transport, link_bps):
                continue
            nics = self._nics_able(nic_bps, carriage, planes)
            if carriage == _HASHED and self._fluid and nics == self._nics_able(nic_bps, _ADAPTIVE, planes):
                continue  # the same parts can route adaptively, and then no flows collide
            if planes == 1 or self._needs_planes(switch, nic_bps, carriage):
                for nic, optics in product(nics, limits.among("optics", ["dsp", "lpo", own.link.optics])):
                    yield Kit(nic_bps, carriage, planes, link_bps, switch, nic, str(optics))

    def shapes(self, pods: bool) -> list[Shape]:
        """The first is the fullest, and the last the thinnest. `pods` is whether there are three tiers or more."""
        several = self._server.nics > 1
        usual = ["clos", *(["rail_only"] if several else []), "dragonfly_plus"]
        kinds = self._limits.among("topology", usual)
        ratios = sorted(cast(list[float], self._limits.among("oversubscription", RATIOS)))
        shapes = [Shape(str(kind), ratio) for ratio in ratios for kind in kinds]
        if "clos" in kinds and pods and 1 in ratios:
            between = cast(list[float], self._limits.among("oversubscription", POD_RATIOS))
            shapes += [Shape("clos", pod_oversubscription=ratio) for ratio in between if ratio > 1]
        return shapes + [Shape("clos", ratio, rails=1) for ratio in ratios if "clos" in kinds and several]

    def _serves(self, offer: Offer[Switch], transport: str, link_bps: float) -> bool:
        switch = offer.part
        if switch.protocol not in (None, "infiniband" if transport == "infiniband" else "ethernet"):
            return False
        if switch.protocol and switch.schedules != (transport == "scheduled"):
            return False
        if switch.port_speed is None:  # Its ports follow the links, but a quote is for one real box.
            return is_stand_in(offer) or link_bps == self._designed_link_bps
        return link_bps <= switch.port_speed

    def _needs_planes(self, switch: Offer[Switch], nic_bps: float, carriage: Carriage) -> bool:
        """Whether one link is too fast for the switch or for every NIC, or would take a third tier."""
        link_bps = nic_bps / self._homes
        if not self._serves(switch, carriage.transport, link_bps) or not self._nics_able(nic_bps, carriage, 1):
            return True
        return self._ports > switch.part.ports_at(link_bps) ** 2 // 2

    def _nics_able(self, nic_bps: float, carriage: Carriage, planes: int) -> list[Offer[Nic] | None]:
        """The cheapest that can do it and, under a power limit, the one that draws least."""
        if self._server.nic is None:
            return [None]
        links = planes * self._homes

        def can(nic: Nic) -> bool:
            too_fast = carriage.transport != "infiniband" and nic_bps / links > (nic.ethernet_link or nic.speed)
            fits = nic.speed >= nic_bps and nic.links >= links and not too_fast
            return fits and nic.offloads(carriage.transport) and (nic.reorders or not carriage.reorders_roce)

        able = sorted((offer for offer in self._nics if can(offer.part)), key=lambda offer: offer.price.usd)
        frugal = sorted(able, key=lambda offer: offer.part.power) if self._limits.power_w else []
        return list(dict.fromkeys(able[:1] + frugal[:1]))


def is_stand_in(offer: Offer[Switch]) -> bool:
    """`generic` is no product, until it has a quote."""
    return offer.part.base == "generic" and offer.price.basis != "quote"
