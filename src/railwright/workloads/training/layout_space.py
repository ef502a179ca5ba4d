"""The ways to divide a training job among its GPUs, each with a time that it cannot beat."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np

from railwright.arrays import Ints
from railwright.errors import InputError
from railwright.fabric.network import Fabric
from railwright.workloads.layouts import Setting
from railwright.workloads.roofline import VALUE_BYTES
from railwright.workloads.training.costs import Costs, Phase
from railwright.workloads.training.kernels import Kernels
from railwright.workloads.training.layout import divisors, lay_out
from railwright.workloads.training.memory import peak_memory, stage_parameters
from railwright.workloads.training.recipe import Parallel, Recipe
from railwright.workloads.training.settings import Training

LEAST_TOKENS_PER_SHARD = 2048
VIRTUAL_STAGES, MICRO_BATCHES = (1, 2, 4, 8), (1, 2, 4, 8)
ORDERS = ("tp-cp-pp-dp", "tp-cp-dp-pp")


class Split(NamedTuple):
    tp: int
    cp: int
    pp: int
    ep: int


class _ScaleOut(NamedTuple):
    domain: int
    """GPUs in a scale-up domain."""
    bytes_per_s: float
    """One GPU's share of its server's NICs."""


def _searched_settings(recipe: Recipe) -> dict[str, Any]:
    keys = ("global_batch", "micro_batch", "sharding", "recompute")
    return {f"parallel.{key}": value for key, value in recipe.parallel} | {key: getattr(recipe, key) for key in keys}


class Candidate:
    def __init__(self, costs: Costs, scale_out: _ScaleOut) -> None:
        self._costs, self._scale_out, layout = costs, scale_out, costs.layout
        self.split = Split(layout.tp, layout.cp, layout.pp, layout.ep)
        self.fully_sharded = costs.recipe.sharding == "full"

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return _searched_settings(self._costs.recipe)

    @cached_property
    def least_s(self) -> float:
        """A stage's own passes, and those that must come before its first and after its last."""
        layout, parts = self._costs.layout, self._costs.parts
        busy_s = {part: sum(map(self._phase_s, (*cost.forward, *cost.backward))) for part, cost in parts.items()}
        chunk_s = [sum(busy_s[part] for part in chunk) for chunk in layout.chunks]
        waits_s = accumulate(chunk_s[: layout.pp - 1], initial=0.0)
        passes_s = (wait_s + layout.microbatches * sum(chunk_s[at :: layout.pp]) for at, wait_s in enumerate(waits_s))
        return max(*passes_s, self._fetching_s() if self.fully_sharded else 0)

    def _phase_s(self, phase: Phase) -> float:
        """Of its traffic, only the tokens that go to experts in other domains count."""
        layout = self._costs.layout
        tokens_bytes = sum(each.size_bytes * each.repeats for each in phase.traffic if each.group == "ep")
        away = 1 - self._together(layout.ranks[: layout.ep, 0, 0, 0]) / layout.ep if tokens_bytes else 0
        sending_s, working_s = tokens_bytes * away / self._scale_out.bytes_per_s, phase.compute_s + phase.imbalance_s
        return max(working_s, sending_s) if phase.overlapped else working_s + sending_s

    def _fetching_s(self) -> float:
        """Fully sharded weights enter a domain for both passes of each micro-batch, and their gradients leave it."""
        layout, entering = self._costs.layout, 0.0
        for parameters, ways in zip(stage_parameters(self._costs, 0), (1, layout.ep), strict=True):
            holders = layout.ranks[::ways, 0, :, 0].reshape(-1)
            entering += parameters * (1 / self._together(holders) - 1 / len(holders))
        return 3 * layout.microbatches * entering * VALUE_BYTES / self._scale_out.bytes_per_s

    def _together(self, ranks: Ints) -> int:
        """The most of these that share a scale-up domain."""
        return int(np.bincount(ranks // self._scale_out.domain).max())

    @cached_property
    def memory_bytes(self) -> float:
        return sum(peak_memory(self._costs))

    @property
    def fits(self) -> bool:
        return round(self.memory_bytes, -3) <= self._costs.kernels.gpu.memory


class TrainingLayouts:
    def __init__(self, job: Training, fabric: Fabric, ranks: Ints, seed: int) -> None:
        if (gpu := fabric.servers.server.gpu) is None:
            raise InputError("training needs a GPU. Set cluster.server to one such as dgx-h100.")
        self.gpu_memory_bytes = gpu.memory
        self.given: Mapping[str, Setting | None] = _searched_settings(job)
        # The default batch follows the layout, and all layouts must do the same work.
        self.global_batch = job.global_batch or _default_batch(job, ranks)
        job = job.model_copy(update={"global_batch": self.global_batch})
        self._job, self._kernels, self._ranks, self._seed = job, Kernels(gpu, job.framework), ranks, seed
        graph, server = fabric.backend.graph, fabric.servers.server
        nic_bps = float(graph.node_bps()[: graph.hosts].max())
        self._scale_out = _ScaleOut(fabric.servers.domain_size, nic_bps / 8 * server.nics / server.gpus)

    def splits(self) -> Iterator[Split]:
        """Tensor parallelism stays inside a scale-up domain, where there is one."""
        job, gpus = self._job, len(self._ranks)
        for tp in (each for each in divisors(gpus) if each <= max(self._scale_out.domain, 8)):
            for cp in divisors(gpus // tp):
                if cp > 1 and (job.seq_len % cp or job.seq_len // cp < LEAST_TOKENS_PER_SHARD):
                    continue
                for pp in (each for each in divisors(gpus // tp // cp) if each <= job.model.layers):
                    ways = divisors(np.gcd(job.model.experts or 1, gpus // tp // cp // pp))
                    yield from (Split(tp, cp, pp, ep) for ep in ways if ep > 1 or not job.expert_skew)

    def candidates(self, split: Split, thorough: bool) -> list[Candidate]:
        """The most promising first. Unless `thorough`, with micro-batches of 1 and the likelier order of ranks."""
        pipelined = split.pp > 1
        found = []
        stages = VIRTUAL_STAGES if pipelined else (1,)
        likelier = ORDERS[1] if pipelined and split.ep > 1 else ORDERS[0]
        orders = ORDERS if thorough and pipelined else [likelier]
        # Fused attention keeps no scores, so computing them again saves nothing.
        recomputes = ("none", "full") if self._job.framework.fused_attention else ("none", "selective", "full")
        for virtual, order, micro in product(stages, orders, MICRO_BATCHES if thorough else (1,)):
            parallel = Parallel.model_validate(split._asdict() | {"virtual_stages": virtual, "order": order})
            job = self._job.model_copy(update={"parallel": parallel, "micro_batch": micro})
            with suppress(InputError):
                layout = lay_out(job, self._ranks)
                for recompute, sharding in product(recomputes, ("optimizer", "full")):
                    recipe = job.model_copy(update={"recompute": recompute, "sharding": sharding})
                    found.append(Candidate(Costs(recipe, self._kernels, layout, self._seed), self._scale_out))
        return sorted(found, key=lambda candidate: candidate.least_s)


def _default_batch(job: Training, ranks: Ints) -> int:
    layout = lay_out(job, ranks)
    return layout.dp * layout.microbatches * job.micro_batch
