"""The data-parallel traffic of one pipeline stage."""

from collections.abc import Sequence
from typing import NamedTuple

from railwright.schedule import ScheduleBuilder
from railwright.workloads.base import Context
from railwright.workloads.collectives.communicator import Communicator
from railwright.workloads.collectives.operations import Op
from railwright.workloads.roofline import VALUE_BYTES
from railwright.workloads.training.costs import Costs, Parameters


class Queued(NamedTuple):
    operation: int | None = None
    kernel_s: float = 0.0
    """See `Communicator.kernel_s`."""


NOTHING_QUEUED = Queued()


class Replication:
    """One collective per part of the model, queued on one stream as frameworks do."""

    def __init__(self, builder: ScheduleBuilder, context: Context, costs: Costs, stage: int) -> None:
        layout = costs.layout
        self.rank_group = builder.add_rank_group(layout.ranks[:, stage])
        self._dense, self._experts = (
            Communicator(builder, context, groups) if groups.shape[1] > 1 else None
            for groups in (layout.holders(stage, 1), layout.holders(stage, layout.ep))
        )
        self._gradient_bytes, self._sharded = costs.recipe.framework.gradient_bytes, costs.recipe.sharding != "none"
        self._apart = layout.ep > 1
        self.last: int | None = None

    def gather(self, parameters: Parameters, after: Sequence[int] = ()) -> Queued:
        """Each GPU updates only its shard of the weights, and fetches the rest."""
        return self._queue("all_gather", parameters, VALUE_BYTES, after) if self._sharded else NOTHING_QUEUED

    def reduce(self, parameters: Parameters, after: Sequence[int]) -> Queued:
        return self._queue("reduce_scatter" if self._sharded else "all_reduce", parameters, self._gradient_bytes, after)

    def _queue(self, op: Op, parameters: Parameters, value_bytes: int, after: Sequence[int]) -> Queued:
        queued = NOTHING_QUEUED
        counts = parameters if self._apart else Parameters(sum(parameters))
        for communicator, count in zip((self._dense, self._experts), counts, strict=True):
            if communicator and count:
                self.last = communicator.add(
                    self.rank_group, "dp", [self.last, *after], op, "auto", count * value_bytes
                )
                queued = Queued(self.last, queued.kernel_s + communicator.kernel_s(op, count * value_bytes))
        return queued
