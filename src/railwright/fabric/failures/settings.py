"""The `failures` of a design."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from railwright.arrays import Ints
from railwright.errors import InputError, under
from railwright.fabric.failures.faults import CableFault, Faults, PortOverride, Straggler
from railwright.fabric.failures.misconfigured import Misconfigured
from railwright.fabric.failures.naming import cables_between, cables_of, node_named
from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Roce, Scheduled
from railwright.settings import ByKind, Settings
from railwright.units import Seconds, format_seconds

MAX_FAULTS = 2000

Ends = Annotated[list[str], Field(min_length=2, max_length=2)]


class Timed(Settings):
    kind: str
    at: Seconds = Field(0.0, le=1e6)
    """When it begins. At 0, routes already avoid it."""
    until: Seconds | None = Field(None, le=1e6)
    """When it ends. By default never."""

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.until is not None and self.until <= self.at:
            raise InputError(f"must be later than `at`, which is {format_seconds(self.at)}.", key=("until",))
        return self

    @property
    def end_s(self) -> float:
        return np.inf if self.until is None else self.until

    @abstractmethod
    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault | Straggler]: ...


class InNetwork(Timed):
    network: Literal["backend", "frontend", "storage"] = "backend"
    """Where it happens."""

    def _graph(self, fabric: Fabric) -> Graph:
        with under("network"):
            return fabric.network(self.network).graph

    def _fault(self, fabric: Fabric, cables: Ints, **effect: Any) -> CableFault:
        return CableFault(fabric.network(self.network).name, cables, self.at, self.end_s, **effect)


class Outage(InNetwork):
    convergence: Seconds = Field(0.01, le=1e3)
    """How long routes take to avoid a link that is down, and to use it again. The default is an estimate."""


class OfLink(InNetwork):
    link: Ends
    """The names of its two ends."""
    count: int = Field(1, ge=1)
    """How many of the parallel links between them."""

    def _cables(self, fabric: Fabric) -> Ints:
        cables = cables_between(self._graph(fabric), self.link)
        if self.count > len(cables):
            raise InputError(f"only {len(cables)} join {' and '.join(self.link)}.", key=("count",))
        return cables[: self.count]


class LinkDown(OfLink, Outage):
    """A link carries nothing, in either direction."""

    kind: Literal["link_down"] = "link_down"

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        yield self._fault(fabric, self._cables(fabric), speed_share=0.0, convergence_s=self.convergence)


class LinkDegraded(OfLink):
    """A link runs slower, and routes do not know."""

    kind: Literal["link_degraded"] = "link_degraded"
    factor: float = Field(0.5, ge=1e-3, le=1)
    """The share of its speed that is left."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        yield self._fault(fabric, self._cables(fabric), speed_share=self.factor)


class LinkFlap(OfLink, Outage):
    """A link goes down and comes back, again and again."""

    kind: Literal["link_flap"] = "link_flap"
    down: Seconds = Field(0.1, ge=1e-6)
    """How long each outage lasts."""
    up: Seconds = Field(1.0, ge=1e-6)
    """How long it works in between."""
    flaps: int = Field(10, ge=1, le=1000)
    """How many outages there are, unless `until` comes first."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        outage = self._fault(fabric, self._cables(fabric), speed_share=0.0, convergence_s=self.convergence)
        for start_s in (self.at + flap * (self.down + self.up) for flap in range(self.flaps)):
            if start_s < self.end_s:
                yield replace(outage, start_s=start_s, end_s=min(start_s + self.down, self.end_s))


class SwitchDown(Outage):
    """All links of a switch are down."""

    kind: Literal["switch_down"] = "switch_down"
    switch: str
    """Its name."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        graph = self._graph(fabric)
        cables = cables_of(graph, node_named(graph, self.switch, "switch"))
        yield self._fault(fabric, cables, speed_share=0.0, convergence_s=self.convergence)


class Loss(InNetwork):
    """Packets are lost at random, as to a dirty fibre."""

    kind: Literal["loss"] = "loss"
    rate: float = Field(gt=0, le=0.2)
    """The share that is lost, per link crossed."""
    link: Ends | None = None
    """The two ends of the one link that loses them. By default every link does."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        graph = self._graph(fabric)
        cables = cables_between(graph, self.link)[:1] if self.link else np.arange(len(graph.cable_bps))
        yield self._fault(fabric, cables, loss=self.rate)


class PauseStorm(InNetwork):
    """A NIC sends PFC pauses without a break."""

    kind: Literal["pause_storm"] = "pause_storm"
    host: str
    """Its name."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        graph = self._graph(fabric)
        transport = fabric.network(self.network).transport
        if not (isinstance(transport, Roce | Scheduled) and transport.pfc) or not graph.first_forwarder:
            raise InputError("a pause storm needs switches, and transport: scheduled, or roce with PFC.", key=("kind",))
        yield self._fault(fabric, cables_of(graph, node_named(graph, self.host, "host")), storm=True)


class RandomLinks(Outage):
    """A share of the links between switches, drawn from the seed, is down or slow."""

    kind: Literal["random_links"] = "random_links"
    fraction: float = Field(gt=0, le=1)
    """How many of them. At least one fails."""
    factor: float = Field(0.0, ge=0, le=1)
    """The share of their speed that is left; 0 if they are down."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[CableFault]:
        graph = self._graph(fabric)
        inner = np.flatnonzero(graph.cable_ends[:, 0] >= graph.first_forwarder)
        if not len(inner):
            raise InputError("this fabric has no links between switches.", key=("kind",))
        cables = np.sort(rng.choice(inner, max(round(self.fraction * len(inner)), 1), replace=False))
        share = max(self.factor, 1e-3) if self.factor else 0.0
        yield self._fault(fabric, cables, speed_share=share, convergence_s=self.convergence)


class SlowGpu(Timed):
    """One GPU computes slower, as when it is throttled."""

    kind: Literal["slow_gpu"] = "slow_gpu"
    rank: int = Field(ge=0)
    """Its number in the cluster."""
    factor: float = Field(1.5, ge=1, le=1000)
    """How many times as long its work takes."""

    def faults(self, fabric: Fabric, rng: np.random.Generator) -> Iterator[Straggler]:
        if self.rank >= fabric.servers.gpus:
            raise InputError(f"the last rank is {fabric.servers.gpus - 1}.", key=("rank",))
        yield Straggler(self.rank, self.factor, self.at, self.end_s)


Failure = Annotated[
    LinkDown | LinkDegraded | LinkFlap | SwitchDown | Loss | PauseStorm | RandomLinks | SlowGpu | Misconfigured,
    ByKind,
]


def with_failures(fabric: Fabric, failures: Sequence[Timed | Misconfigured], seed: int) -> Fabric:
    found: list[CableFault | Straggler | PortOverride] = []
    for at, failure in enumerate(failures):
        with under("failures", at):
            found += failure.faults(fabric, np.random.default_rng([seed, at]))
            if len(found) > MAX_FAULTS:
                raise InputError(f"this makes over {MAX_FAULTS:,} outages, which is the limit.")
    cables = tuple(each for each in found if isinstance(each, CableFault))
    stragglers = tuple(each for each in found if isinstance(each, Straggler))
    return replace(
        fabric, faults=Faults(cables, stragglers, tuple(each for each in found if isinstance(each, PortOverride)))
    )
