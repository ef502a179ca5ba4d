"""The `data_loading` workload."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from railwright.errors import InputError
from railwright.units import Bytes
from railwright.workloads.base import Context, Job, Overlap
from railwright.workloads.storage.base import MAX_SIZE_BYTES, StorageWorkload

TOKEN_BYTES = 4


@dataclass(frozen=True)
class DataLoadingJob(Job):
    """Its one operation is the read."""

    gpus: int
    targets: int
    step_s: float | None
    """Of the training job alone."""
    overlap: Overlap | None
    """Of one step with reading the next batch."""


class DataLoading(StorageWorkload):
    """Reading the data for one step from the targets of `networks.storage`."""

    kind: Literal["data_loading"] = "data_loading"
    size: Bytes | None = Field(None, ge=1, le=MAX_SIZE_BYTES)
    """What all GPUs together read for one step. By default the global batch of `training`."""
    sample_size: Bytes | None = Field(None, ge=1, le=2**40)
    """Of one sequence of that batch, such as a clip of video. By default 4 bytes per token."""
    prefetch: bool = True
    """Whether `training` reads the next batch during a step, instead of after it."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.size and self.sample_size:
            raise InputError("cannot stand beside `size`. Remove one of them.", key=("sample_size",))
        if self.training is None and not self.size:
            raise InputError("data loading needs a `size`, or the name of its `training` workload.")
        if self.training is None and not self.prefetch:
            raise InputError("only applies with `training`.", key=("prefetch",))
        return self

    @property
    def pauses_served(self) -> bool:
        return not self.prefetch

    def job(self, context: Context) -> DataLoadingJob:
        size_bytes, served = self.size or 0, context.served
        if not size_bytes and (trainer := self._trainer(context)):
            recipe, layout = trainer.costs.recipe, trainer.costs.layout
            sequences = layout.dp * layout.microbatches * recipe.micro_batch
            size_bytes = sequences * (self.sample_size or recipe.seq_len * TOKEN_BYTES)
        read = self._transfer(context, "read", size_bytes)
        return DataLoadingJob(
            schedule=read,
            gpus=len(context.ranks),
            targets=len(context.fabric.targets),
            step_s=served.alone_s if served else None,
            overlap=served.run_beside(read) if served and self.prefetch else None,
        )
