"""What is wrong with a design, with the number that shows it and the key to change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from railwright.analysis.capacity import nic_speed, oversubscribed
from railwright.analysis.fabric import FabricSummary
from railwright.analysis.findings.failures import failure_findings
from railwright.analysis.findings.inference import inference_findings
from railwright.analysis.findings.packets.pairs import has_many_paths
from railwright.analysis.findings.packets.rules import packet_findings
from railwright.analysis.findings.parts import nic_abilities, spraying
from railwright.analysis.findings.slowdown import slowdown_findings
from railwright.analysis.findings.storage import checkpoint_findings, data_loading_findings
from railwright.analysis.findings.unused import unused_settings
from railwright.analysis.records import Bottleneck, Finding, WhatIf, WorkloadResult, by_severity
from railwright.analysis.workloads.inference import InferenceResult
from railwright.analysis.workloads.replay import ReplayResult, replay_findings
from railwright.analysis.workloads.storage import CheckpointResult, DataLoadingResult
from railwright.analysis.workloads.training import TRAFFIC, TrainingResult
from railwright.fabric.balancers import OnePath
from railwright.fabric.network import Fabric
from railwright.spec.design import Design
from railwright.units import format_bytes, format_seconds

SLOWED_BELOW = 0.95
"""Of line rate."""
NOTICEABLE = 1.001
WORTH_A_WARNING = 1.02
"""Speed-ups."""
LARGE_SHARE = 0.10
"""Of a training step."""
_ONE_PATH = {"ecmp": "ECMP", "destination": "Routing by destination", "flowlet": "Flowlet switching"}


@dataclass(frozen=True)
class Evidence:
    design: Design
    fabric: Fabric
    summary: FabricSummary
    workloads: dict[str, WorkloadResult]


def fabric_bottleneck(result: WorkloadResult, network: str = "backend") -> Bottleneck | None:
    """The link between switches that slowed traffic most, if any did."""
    if not result.minds_the_network:
        return None
    slowed = [each for each in result.bottlenecks if each.between_switches and each.share_of_line_rate < SLOWED_BELOW]
    return min(
        (each for each in slowed if each.network == network), key=lambda each: each.share_of_line_rate, default=None
    )


def hashes_over_paths(fabric: Fabric) -> bool:
    backend = fabric.backend
    return isinstance(backend.balancer, OnePath) and has_many_paths(backend)


def _what_if(result: WorkloadResult, name: str) -> WhatIf | None:
    return next((each for each in result.what_if if each.name == name), None)


def _gain(result: WorkloadResult, name: str) -> str:
    tried = _what_if(result, name)
    if tried is None:
        return ""
    if tried.speedup < NOTICEABLE:
        return ", which gains nothing here"
    return f", which makes {result.measure[0]} {tried.speedup - 1:.1%} faster"


def _slowed(bottleneck: Bottleneck) -> str:
    traffic = bottleneck.traffic
    named = TRAFFIC | {"ep": "expert-parallel", "kv": "KV cache", "write": "checkpoint", "read": "data loading"}
    subject = f"{named[traffic]} traffic" if traffic in named else "a flow" if traffic == "flows" else traffic
    return f"{subject} runs at {bottleneck.share_of_line_rate:.0%} of line rate"


def _collision_cost(evidence: Evidence, result: WorkloadResult, worst: Bottleneck) -> float:
    """The speed-up that spraying gives: as measured, or else from the time that this run lost."""
    if sprayed := _what_if(result, "spray"):
        return sprayed.speedup
    share = worst.lost_share if worst.collided else 0.0
    if evidence.summary.oversubscription > 1 + 1e-9:
        share = min(share, 1 - 1 / worst.imbalance)
    if isinstance(result, TrainingResult):
        share = min(share, result.network_wait_s / result.step_s)
    return 1 / (1 - min(share, 0.999))


def _ecmp_collisions(evidence: Evidence) -> Iterator[Finding]:
    backend = evidence.fabric.backend
    for name, result in evidence.workloads.items():
        worst = fabric_bottleneck(result)
        if not (worst and hashes_over_paths(evidence.fabric)):
            continue
        # If spraying gains nothing, the link is short of capacity and the choice of paths is not to blame.
        if (speedup := _collision_cost(evidence, result, worst)) >= NOTICEABLE:
            changes = spraying(backend)
            if getattr(backend.transport, "recovery", None) == "go_back_n":
                changes["networks.backend.transport.recovery"] = "selective"
            settings = " and ".join(f"{key}: {value}" for key, value in changes.items())
            yield Finding(
                rule="ecmp-collisions",
                severity="info" if speedup < WORTH_A_WARNING else "warning",
                message=f"{_ONE_PATH[backend.balancer.kind]} puts {worst.flows:,} flow{'s' * (worst.flows > 1)} "
                f"on {worst.link}, so {_slowed(worst)}.",
                fix=f"Set {settings}{_gain(result, 'spray')}.",
                workload=name,
            )


def _oversubscribed(evidence: Evidence) -> Iterator[Finding]:
    if evidence.summary.oversubscription <= 1:
        return
    if not (found := oversubscribed(evidence.fabric.backend, evidence.design.networks.backend)):
        return
    fact, fix, _ = found
    slowed = {name: worst for name, result in evidence.workloads.items() if (worst := fabric_bottleneck(result))}
    for name, worst in slowed.items():
        result = evidence.workloads[name]
        tried = _what_if(result, "non-blocking")
        yield Finding(
            rule="oversubscribed",
            severity="info" if tried and tried.speedup < WORTH_A_WARNING else "warning",
            message=f"{fact}, and on {worst.link} {_slowed(worst)}.",
            fix=f"{fix}{_gain(result, 'non-blocking')}.",
            workload=name,
        )
    if not slowed:
        message = f"{fact}, which slows none of these workloads."
        yield Finding(rule="oversubscribed", severity="info", message=message, fix=f"{fix} if other traffic needs it.")


def _nics(evidence: Evidence) -> Iterator[Finding]:
    for network in evidence.fabric.scale_out:
        yield from nic_abilities(network)
        yield from nic_speed(network)


def _trainings(evidence: Evidence) -> Iterator[tuple[str, TrainingResult]]:
    return ((name, result) for name, result in evidence.workloads.items() if isinstance(result, TrainingResult))


def _network_wait(evidence: Evidence) -> Iterator[Finding]:
    for name, result in _trainings(evidence):
        if not result.network_wait_s:
            continue
        share = result.network_wait_s / result.step_s
        tried = [each for each in result.what_if if not any(key.startswith("workloads.") for key in each.set)]
        best = max(tried, key=lambda each: each.speedup, default=None)
        if best and best.speedup >= NOTICEABLE:
            fix = f"{best.change}{_gain(result, best.name)}."
        else:
            fix = f"A perfect network would save at most {format_seconds(result.network_wait_s)} per step."
        yield Finding(
            rule="network-wait",
            severity="warning" if share >= LARGE_SHARE else "info",
            message=f"GPUs wait on the network for {share:.1%} of the step ({format_seconds(result.network_wait_s)}).",
            fix=fix,
            workload=name,
        )


def _pipeline_bubble(evidence: Evidence) -> Iterator[Finding]:
    # Waiting for a slow GPU counts as bubble too, but no schedule mends that.
    for name, result in () if evidence.fabric.faults.stragglers else _trainings(evidence):
        if (share := result.breakdown_s["bubble"] / result.step_s) >= LARGE_SHARE:
            change = "interleave" if _what_if(result, "interleave") else "batch"
            tried = _what_if(result, change)
            yield Finding(
                rule="pipeline-bubble",
                severity="warning",
                message=f"With {result.microbatches} micro-batches on {result.parallel['pp']} stages, GPUs wait for "
                f"each other for {share:.1%} of the step.",
                fix=f"{tried.change}{_gain(result, change)}." if tried else "Raise virtual_stages or global_batch.",
                workload=name,
            )


def _unused_settings(evidence: Evidence) -> Iterator[Finding]:
    for network in evidence.fabric.scale_out:
        yield from unused_settings(network, evidence.design.networks.named()[network.name])


def _gpu_memory(evidence: Evidence) -> Iterator[Finding]:
    for name, result in _trainings(evidence):
        if result.fits:
            continue
        total, activations = result.memory_bytes["total"], result.memory_bytes["activations"]
        settings = " and ".join(f"{key}: {str(value).lower()}" for key, value in result.to_fit.items())
        degrees = "tp, cp or pp" if activations > total / 2 else "tp, pp or ep"
        yield Finding(
            rule="gpu-memory",
            severity="error",
            message=f"The fullest GPU needs about {format_bytes(total)}, of which {format_bytes(activations)} is "
            f"activations, and has {format_bytes(result.gpu_memory_bytes)}. The times shown assume that it fits.",
            fix=f"Set {settings}, and it fits."
            if settings
            else f"Sharding and recomputation are not enough. Use more GPUs, and raise {degrees} in parallel.",
            workload=name,
        )


_Result = TypeVar("_Result", bound=WorkloadResult)


def _of_each(
    kind: type[_Result], rule: Callable[[_Result], Iterator[Finding]]
) -> Callable[[Evidence], Iterator[Finding]]:
    """For a rule that needs only one workload's result."""

    def of_all(evidence: Evidence) -> Iterator[Finding]:
        for name, result in evidence.workloads.items():
            if isinstance(result, kind):
                yield from (finding.model_copy(update={"workload": name}) for finding in rule(result))

    return of_all


RULES: list[Callable[[Evidence], Iterator[Finding]]] = [
    _nics,
    _gpu_memory,
    lambda evidence: packet_findings(evidence.design, evidence.fabric, evidence.workloads),
    lambda evidence: failure_findings(evidence.workloads),
    _ecmp_collisions,
    _oversubscribed,
    _network_wait,
    _pipeline_bubble,
    _unused_settings,
    _of_each(ReplayResult, replay_findings),
    _of_each(InferenceResult, inference_findings),
    _of_each(CheckpointResult, checkpoint_findings),
    _of_each(DataLoadingResult, data_loading_findings),
    lambda evidence: slowdown_findings(evidence.workloads),
]


def find(evidence: Evidence) -> list[Finding]:
    findings = [finding for rule in RULES for finding in rule(evidence)]
    return by_severity(findings)
