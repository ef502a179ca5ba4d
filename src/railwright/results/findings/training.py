"""What holds a training step back."""

from collections.abc import Iterator

from railwright.results.findings.evidence import Evidence
from railwright.results.findings.gains import NOTICEABLE, gain_text, tried_change
from railwright.results.records import Finding
from railwright.results.workloads.training import TrainingResult
from railwright.units import format_bytes, format_seconds
from railwright.wording import listed

LARGE_SHARE = 0.10
"""Of a training step."""


def _trainings(evidence: Evidence) -> Iterator[tuple[str, TrainingResult]]:
    return ((name, result) for name, result in evidence.workloads.items() if isinstance(result, TrainingResult))


def network_wait(evidence: Evidence) -> Iterator[Finding]:
    for name, result in _trainings(evidence):
        if not result.network_wait_s:
            continue
        share = result.network_wait_s / result.step_s
        tried = [each for each in result.what_if if not any(key.startswith("workloads.") for key in each.set)]
        best = max(tried, key=lambda each: each.speedup, default=None)
        if best and best.speedup >= NOTICEABLE:
            fix = f"{best.change}{gain_text(result, best.name)}."
        else:
            fix = f"A perfect network would save at most {format_seconds(result.network_wait_s)} per step."
        yield Finding(
            rule="network-wait",
            severity="warning" if share >= LARGE_SHARE else "info",
            message=f"GPUs wait on the network for {share:.1%} of the step ({format_seconds(result.network_wait_s)}).",
            fix=fix,
            workload=name,
        )


def pipeline_bubble(evidence: Evidence) -> Iterator[Finding]:
    # Waiting for a slow GPU counts as bubble too, but no schedule mends that.
    for name, result in () if evidence.fabric.faults.stragglers else _trainings(evidence):
        if (share := result.breakdown_s["bubble"] / result.step_s) >= LARGE_SHARE:
            change = "interleave" if tried_change(result, "interleave") else "batch"
            tried = tried_change(result, change)
            yield Finding(
                rule="pipeline-bubble",
                severity="warning",
                message=f"With {result.microbatches} micro-batches on {result.parallel['pp']} stages, GPUs wait for "
                f"each other for {share:.1%} of the step.",
                fix=f"{tried.change}{gain_text(result, change)}." if tried else "Raise virtual_stages or global_batch.",
                workload=name,
            )


def gpu_memory(evidence: Evidence) -> Iterator[Finding]:
    for name, result in _trainings(evidence):
        if result.fits:
            continue
        total, activations = result.memory_bytes["total"], result.memory_bytes["activations"]
        settings = listed(f"{key}: {str(value).lower()}" for key, value in result.to_fit.items())
        for_weights = "tp, pp or ep" if result.active_parameters < result.parameters else "tp or pp"
        degrees = "tp, cp or pp" if activations > total / 2 else for_weights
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
