"""From the settings of an inference workload to its job: requests, replicas and their traffic."""

from dataclasses import replace

import numpy as np

from railwright.arrays import Ints
from railwright.errors import InputError, Key, under
from railwright.formats.request_trace import RequestTrace
from railwright.schedule import ScheduleBuilder
from railwright.units import format_bytes
from railwright.workloads.base import Context
from railwright.workloads.inference.clients import no_delays
from railwright.workloads.inference.costs import Costs
from railwright.workloads.inference.kv_transfer import KvTransfer
from railwright.workloads.inference.layout import ReplicaParallel, Role
from railwright.workloads.inference.pool import PoolPlan
from railwright.workloads.inference.service import InferenceJob
from railwright.workloads.inference.settings import Inference
from railwright.workloads.inference.traffic import traffic_of
from railwright.workloads.roofline import Roofline, gpu_for

MAX_CHUNKS = 20_000_000


def inference_job(settings: Inference, context: Context) -> InferenceJob:
    roofline = Roofline(gpu_for(context, "inference", settings.precision), settings.runtime)
    lengths, link = (np.random.default_rng([context.seed, stream]) for stream in range(2))
    with under("requests"):
        trace = settings.requests.trace(lengths)
    if not settings.runtime.prefix_cache:
        trace = trace._replace(blocks=None)
    if (chunks := int(trace.input_tokens.sum()) // settings.runtime.batch_tokens) > MAX_CHUNKS:
        cause = f"the prompts make {chunks:,} chunks, over the limit of {MAX_CHUNKS:,}. Use fewer requests."
        raise InputError(cause, key=("requests",))
    builder = ScheduleBuilder()
    rank_group, plans, used = builder.add_rank_group(context.ranks), [], []
    for role, parallel, ranks, key in _pools(settings, context.ranks):
        costs = Costs(settings.model, parallel, settings.precision, roofline)
        with under(*key):
            parallel.check(settings.model)
            replicas = parallel.replicas(ranks, "the job" if role == "both" else f"{role}_gpus")
            _require_room(costs, trace, role)
        used.append(replicas[: len(trace.sent_s)])
        traffic, faults = traffic_of(context, builder, rank_group, costs, used[-1]), context.fabric.faults
        slowness = [faults.slowness(replica).tolist() for replica in used[-1]]
        plans.append(PoolPlan(role, costs, len(replicas), traffic, faults.straggler_edges_s.tolist(), slowness))
    kv_transfer = None
    if settings.disaggregate:
        kv_transfer = KvTransfer.of(builder, rank_group, used[0], used[1], plans[1].costs.kv_bytes_per_token)
    end = builder.add(rank_group, "end", [], 0.0)
    return InferenceJob(
        schedule=builder.build(),
        gpus=len(context.ranks),
        requests=trace,
        concurrency=settings.requests.concurrency,
        clients=settings.clients,
        delays=settings.clients.delays(trace, link) if settings.clients else no_delays(len(trace.sent_s)),
        target=settings.target,
        pools=plans,
        kv_transfer=kv_transfer,
        end_template=end,
    )


def _pools(settings: Inference, ranks: Ints) -> list[tuple[Role, ReplicaParallel, Ints, Key]]:
    """Each with the key that sets its parallelism."""
    if not (pools := settings.disaggregate):
        return [("both", settings.parallel, ranks, ("parallel",))]
    if (needed := pools.prefill_gpus + pools.decode_gpus) > len(ranks):
        cause = f"prefill and decode need {needed:,} GPUs together, and the job has {len(ranks):,}."
        raise InputError(cause, key=("disaggregate",))
    key = ("disaggregate", "prefill_parallel") if pools.prefill_parallel else ("parallel",)
    return [
        ("prefill", pools.prefill_parallel or settings.parallel, ranks[: pools.prefill_gpus], key),
        ("decode", settings.parallel, ranks[pools.prefill_gpus : needed], ("parallel",)),
    ]


def _require_room(costs: Costs, trace: RequestTrace, role: Role) -> None:
    longest = int((trace.input_tokens + (role != "prefill") * trace.output_tokens).max())
    if costs.cache_tokens >= longest:
        return
    weights = f"the weights take {format_bytes(round(costs.weight_bytes))} of the "
    weights += f"{format_bytes(round(costs.usable_bytes))} that each GPU can give"
    if costs.cache_tokens > 0:
        weights += f", which leaves a KV cache of {costs.cache_tokens:,} tokens for a request of {longest:,}"
    raise InputError(f"{weights}. {_larger_replica(costs, longest)}")


def _larger_replica(costs: Costs, longest: int) -> str:
    for factor in (2**power for power in range(1, 8)):
        for degree in ("ep", "tp", "pp"):
            wider = getattr(costs.parallel, degree) * factor
            parallel = costs.parallel.model_copy(update={degree: wider})
            try:
                parallel.check(costs.model)
            except InputError:
                continue
            if replace(costs, parallel=parallel).cache_tokens >= longest:
                return f"It fits with {degree}: {wider}."
    return "Use GPUs with more memory, or shorter requests."
