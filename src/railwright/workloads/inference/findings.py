"""What holds an inference service back, and the changes that might help."""

from collections.abc import Iterator

import numpy as np

from railwright.fabric.network import Fabric
from railwright.results.findings.gains import Suggestion
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding, Value
from railwright.units import format_bytes, format_seconds
from railwright.wording import counted, listed
from railwright.workloads.inference.layout import ReplicaParallel
from railwright.workloads.inference.result import InferenceResult
from railwright.workloads.inference.settings import Inference

LARGE_SHARE = 0.2
"""Of the time to first token, or of a replica's busy time."""
ENOUGH_REQUESTS = 20
LIKELY_MILLISECONDS = {"ttft": 100, "tpot": 5, "latency": 2000}
"""Limits from so many seconds on were more likely meant in milliseconds, as serving benchmarks take them."""

LIMITS = {"ttft": "time to first token", "tpot": "time per token", "latency": "time to last token"}
PARTS = {
    "client_link": "on the client's link",
    "frontend": "in tokenizing and routing",
    "kv_fetch": "fetching the KV cache from its tiers",
    "queue": "waiting in the queue",
    "prefill": "in prefill",
    "decode_queue": "waiting for decode GPUs",
    "kv_transfer": "moving the KV cache",
    "handover": "in the handover to decode",
}
_OVERLAPPED: dict[str, str | int] = {"dispatch": "deepep", "two_batch_overlap": True}
_REMEDIES = {
    "client_link": "Serve from a nearer site (clients.rtt), or over a better link",
    "frontend": "Use a runtime with a faster frontend (runtime.request_overhead)",
    "kv_fetch": "Give the kv_tiers more bandwidth, or the faster ones more room",
    "queue": "Add replicas (gpus)",
    "prefill": "Raise parallel.tp",
    "decode_queue": "Raise disaggregate.decode_gpus",
    "kv_transfer": "Raise networks.backend.link.speed",
    "handover": "Remove `disaggregate`, or use a runtime with a faster handover (runtime.handover)",
}
_DISAGGREGATED_REMEDIES = _REMEDIES | {
    "queue": "Raise disaggregate.prefill_gpus",
    "prefill": "Raise disaggregate.prefill_parallel.tp",
}


def findings(settings: Inference, result: InferenceResult, fabric: Fabric) -> Iterator[Finding]:
    for rule in (_missed_target, _overloaded, _unsettled, _full_cache, _slow_kv_transfer, _slow_tiers, _spare_gpus):
        yield from rule(result)
    yield from _loose_target(result)
    yield from _replica_traffic(settings, result)
    yield from _failures_not_measured(result, fabric)


def what_ifs(settings: Inference, result: InferenceResult, fabric: Fabric) -> Iterator[Suggestion]:
    experts_wait = any(pool.network_wait > LARGE_SHARE and pool.parallel["ep"] > 1 for pool in result.pools)
    if experts_wait and settings.model_dump(include=set(_OVERLAPPED)) != _OVERLAPPED:
        yield Suggestion("overlap", "Use DeepEP with two-batch overlap", own=_OVERLAPPED, eases_network=True)
    if not result.unmet:
        return
    if result.precision == "bf16":
        yield Suggestion("fp8", "Serve in fp8 if the model's quality allows", own={"precision": "fp8"})
    tp = 2 * result.pools[-1].parallel["tp"]
    yield Suggestion("tp", f"Use half as many replicas, with tp {tp}", own={"parallel.tp": tp})


def _or_fp8(result: InferenceResult) -> Fix:
    return [", or set ", {"precision": "fp8"}] if result.precision == "bf16" else []


