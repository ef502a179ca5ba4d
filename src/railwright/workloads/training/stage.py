"""One pipeline stage: its passes in order, with the data-parallel traffic woven in."""

from railwright.cancellation import checkpoint
from railwright.workloads.training.costs import Costs, PartCost
from railwright.workloads.training.pipeline import Pass, stage_order
from railwright.workloads.training.replication import NOTHING_QUEUED, Queued, Replication
from railwright.workloads.training.worker import Worker


def run_stage(costs: Costs, stage: int, workers: list[Worker], replication: Replication) -> None:
    layout, overlap, full = costs.layout, costs.recipe.framework.dp_overlap, costs.recipe.sharding == "full"
    visits = _visits(costs, stage)

    def pending() -> list[int]:
        return [operation for worker in workers for operation in worker.pending]

    gathers: dict[int, Queued] = {}
    if not full:
        first_uses = [(at, cost) for at, (work, cost, _) in enumerate(visits) if work.forward and work.microbatch == 0]
        gathers = {at: replication.gather(cost.parameters) for at, cost in first_uses}
        if not overlap:
            gathers = {0: Queued(replication.last)}
    reduced, postponed, owed_s = NOTHING_QUEUED, [], 0.0
    for at, (work, cost, ends_pass) in enumerate(visits):
        # Fully sharded weights are fetched for every use: with overlap, while the part before them runs.
        if full:
            for ahead in range(at, min(at + 1 + overlap, len(visits))):
                if ahead not in gathers:
                    _, coming, _ = visits[ahead]
                    gathers[ahead] = replication.gather(coming.parameters, pending())
        weights = gathers.pop(at, NOTHING_QUEUED).operation
        beside_s = overlap * (gathers.get(at + 1, NOTHING_QUEUED).kernel_s + reduced.kernel_s)
        phases = cost.forward if work.forward else cost.backward
        if beside_s and not full:
            # Charged here, it would fall on one micro-batch in every stage, and add up along the pipeline.
            owed_s, beside_s = owed_s + min(beside_s, sum(phase.compute_s for phase in phases)), 0.0
        for worker in workers:
            worker.run(work, phases, weights, beside_s)

        reduced = NOTHING_QUEUED
        if not work.forward and (full or work.microbatch == layout.microbatches - 1):
            if full or (overlap and at < len(visits) - 1):
                reduced = replication.reduce(cost.parameters, pending())
            else:
                postponed.append(cost.parameters)
        if ends_pass:
            for worker in workers:
                checkpoint()
                worker.send(work)
    # What compute lost on the way delays the last gradients, so it must not hide their reduction.
    if owed_s:
        for worker in workers:
            worker.share_processors(owed_s)
    for parameters in postponed:
        replication.reduce(parameters, pending())


def _visits(costs: Costs, stage: int) -> list[tuple[Pass, PartCost, bool]]:
    """Each pass through each part, and whether the pass ends there."""
    layout = costs.layout
    return [
        (work, costs.parts[part], at == len(layout.chunks[work.chunk]))
        for work in stage_order(stage, layout.pp, layout.virtual_stages, layout.microbatches)
        for at, part in enumerate(layout.chunks[work.chunk][:: 1 if work.forward else -1], start=1)
    ]
