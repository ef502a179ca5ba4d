"""The failure in which some ports have other settings than the rest."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from railwright.errors import InputError, under
from railwright.fabric.failures.faults import PortOverride
from railwright.fabric.failures.naming import node_named
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Roce
from railwright.fabric.transports.base import Ecn, Priority, QueueBytes
from railwright.fabric.transports.roce import PauseAlpha, WatchdogTime
from railwright.settings import Settings

_PFC_KEYS = ("pfc", "watchdog", "alpha", "headroom")


class PortEcn(Ecn):
    """The thresholds that the ports have, whatever their speed."""

    kmin: QueueBytes
    """Marking begins above this."""
    kmax: QueueBytes
    """Every packet is marked above this."""
    pmax: float | None = Field(None, ge=0, le=1)
    """The share that is marked at `kmax`. By default the transport's."""


class Misconfigured(Settings):
    """Ports have their own PFC or ECN settings, for the whole run. Only the packet engine sees it."""

    kind: Literal["misconfigured"] = "misconfigured"
    network: Literal["backend", "frontend", "storage"] = "backend"
    """Where it happens."""
    switch: list[str] = Field(min_length=1)
    """The name of one, or several."""
    towards: list[str] | None = Field(None, min_length=1)
    """The devices that the ports lead to. By default, all ports."""
    count: int | None = Field(None, ge=1)
    """How many of the parallel links to each device. By default, all."""
    pfc: list[Priority] | Literal[False, "port"] | None = None
    """The priorities for which they send and obey pauses, or `port` for link-level pause."""
    watchdog: WatchdogTime | Literal[False] | None = None
    """As the transport's `pfc.watchdog`."""
    alpha: PauseAlpha | None = None
    """As the transport's `pfc.alpha`."""
    headroom: QueueBytes | None = None
    """Per priority, whatever their speed."""
    ecn: PortEcn | Literal[False] | None = None
    """When they mark packets."""

    @model_validator(mode="after")
    def _check_some_setting(self) -> Self:
        if all(getattr(self, key) is None for key in (*_PFC_KEYS, "ecn")):
            raise InputError(f"say what differs: {', '.join(_PFC_KEYS)} or ecn.")
        return self

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[PortOverride]:
        with under("network"):
            network = fabric.network(self.network)
        graph, transport = network.graph, network.transport
        if not isinstance(transport, Roce):
            raise InputError("ports can be misconfigured only under transport: roce.", key=("kind",))
        for key in _PFC_KEYS:
            if not transport.pfc and getattr(self, key) is not None:
                raise InputError("needs a transport with PFC.", key=(key,))
        if self.ecn and self.ecn.pmax is None and not transport.ecn:
            raise InputError("give pmax too, as the transport has no ECN.", key=("ecn",))
        chosen = np.isin(graph.link_src, [node_named(graph, name, "switch") for name in self.switch])
        if self.towards:
            chosen &= np.isin(graph.link_dst, [node_named(graph, name, "towards") for name in self.towards])
        if not chosen.any():
            raise InputError(f"no link leads there from {self.switch[0]}.", key=("towards",))
        links = np.flatnonzero(chosen)
        if self.count:
            ends = graph.link_src[links].astype(np.int64) * graph.nodes + graph.link_dst[links]
            order = np.argsort(ends, kind="stable")
            links = links[order][np.arange(len(order)) - np.searchsorted(ends[order], ends[order]) < self.count]
        never = np.inf if self.ecn is False else None
        yield PortOverride(
            network.name,
            links,
            lossless=None if self.pfc is None or self.pfc == "port" else self.pfc or [],
            link_pause=self.pfc == "port",
            watchdog_s=None if self.watchdog is None else float(self.watchdog),
            pause_alpha=self.alpha,
            headroom_bytes=self.headroom,
            kmin=self.ecn.kmin if self.ecn else never,
            kmax=self.ecn.kmax if self.ecn else never,
            pmax=self.ecn.pmax if self.ecn else None,
        )