def _missed_target(result: InferenceResult) -> Iterator[Finding]:
    if not (target := result.target) or target.met >= target.wanted:
        return
    worst = min(target.met_each, key=lambda key: target.met_each[key])
    parts = result.ttft_breakdown_s
    unqueued = {key: time_s for key, time_s in parts.items() if key not in ("queue", "decode_queue")}
    # Replicas shorten only the queues.
    too_slow_alone = sum(unqueued.values()) > target.limits_s.get("ttft", np.inf)
    part = max(unqueued if too_slow_alone else parts, key=lambda key: parts[key])
    if worst == "ttft" or (worst == "latency" and result.ttft_s.mean > result.latency_s.mean / 2):
        remedies = _REMEDIES if len(result.pools) == 1 else _DISAGGREGATED_REMEDIES
        otherwise = [] if part in ("client_link", "frontend", "handover") else _or_fp8(result)
        spent = f". The mean request spends {format_seconds(parts[part])} {PARTS[part]}."
        fix = advice(remedies[part], *otherwise, spent)
    else:
        shared = ", set `disaggregate` so that prefill does not hold up decode" if len(result.pools) == 1 else ""
        fix = advice(f"Raise parallel.tp{shared}, or add replicas to make batches smaller.")
    yield Finding(
        rule="latency-target",
        severity="warning",
        message=f"{target.met:.1%} of requests meet the target, short of {target.wanted * 100:g}%. The {LIMITS[worst]} "
        f"is {format_seconds(getattr(result, f'{worst}_s').p99)} at the 99th percentile, against a limit of "
        f"{format_seconds(target.limits_s[worst])}.",
        **fix,
    )


def _loose_target(result: InferenceResult) -> Iterator[Finding]:
    limits_s = result.target.limits_s if result.target else {}
    if loose := {key: limit_s for key, limit_s in limits_s.items() if limit_s >= LIKELY_MILLISECONDS[key]}:
        meant: dict[str, Value] = {f"target.{key}": f"{limit_s:g}ms" for key, limit_s in loose.items()}
        allowed = listed(f"{limit_s:g} seconds as the {LIMITS[key]}" for key, limit_s in loose.items())
        yield Finding(
            rule="loose-target",
            severity="warning",
            message=f"The target allows {allowed}. A number without a unit is in seconds.",
            **advice("If you meant milliseconds, set ", meant, "."),
        )


def _overloaded(result: InferenceResult) -> Iterator[Finding]:
    if not result.offered_per_s or not (overload := _overload(result, result.offered_per_s)):
        return
    parts = result.ttft_breakdown_s
    pool = "decode" if parts["decode_queue"] > parts["queue"] else "prefill"
    key = "gpus" if len(result.pools) == 1 else f"disaggregate.{pool}_gpus"
    wait = format_seconds(float(np.median(np.array_split(result.each.queued_s, 4)[-1])))
    fix = f"Raise {key} about {max(overload, 1.1):.1f}-fold, or lower requests.rate."
    if result.target:
        fix += " That only keeps up with the load: the capacity search of `recommend` finds what the target needs."
    yield Finding(
        rule="overloaded",
        severity="warning",
        message=f"Requests arrive at {result.offered_per_s:.3g} a second and leave the queue at "
        f"{result.offered_per_s / overload:.3g}, so the wait grows to {wait} and beyond.",
        fix=fix,
    )


def _overload(result: InferenceResult, offered_per_s: float) -> float | None:
    """Arrivals over departures, if the queue keeps growing, unlike one that comes and goes with bursts."""
    if result.steady_state:
        return offered_per_s / result.requests_per_s if result.steady_state.overloaded else None
    if result.requests < ENOUGH_REQUESTS:
        return None
    sent_s, queued_s = (
        [float(np.median(quarter)) for quarter in np.array_split(times_s, 4)]
        for times_s in (result.each.sent_s, result.each.queued_s)
    )
    growth_s, last_s = queued_s[-1] - queued_s[0], float(result.each.sent_s[-1])
    if queued_s != sorted(queued_s) or growth_s <= max(0.05 * last_s, result.ttft_breakdown_s["prefill"]):
        return None
    # The run's own response rate would count the wait for the last long ones, when the replicas are nearly idle.
    return 1 + growth_s / ((sent_s[-1] - sent_s[0]) or last_s)


def _unsettled(result: InferenceResult) -> Iterator[Finding]:
    if (steady := result.steady_state) and not steady.settled and not steady.overloaded:
        yield Finding(
            rule="not-steady",
            severity="info",
            message=f"After {format_seconds(steady.warm_up_s)} of warm-up, latencies still swing over the "
            f"{format_seconds(steady.measured_s)} that were measured, as they do near a service's capacity.",
            fix="Leave more headroom, or set a large requests.count for a longer run.",
        )


