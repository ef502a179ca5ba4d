"""The `training` workload."""

from typing import Literal, Self

from pydantic import model_validator

from railwright.errors import InputError
from railwright.workloads.base import Context, WorkloadSettings
from railwright.workloads.roofline import gpu_for
from railwright.workloads.training.costs import Costs
from railwright.workloads.training.kernels import Kernels
from railwright.workloads.training.layout import lay_out
from railwright.workloads.training.recipe import Recipe
from railwright.workloads.training.step import TrainingJob, training_step


class Training(Recipe, WorkloadSettings):
    """One step of training a transformer."""

    kind: Literal["training"] = "training"

    @model_validator(mode="after")
    def _check_skew(self) -> Self:
        if self.expert_skew and self.parallel.ep == 1:
            raise InputError("matters only where GPUs hold different experts. Set parallel.ep.", key=("expert_skew",))
        return self

    def job(self, context: Context) -> TrainingJob:
        gpu = gpu_for(context, "training", self.precision)
        costs = Costs(self, Kernels(gpu, self.framework), lay_out(self, context.ranks), context.seed)
        return training_step(context, costs)
