"""Results of the `inference` workload."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, InstanceOf

from railwright.arrays import Flags, Floats
from railwright.results.records import Record, Statistics, Unmet, WorkloadResult
from railwright.workloads.inference.layout import Role
from railwright.workloads.inference.pool import Pool
from railwright.workloads.inference.service import InferenceJob
from railwright.workloads.inference.settings import Inference, Target
from railwright.workloads.run import Run

NOTICEABLE_SHARE = 0.05


class PoolLoad(Record):
    """The replicas with one role."""

    role: Role
    replicas: int
    parallel: dict[str, int]
    busy: float
    """The share of the run for which the mean replica had work."""
    network_wait: float
    """The share of that time spent on traffic that left its scale-up domain."""
    mean_batch: float
    """Requests in decode that one iteration advanced."""
    weight_bytes: int
    """On one GPU."""
    cache_tokens: int
    """The KV cache of one replica."""
    cache_peak: float
    """The most of it that requests ever held."""
    cache_was_full: bool
    """Whether a request had to wait for room in it."""


class Attainment(Record):
    limits_s: dict[str, float]
    wanted: float
    met: float
    """The share of requests within all limits."""
    met_each: dict[str, float]
    goodput_per_s: float
    """Those requests, per second."""


@dataclass(frozen=True)
class EachRequest:
    sent_s: Floats
    queued_s: Floats
    ttft_s: Floats
    tpot_s: Floats
    """NaN for an output of one token."""
    latency_s: Floats


class InferenceResult(WorkloadResult):
    computes: ClassVar[bool] = True
    has_phases: ClassVar[bool] = False

    kind: Literal["inference"] = "inference"
    model: str | None
    """Its name in the catalog, if it has one."""
    precision: str
    gpus: int
    requests: int
    offered_per_s: float | None
    """The rate at which requests were sent, unless each waited for a response."""
    requests_per_s: float
    input_tokens: int
    output_tokens: int
    tokens_per_s: float
    """Of output."""
    ttft_s: Statistics
    """Time to first token, from when the client sends."""
    tpot_s: Statistics | None
    """Per request, the mean time for each further token. None if no output has two."""
    latency_s: Statistics
    ttft_breakdown_s: dict[str, float]
    """Of the mean request: `client_link`, `queue`, `prefill`, `decode_queue` and `kv_transfer`."""
    prefix_hits: float
    """The share of prompt tokens that were found in the cache."""
    rtt_s: float | None
    pools: list[PoolLoad]
    target: Attainment | None
    each: InstanceOf[EachRequest] = Field(exclude=True, repr=False)

    @property
    def minds_the_network(self) -> bool:
        kv_transfer = self.ttft_breakdown_s["kv_transfer"] / self.ttft_s.mean
        return max(kv_transfer, *(pool.network_wait for pool in self.pools)) > NOTICEABLE_SHARE

    @property
    def unmet(self) -> Unmet | None:
        target = self.target
        if not target or target.met >= target.wanted:
            return None
        reason = f"misses its latency target: {target.met:.1%} of requests meet it, short of {target.wanted * 100:g}%"
        return Unmet("latency-target", reason, 1 - target.met / target.wanted)

    @property
    def distribution(self) -> Statistics:
        return self.latency_s

    @property
    def measure(self) -> tuple[str, float]:
        return "the mean request", self.latency_s.mean


def inference_result(settings: Inference, run: Run[InferenceJob]) -> InferenceResult:
    job = run.job
    assert job.service, "the job has not run"
    log, outputs, costs = job.service.log, job.requests.output_tokens, job.pools[0].costs
    sent, arrived, started, prefilled = map(np.array, (log.sent_s, log.arrived_s, log.started_s, log.prefilled_s))
    sending, first = np.array(log.sending_s), np.array(log.first_token_s)
    first_seen, last_seen = np.array(log.first_seen_s), np.array(log.last_seen_s)
    parts = {
        "client_link": arrived - sent + first_seen - first,
        "queue": started - arrived,
        "prefill": prefilled - started,
        "decode_queue": sending - prefilled,
        "kv_transfer": first - sending,
    }
    streams, time_s = outputs > 1, float(last_seen.max())
    tpot_s = np.divide(last_seen - first_seen, outputs - 1, out=np.full(len(sent), np.nan), where=streams)
    each = EachRequest(sent, parts["queue"] + parts["decode_queue"], first_seen - sent, tpot_s, last_seen - sent)
    return InferenceResult(
        model=costs.model.name or costs.model.base,
        precision=costs.precision,
        gpus=job.gpus,
        requests=len(sent),
        offered_per_s=(len(sent) - 1) / sent[-1] if sent[-1] and not job.concurrency else None,
        requests_per_s=len(sent) / time_s,
        input_tokens=job.requests.input_tokens.sum(),
        output_tokens=outputs.sum(),
        tokens_per_s=outputs.sum() / time_s,
        ttft_s=Statistics.of(each.ttft_s),
        tpot_s=Statistics.of(tpot_s[streams]) if streams.any() else None,
        latency_s=Statistics.of(each.latency_s),
        ttft_breakdown_s={part: times_s.mean() for part, times_s in parts.items()},
        prefix_hits=sum(log.cached_tokens) / job.requests.input_tokens.sum(),
        rtt_s=job.clients.rtt if job.clients else None,
        pools=[_load(pool, time_s) for pool in job.service.pools],
        target=_attainment(job.target, each, time_s) if job.target else None,
        each=each,
        **run.common_fields(time_s),
    )


def _load(pool: Pool, time_s: float) -> PoolLoad:
    costs, batches = pool.plan.costs, [worker.batch for worker in pool.workers]
    return PoolLoad(
        role=pool.plan.role,
        replicas=pool.plan.replicas,
        parallel=costs.parallel.model_dump(),
        busy=pool.busy_s / (pool.plan.replicas * costs.parallel.pp * time_s),
        network_wait=pool.network_s / pool.busy_s if pool.busy_s else 0.0,
        mean_batch=sum(each.decode_tokens for each in batches) / max(sum(b.decode_iterations for b in batches), 1),
        weight_bytes=round(costs.weight_bytes),
        cache_tokens=batches[0].capacity_tokens * costs.parallel.pp,
        cache_peak=max(each.peak_tokens / each.capacity_tokens for each in batches),
        cache_was_full=any(each.cache_was_full for each in batches),
    )


def _attainment(target: Target, each: EachRequest, time_s: float) -> Attainment:
    limits_s = target.model_dump(exclude={"share"}, exclude_none=True)
    within: dict[str, Flags] = {key: ~(getattr(each, f"{key}_s") > limit_s) for key, limit_s in limits_s.items()}
    good = np.logical_and.reduce(list(within.values()))
    return Attainment(
        limits_s=limits_s,
        wanted=target.share,
        met=good.mean(),
        met_each={key: flags.mean() for key, flags in within.items()},
        goodput_per_s=good.sum() / time_s,
    )