def _failures_not_measured(result: InferenceResult, fabric: Fabric) -> Iterator[Finding]:
    if not (steady := result.steady_state):
        return
    start_s, end_s = steady.warm_up_s, steady.warm_up_s + steady.measured_s
    spans_s = [(each.start_s, each.end_s) for each in fabric.faults.cables]
    spans_s += [(each.start_s, each.end_s) for each in fabric.faults.stragglers]
    if any(last_s <= start_s or first_s >= end_s for first_s, last_s in spans_s):
        yield Finding(
            rule="failure-not-measured",
            severity="warning",
            message=f"The steady state was measured from {format_seconds(start_s)} to {format_seconds(end_s)}, and a "
            "failure lies outside that time. The figures do not show it.",
            fix="Move the failure there, or set requests.count to measure a whole run from its start.",
        )


def _full_cache(result: InferenceResult) -> Iterator[Finding]:
    for pool in result.pools:
        # A prefill replica fills its cache only with prompts that wait for the decode replicas.
        if pool.cache_was_full and pool.role != "prefill":
            message = f"Requests wait for room in the KV cache, which holds {pool.cache_tokens:,} tokens per replica "
            message += f"beside {format_bytes(pool.weight_bytes)} of weights per GPU."
            if pool.preemptions:
                message += f" It ran out {counted(pool.preemptions, 'time')}, and a request was prefilled again."
            narrower: Fix = [", or set ", {"kv_precision": "fp8"}] if result.kv_precision == "bf16" else []
            degree = "ep" if pool.parallel["ep"] > 1 else "tp"
            is_overloaded = result.steady_state and result.steady_state.overloaded
            first = "An overloaded service fills any cache, so add GPUs first. Then raise" if is_overloaded else "Raise"
            fix = advice(f"{first} parallel.{degree} to spread them", *_or_fp8(result) or narrower, ".")
            yield Finding(rule="kv-cache-full", severity="warning", message=message, **fix)


def _slow_kv_transfer(result: InferenceResult) -> Iterator[Finding]:
    moving_s = result.ttft_breakdown_s["kv_transfer"]
    if moving_s > LARGE_SHARE * result.ttft_s.mean:
        yield Finding(
            rule="kv-transfer",
            severity="warning",
            message=f"Moving the KV cache to the decode GPUs takes {format_seconds(moving_s)}, "
            f"{moving_s / result.ttft_s.mean:.0%} of the mean time to first token.",
            **advice(_REMEDIES["kv_transfer"], *_or_fp8(result), "."),
        )


def _slow_tiers(result: InferenceResult) -> Iterator[Finding]:
    for tier in result.kv_tiers:
        faster = "Add storage NICs, targets or host cores" if tier.tier == "storage" else "Give it more bandwidth"
        if tier.fetch_s and tier.recompute_s and tier.fetch_s > tier.recompute_s:
            yield Finding(
                rule="slow-kv-tier",
                severity="warning",
                message=f"A fetch from the {tier.tier} tier takes {format_seconds(tier.fetch_s)}, and an idle replica "
                f"would prefill the same tokens in {format_seconds(tier.recompute_s)}.",
                fix=f"{faster}, or remove kv_tiers.{tier.tier} if the GPUs have time to spare.",
            )
        if tier.skipped_writes > LARGE_SHARE:
            message = f"The {tier.tier} tier cannot keep up with writes, and misses {tier.skipped_writes:.0%} of them."
            yield Finding(rule="kv-tier-writes", severity="warning", message=message, fix=f"{faster}.")


def _replica_traffic(settings: Inference, result: InferenceResult) -> Iterator[Finding]:
    pool = max(result.pools, key=lambda each: each.network_wait)
    if pool.network_wait > LARGE_SHARE:
        fix: Fix = ["Keep parallel.tp and parallel.ep inside one domain, with parallel.pp between domains"]
        if pool.parallel["ep"] > 1 and not (settings.two_batch_overlap and settings.dispatch == "deepep"):
            fix = ["Set ", _OVERLAPPED, " to hide the experts' traffic behind compute"]
        yield Finding(
            rule="network-wait",
            severity="warning",
            message=f"A replica spans scale-up domains, and waits on the network for {pool.network_wait:.0%} of the "
            "time that it works.",
            **advice(*fix, ", or choose a cluster.server with a larger domain."),
        )


def _spare_gpus(result: InferenceResult) -> Iterator[Finding]:
    used = sum(pool.replicas * ReplicaParallel(**pool.parallel).gpus for pool in result.pools)
    if used < result.gpus:
        yield Finding(
            rule="spare-gpus",
            severity="info",
            message=f"Whole replicas fill {used:,} of the job's {result.gpus:,} GPUs. The rest do nothing.",
            fix="Make the number of GPUs a multiple of tp × pp × ep.",
        )
