"""The usual reasons why a collective is slow, each as changes to the design."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from railwright.catalog import SlowPath
from railwright.fabric.failures.settings import LinkDegraded, RandomLinks, Timed
from railwright.formats.nccl.debug import DebugFacts
from railwright.operations.diagnosing.logs import clues
from railwright.operations.diagnosing.logs.bench import Bench, Trial
from railwright.units import format_speed
from railwright.wording import counted
from railwright.workloads.placement import Placed, place

HASHES_TRIED = 12
OVERSUBSCRIPTIONS = (1.25, 1.5, 2, 3, 4, 8)


class Variant(NamedTuple):
    """One form that a fault may take."""

    words: str
    changes: dict[str, Any]
    trial: Trial
    seed: int | None = None
    rate_fitted: bool = False
    """If so, it matches the largest sizes by construction, and they are no evidence for it."""


class Ranged(NamedTuple):
    """A variant at any rate that a slow path may have."""

    path: SlowPath
    at: Callable[[float], Variant]


@dataclass(frozen=True)
class Scene:
    bench: Bench
    trial: Trial
    hosts_known: bool
    debug: DebugFacts

    @property
    def nics(self) -> int:
        return self.bench.fabric.servers.server.nics

    @property
    def _is_custom(self) -> bool:
        return self.bench.design.networks.backend.topology.kind == "custom"

    def placements(self) -> Iterator[tuple[str, Trial]]:
        """Hosts that the design does not name may be anywhere in it."""
        yield "", self.trial
        fabric = self.bench.fabric
        scattered = place({"": Placed(kind="", placement="scattered")}, fabric, 0)[""][self.trial.groups]
        if not self.hosts_known and not np.array_equal(scattered, self.trial.groups):
            yield ", with the hosts under different leaves", replace(self.trial, groups=scattered)

    def with_failure(self, failure: Timed) -> dict[str, Any]:
        known = [each.model_dump(mode="json") for each in self.bench.design.failures]
        return {"failures": [*known, {"kind": failure.kind} | failure.model_dump(mode="json", exclude_defaults=True)]}

    def with_nic_rate(self, rate_bps: float) -> dict[str, Any]:
        changes: dict[str, Any] = {"cluster.server.nic.speed": format_speed(rate_bps)}
        if not self._is_custom:  # Its links would follow the NIC's speed.
            changes["networks.backend.link.speed"] = format_speed(self.bench.fabric.backend.equipment.parts.link_bps)
        return changes

    def with_nics(self, nics: int, rate_bps: float | None = None) -> dict[str, Any]:
        """A table of links names each NIC, so there all stay in use, and share the rate that so many would have."""
        changes = self.with_nic_rate(rate_bps) if rate_bps else {}
        if nics == self.nics:
            return changes
        if self._is_custom:
            return self.with_nic_rate((rate_bps or float(self.bench.fabric.nic_bps.max())) * nics / self.nics)
        changes |= {"cluster.gpus": self.bench.fabric.servers.gpus, "cluster.server.nics": nics}
        if getattr(self.bench.design.networks.backend.topology, "rails", None) not in (None, 1):
            changes["networks.backend.topology.rails"] = nics
        return changes


def _sockets(scene: Scene) -> Iterator[Ranged]:
    def at(interfaces: int, rate_bps: float) -> Variant:
        tcp = {"kind": "tcp", "core_rate": format_speed(rate_bps)}
        changes = {"networks.backend.transport": tcp, "networks.backend.load_balancing": "ecmp"}
        # One thread serves all the connections of an interface.
        changes |= scene.with_nics(interfaces, rate_bps if scene.bench.fabric.servers.server.nic else None)
        words = f"TCP sockets on {counted(interfaces, 'interface')}, at {format_speed(rate_bps)}"
        return Variant(words + " each" * (interfaces > 1), changes, scene.trial)

    for interfaces in sorted({1, min(2, scene.nics), scene.nics}):
        yield Ranged(SlowPath.named("socket"), partial(at, interfaces))


def _through_the_cpu(scene: Scene) -> Iterator[Ranged]:
    def at(rate_bps: float) -> Variant:
        words = f"GPUDirect off or PCIe ACS on: data passes the CPU at {format_speed(rate_bps)} per NIC"
        return Variant(words, scene.with_nic_rate(rate_bps), scene.trial)

    if scene.bench.fabric.servers.server.nic:
        yield Ranged(SlowPath.named("cpu"), at)


def _fewer_nics(scene: Scene) -> Iterator[Variant]:
    found = min(scene.debug.ports.values(), default=scene.nics)
    for nics in [found] if found < scene.nics else range(1, scene.nics):
        yield Variant(f"{nics} of a server's {scene.nics} NICs in use", scene.with_nics(nics), scene.trial)


def _half_speed(scene: Scene) -> Iterator[Variant]:
    """A tree loads some servers' links more than others', so a few servers take turns."""
    backend, ranks = scene.bench.fabric.backend, scene.trial.groups[0]
    graph, tried = backend.graph, set()
    for node in backend.host_of_rank[ranks[[0, len(ranks) // 4, len(ranks) // 2, -1]]].tolist():
        for words in ("One NIC's link at half speed", "One link between switches at half speed"):
            if node not in tried and len(cables := np.flatnonzero(graph.cable_ends[:, 0] == node)):
                tried.add(node)
                ends = graph.cable_ends[cables[0]].tolist()
                yield Variant(words, scene.with_failure(LinkDegraded(link=[*map(graph.name, ends)])), scene.trial)
                node = ends[1]
            else:
                break


def _collisions(scene: Scene) -> Iterator[Variant]:
    for where, trial in scene.placements():
        for seed in range(1 if trial.op == "all_to_all" else HASHES_TRIED):  # So many flows leave little to luck.
            words = f"ECMP hashes several flows onto one link{where}"
            yield Variant(words, {"networks.backend.load_balancing": "ecmp"}, trial, seed)


def _oversubscription(scene: Scene) -> Iterator[Variant]:
    for where, trial in scene.placements():
        for ratio in OVERSUBSCRIPTIONS:
            words = f"{ratio:g} times less bandwidth between switches than designed{where}"
            yield Variant(words, scene.with_failure(RandomLinks(fraction=1, factor=1 / ratio)), trial)


def _no_nvls(scene: Scene) -> Iterator[Variant]:
    scale_up = scene.bench.fabric.servers.server.scale_up
    if scale_up and scale_up.reduction_bandwidth and scene.trial.op == "all_reduce":
        changes = {"cluster.server.scale_up.reduction_bandwidth": None}
        yield Variant("The NVLink switches do not sum (NVLS is off)", changes, scene.trial)


class Suspect(NamedTuple):
    variants: Callable[[Scene], Iterator[Variant | Ranged]]
    confirm: str
    """A command for a server."""
    sign: str
    """What it shows if the suspect is guilty, and what to do then."""
    clue: Callable[[DebugFacts, int], clues.Clue | None] = lambda debug, nics: None
    in_network: bool = True


SUSPECTS: dict[str, Suspect] = {
    "socket-fallback": Suspect(
        _sockets,
        "NCCL_DEBUG=INFO srun all_reduce_perf | grep 'Using network'",
        "If it says Socket, give the job the RDMA devices and their network plugin, and unset NCCL_IB_DISABLE.",
        clues.sockets,
    ),
    "gpudirect-off": Suspect(
        _through_the_cpu,
        "lsmod | grep peermem; sudo lspci -vvv | grep ACSCtl",
        "Load nvidia-peermem unless DMA-BUF is in use, and turn ACS off where it shows SrcValid+.",
        clues.gpudirect,
    ),
    "fewer-nics": Suspect(
        _fewer_nics,
        "NCCL_DEBUG=INFO srun all_reduce_perf | grep 'NET/IB : Using'",
        "If a host lists too few, check NCCL_IB_HCA and that its ports are up.",
        clues.ports,
    ),
    "half-speed-link": Suspect(
        _half_speed,
        "srun --label grep . /sys/class/infiniband/*/ports/*/rate",
        "Reseat or replace the cable of a port that is slower than the rest. Check the switches' ports too.",
    ),
    "ecmp-collisions": Suspect(
        _collisions,
        "NCCL_IB_QPS_PER_CONNECTION=16 srun all_reduce_perf -b 1G -e 1G",
        "If that is faster, keep it, or turn on adaptive routing.",
    ),
    "oversubscription": Suspect(
        _oversubscription,
        "srun --switches=1 all_reduce_perf -b 1G -e 1G",
        "If hosts under one leaf reach full speed, count the uplinks that are up.",
    ),
    "nvls-off": Suspect(
        _no_nvls,
        "NCCL_DEBUG=INFO srun all_reduce_perf | grep NVLS",
        "If multicast is not available, start the fabric manager and unset NCCL_NVLS_ENABLE.",
        clues.nvls,
        in_network=False,
    ),
}
