"""What the storage workloads share: a transfer striped over all targets, perhaps for a training job."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from railwright.arrays import Floats, Ints
from railwright.errors import InputError
from railwright.schedule import Pattern, Schedule, ScheduleBuilder, Transfers
from railwright.workloads.base import Context, WorkloadSettings
from railwright.workloads.training.step import TrainingJob

MAX_SIZE_BYTES = 2**60
MAX_CONNECTIONS = 20_000_000


class StorageWorkload(WorkloadSettings):
    training: str | None = None
    """The name of a training workload that this serves. It uses that job's GPUs, and reports its cost to the step."""
    stripes: int = Field(4, ge=1, le=256)
    """Over how many connections, to different targets where there are enough, each NIC spreads its data."""

    @model_validator(mode="after")
    def _check_placement(self) -> Self:
        if self.training is not None and self.placement_key:
            cause = "cannot stand beside `training`, whose GPUs this uses. Remove one of them."
            raise InputError(cause, key=(self.placement_key,))
        return self

    @property
    def serves(self) -> str | None:
        return self.training

    @staticmethod
    def _trainer(context: Context) -> TrainingJob | None:
        if context.served is None:
            return None
        assert isinstance(context.served.job, TrainingJob)
        return context.served.job

    def _transfer(self, context: Context, direction: Literal["write", "read"], size_bytes: float) -> Schedule:
        """One operation, in which every GPU has an equal part, and so has every target."""
        host = context.fabric.network("storage").host_of_rank[context.ranks]
        _, first, gpus = np.unique(host, return_index=True, return_counts=True)
        targets = context.fabric.targets
        nic, target, share = _evenly(gpus, len(targets))
        if len(nic) * self.stripes > MAX_CONNECTIONS:
            cause = f"{len(nic) * self.stripes:,} connections are over the limit of {MAX_CONNECTIONS:,}."
            raise InputError(cause, key=("stripes",))
        stripe = np.arange(self.stripes)[:, None]
        target = (target + stripe * len(targets) // self.stripes) % len(targets)
        ends = np.broadcast_to(context.ranks[first][nic], target.shape), targets[target]
        src, dst = ends if direction == "write" else ends[::-1]
        stripes = Transfers.of(
            Pattern.TOGETHER, src, dst, network="storage", share=share / self.stripes, connection=stripe
        )
        builder = ScheduleBuilder()
        builder.add(builder.add_rank_group(context.ranks), direction, [], 0.0, builder.add_set(stripes), size_bytes)
        return builder.build()


def _evenly(gpus: Ints, targets: int) -> tuple[Ints, Ints, Floats]:
    """Lays the NICs' data end to end and cuts it into one part per target. Gives each piece's NIC, target and share."""
    total = int(gpus.sum())
    nic_ends, target_ends = np.cumsum(gpus) * targets, np.arange(1, targets + 1) * total
    ends = np.union1d(nic_ends, target_ends)
    return np.searchsorted(nic_ends, ends), np.searchsorted(target_ends, ends), np.diff(ends, prepend=0) / ends[-1]
