"""The schedule of one training step: gather the weights, run the pipeline, reduce the gradients, update."""

from dataclasses import dataclass

import numpy as np

from railwright.arrays import Ints
from railwright.errors import InputError
from railwright.schedule import ScheduleBuilder
from railwright.workloads.base import Context, Job
from railwright.workloads.collectives.communicator import Communicator
from railwright.workloads.roofline import gpu_for
from railwright.workloads.training.costs import Costs
from railwright.workloads.training.kernels import Kernels
from railwright.workloads.training.layout import lay_out
from railwright.workloads.training.memory import stage_parameters
from railwright.workloads.training.replication import Replication
from railwright.workloads.training.settings import Training
from railwright.workloads.training.stage import run_stage
from railwright.workloads.training.worker import Worker

MAX_OPERATIONS = 10_000_000


@dataclass(frozen=True)
class TrainingJob(Job):
    costs: Costs
    rank_group_stage: Ints
    """The pipeline stage of each rank group, or -1 for those outside the timeline's first replica."""
    passes: Ints
    """One row per pass of the first replica: whether it is forward, micro-batch, chunk, first and last operation."""
    gpu_hour_usd: float


def training_job(settings: Training, context: Context) -> TrainingJob:
    gpu = gpu_for(context, "training", settings.precision)
    costs = Costs(settings, Kernels(gpu, settings.framework), lay_out(settings, context.ranks), context.seed)
    return _training_step(context, costs)


def _training_step(context: Context, costs: Costs) -> TrainingJob:
    layout, builder = costs.layout, ScheduleBuilder()
    folds = folds_of(context, layout.ranks.reshape(-1, layout.ep, *layout.ranks.shape[1:]))
    _check_size(costs, len(folds))
    pipelines = [[Worker(builder, context, costs, ranks, stage) for stage in range(layout.pp)] for ranks in folds]
    replications = [Replication(builder, context, costs, stage) for stage in range(layout.pp)]

    for number, replication in enumerate(replications):
        run_stage(costs, number, [pipeline[number] for pipeline in pipelines], replication)
    for pipeline in pipelines:
        for stage in pipeline:
            for work, send in stage.sends.items():
                builder.depend(send, pipeline[work.chunk % layout.pp].passes[work][0])

    # Clipping needs the norm of all gradients, so no stage updates its weights before every one is done.
    stages = [stage for pipeline in pipelines for stage in pipeline]
    done = [*(last for stage in stages for last in stage.pending), *(part.last for part in replications)]
    barrier = _sum_tied_gradients(builder, context, costs, done)
    optimizer_s = [costs.optimizer_s(stage_parameters(costs, number)) for number in range(layout.pp)]
    for at, stage in enumerate(stages):
        builder.add(stage.rank_group, "optimizer", [barrier], optimizer_s[at % layout.pp])

    schedule = builder.build().with_stragglers(context.fabric.faults)
    rank_group_stage = np.full(len(schedule.rank_groups), -1)
    for number, (stage, replication) in enumerate(zip(pipelines[0], replications, strict=True)):
        rank_group_stage[[stage.rank_group, replication.rank_group]] = number
    passes = np.array([(*work, *ends) for stage in pipelines[0] for work, ends in stage.passes.items()])
    return TrainingJob(schedule, costs, rank_group_stage, passes, context.gpu_hour_usd)


def folds_of(context: Context, groups: Ints) -> list[Ints]:
    """Groups of replicas that share experts move as one, but a group with a slow GPU is on its own."""
    apart = (
        np.isin(groups, [each.rank for each in context.fabric.faults.stragglers]).reshape(len(groups), -1).any(axis=1)
    )
    apart |= not context.fold
    return [*groups[apart], *([] if apart.all() else [groups[~apart].reshape(-1, *groups.shape[2:])])]


def _sum_tied_gradients(builder: ScheduleBuilder, context: Context, costs: Costs, after: list[int | None]) -> int:
    """An operation that follows all of `after`, and joins the two copies of a tied embedding if there are two."""
    ranks = costs.layout.ranks
    if not costs.copied_parameters:
        return builder.add(builder.add_rank_group(ranks[0, 0]), "barrier", after, 0.0)
    pairs = np.stack((ranks[:, 0], ranks[:, -1]), axis=-1).reshape(-1, 2)
    size_bytes = costs.copied_parameters * costs.recipe.framework.gradient_bytes
    communicator = Communicator(builder, context, pairs)
    return communicator.add(builder.add_rank_group(pairs), "pp", after, "all_reduce", "auto", size_bytes)


def _check_size(costs: Costs, folds: int) -> None:
    parts = [costs.parts[part] for chunk in costs.layout.chunks for part in chunk]
    phases = [phase for part in parts for phase in (*part.forward, *part.backward)]
    operations = sum(2 + len(phase.traffic) for phase in phases) * costs.layout.microbatches * folds
    if operations > MAX_OPERATIONS:
        advice = "Set simulation.fold to true" if folds > 1 else "Use a smaller global_batch or a larger micro_batch"
        raise InputError(
            f"the step has about {operations:,} operations, over the limit of {MAX_OPERATIONS:,}. {advice}.",
            key=("global_batch",),
        )
