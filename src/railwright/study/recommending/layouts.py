"""The ways to divide a training job among its GPUs, each with a time that it cannot beat."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from railwright.catalog import Gpu
from railwright.errors import InputError
from railwright.study.searching import Setting
from railwright.workload.training.costs import Costs
from railwright.workload.training.kernels import Kernels
from railwright.workload.training.layout import divisors, lay_out
from railwright.workload.training.memory import peak_memory
from railwright.workload.training.recipe import Parallel
from railwright.workload.training.settings import Training

LEAST_TOKENS_PER_SHARD = 2048
VIRTUAL_STAGES, MICRO_BATCHES = (1, 2, 4, 8), (1, 2, 4, 8)
ORDERS = ("tp-cp-pp-dp", "tp-cp-dp-pp")


class Split(NamedTuple):
    tp: int
    cp: int
    pp: int
    ep: int


class Variant:
    def __init__(self, costs: Costs) -> None:
        self._costs, layout = costs, costs.layout
        self.split = Split(layout.tp, layout.cp, layout.pp, layout.ep)
        self.sharding = costs.recipe.sharding

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """By key, below the workload."""
        recipe = self._costs.recipe
        keys = ("global_batch", "micro_batch", "sharding", "recompute")
        return {f"parallel.{key}": value for key, value in recipe.parallel} | {key: dict(recipe)[key] for key in keys}

    @cached_property
    def least_s(self) -> float:
        """Compute alone: a stage's own passes, and those that must come before its first and after its last."""
        layout = self._costs.layout
        part_s = {
            part: sum(phase.compute_s for phase in (*cost.forward, *cost.backward))
            for part, cost in self._costs.parts.items()
        }
        chunk_s = [sum(part_s[part] for part in chunk) for chunk in layout.chunks]
        waits_s = accumulate(chunk_s[: layout.pp - 1], initial=0.0)
        return max(wait_s + layout.microbatches * sum(chunk_s[at :: layout.pp]) for at, wait_s in enumerate(waits_s))

    @cached_property
    def memory_bytes(self) -> float:
        return sum(peak_memory(self._costs))

    @property
    def fits(self) -> bool:
        return round(self.memory_bytes, -3) <= self._costs.kernels.gpu.memory


class Layouts:
    def __init__(self, job: Training, gpu: Gpu, gpus: int, domain: int, seed: int) -> None:
        self._job, self._gpus, self._domain, self._seed = job, gpus, domain, seed
        self._kernels, self._ranks = Kernels(gpu, job.framework), np.arange(gpus)

    def splits(self) -> Iterator[Split]:
        """Tensor parallelism stays inside a scale-up domain, where there is one."""
        job, gpus = self._job, self._gpus
        for tp in (each for each in divisors(gpus) if each <= max(self._domain, 8)):
            for cp in divisors(gpus // tp):
                if cp > 1 and (job.seq_len % cp or job.seq_len // cp < LEAST_TOKENS_PER_SHARD):
                    continue
                for pp in (each for each in divisors(gpus // tp // cp) if each <= job.model.layers):
                    ways = divisors(np.gcd(job.model.experts or 1, gpus // tp // cp // pp))
                    yield from (Split(tp, cp, pp, ep) for ep in ways if ep > 1 or not job.expert_skew)

    def variants(self, split: Split, thorough: bool) -> list[Variant]:
        """The most promising first. Unless `thorough`, with micro-batches of 1 and the likelier order of ranks."""
        pipelined, found = split.pp > 1, []
        stages = VIRTUAL_STAGES if pipelined else (1,)
        orders = ORDERS if thorough and pipelined else [ORDERS[pipelined and split.ep > 1]]
        # Fused attention keeps no scores, so computing them again saves nothing.
        recomputes = ("none", "full") if self._job.framework.fused_attention else ("none", "selective", "full")
        for virtual, order, micro in product(stages, orders, MICRO_BATCHES if thorough else (1,)):
            parallel = Parallel.model_validate(split._asdict() | {"virtual_stages": virtual, "order": order})
            job = self._job.model_copy(update={"parallel": parallel, "micro_batch": micro})
            with suppress(InputError):
                layout = lay_out(job, self._ranks)
                for recompute, sharding in product(recomputes, ("optimizer", "full")):
                    recipe = job.model_copy(update={"recompute": recompute, "sharding": sharding})
                    found.append(Variant(Costs(recipe, self._kernels, layout, self._seed)))
        return sorted(found, key=lambda variant: variant.least_s)
