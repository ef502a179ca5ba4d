"""The `training` workload."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from railwright.errors import InputError
from railwright.workloads.base import WorkloadSettings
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

    @property
    def is_random(self) -> bool:
        return bool(self.model.experts)
