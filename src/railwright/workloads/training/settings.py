"""The `training` workload."""

import math
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from railwright.errors import InputError
from railwright.workloads.base import WorkloadSettings
from railwright.workloads.domains import Pool
from railwright.workloads.training.recipe import Recipe


class Training(Recipe, WorkloadSettings):
    """One step of training a transformer."""

    kind: Literal["training"] = "training"

    can_be_served: ClassVar[bool] = True

    @model_validator(mode="after")
    def _check_skew(self) -> Self:
        if self.expert_skew and self.parallel.ep == 1:
            raise InputError("matters only where GPUs hold different experts. Set parallel.ep.", key=("expert_skew",))
        return self

    @classmethod
    def following(cls, recipe: Recipe, **changes: object) -> Self:
        """The step of another kind of job, which has the keys of a recipe among its own."""
        return cls.model_validate({key: getattr(recipe, key) for key in Recipe.model_fields} | changes)

    @property
    def is_random(self) -> bool:
        return bool(self.model.experts)

    def pools(self, gpus: int) -> list[Pool]:
        parallel = self.parallel
        replica_stage = parallel.tp * parallel.cp
        stages_outermost = self.rank_order.endswith("pp")

        def run_holding(stage_gpus: int) -> int:
            """So many neighbours of one stage have the other stages between them, unless those come last."""
            if stages_outermost or replica_stage % stage_gpus == 0:
                return stage_gpus
            return math.lcm(stage_gpus, replica_stage) * parallel.pp

        sizes = {"tp": parallel.tp, "cp": replica_stage, "ep": parallel.ep * (parallel.etp or parallel.tp)}
        sizes = {traffic: size for traffic, size in sizes.items() if getattr(parallel, traffic) > 1}
        if (stage := gpus // parallel.pp) > replica_stage:
            sizes["dp"] = self.shard_gpus or stage
        groups = {traffic: run_holding(size) for traffic, size in sizes.items()}
        return [Pool(gpus, groups, {traffic: parallel.pp for traffic in sizes if groups[traffic] > sizes[traffic]})]
