"""The `checkpoint` workload."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from railwright.errors import InputError
from railwright.formats.huggingface import ModelChoice
from railwright.units import Bytes, BytesPerSecond, Seconds
from railwright.workloads.base import Context, Job, Overlap
from railwright.workloads.storage.base import MAX_SIZE_BYTES, StorageWorkload

STATE_BYTES = 14  # A bf16 weight, and in fp32 its master copy and Adam's two moments.
DEFAULT_COPY_BYTES_PER_S = 25e9  # About what a PCIe 4.0 x16 slot delivers.
DEFAULT_RESTART_S = 600.0

Mode = Literal["blocking", "background"]


@dataclass(frozen=True)
class Failures:
    mtbf_s: float
    restart_s: float


@dataclass(frozen=True)
class CheckpointJob(Job):
    """Its one operation is the write."""

    mode: Mode
    gpus: int
    targets: int
    copy_s: float
    """From the GPUs to host memory, before a write in the background."""
    restore_s: float
    interval_s: float | None
    failures: Failures | None
    step_s: float | None
    """Of the training job alone."""
    overlap: Overlap | None
    """Of one step with a write in the background."""


class Checkpoint(StorageWorkload):
    """Writing a job's state from its GPUs to the targets of `networks.storage`."""

    kind: Literal["checkpoint"] = "checkpoint"
    size: Bytes | None = Field(None, ge=1, le=MAX_SIZE_BYTES)
    """Of the whole checkpoint. By default the state of `model`, or of the model of `training`."""
    model: ModelChoice | None = None
    """Its weights and Adam's state take 14 bytes per parameter."""
    mode: Mode = "blocking"
    """`blocking` stops training for the write. `background` stops it only for a copy to host memory."""
    copy_bandwidth: BytesPerSecond | None = Field(None, ge=1)
    """Of that copy, per GPU. By default 25GB/s."""
    interval: Seconds | None = Field(None, gt=0)
    """From one checkpoint to the next. By default the best, if a failure rate is given."""
    mtbf: Seconds | None = Field(None, ge=1)
    """The mean time between failures that stop the job."""
    gpu_mtbf: Seconds | None = Field(None, ge=1)
    """The same for a job of one GPU, in place of `mtbf`. Training Llama 3 saw about 2100d."""
    restart: Seconds | None = None
    """From a failure until the job begins to read its checkpoint back. By default 10min."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.size or self.model or self.training is not None):
            raise InputError("a checkpoint needs a `size`, a `model`, or the name of its `training` workload.")
        for key, other in (("model", "size"), ("gpu_mtbf", "mtbf")):
            if getattr(self, key) and getattr(self, other):
                raise InputError(f"cannot stand beside `{other}`. Remove one of them.", key=(key,))
        if self.copy_bandwidth and self.mode == "blocking":
            raise InputError("only applies with `mode: background`.", key=("copy_bandwidth",))
        if self.restart is not None and not (self.mtbf or self.gpu_mtbf):
            raise InputError("only applies with a failure rate. Give `mtbf` or `gpu_mtbf`.", key=("restart",))
        return self

    @property
    def pauses_served(self) -> bool:
        return self.mode == "blocking"

    def job(self, context: Context) -> CheckpointJob:
        trainer, served, gpus = self._trainer(context), context.served, len(context.ranks)
        model = self.model or (trainer.costs.recipe.model if trainer else None)
        size_bytes = self.size or STATE_BYTES * (model.parameters if model else 0)
        write = self._transfer(context, "write", size_bytes)
        mtbf_s = self.gpu_mtbf / gpus if self.gpu_mtbf else self.mtbf
        restart_s = DEFAULT_RESTART_S if self.restart is None else self.restart
        copy_s = size_bytes / gpus / (self.copy_bandwidth or DEFAULT_COPY_BYTES_PER_S)
        return CheckpointJob(
            schedule=write,
            mode=self.mode,
            gpus=gpus,
            targets=len(context.fabric.targets),
            copy_s=0.0 if self.pauses_served else copy_s,
            restore_s=float(context.try_out(self._transfer(context, "read", size_bytes))[0]),
            interval_s=self.interval,
            failures=Failures(mtbf_s, restart_s) if mtbf_s else None,
            step_s=served.alone_s if served else None,
            overlap=served.run_beside(write) if served and not self.pauses_served else None,
        )
