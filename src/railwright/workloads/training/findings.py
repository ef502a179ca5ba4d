"""What holds a training step back, and the changes that might help."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.findings.gains import network_remedy, tried_change, with_gain
from railwright.results.fixes import advice
from railwright.results.records import Finding
from railwright.schedule import HOST
from railwright.units import format_bytes, format_seconds
from railwright.workloads.training.advice import LARGE_SHARE, share_of
from railwright.workloads.training.fitting import are_savings
from railwright.workloads.training.result import TrainingResult
from railwright.workloads.training.settings import Training


def findings(settings: Training, result: TrainingResult, fabric: Fabric) -> Iterator[Finding]:
    if not result.fits:
        yield gpu_memory(result)
    if result.network_wait_s:
        yield _network_wait(result)
    # Waiting for a slow GPU counts as bubble too, but no schedule fixes that.
    if share_of(result, "bubble") >= LARGE_SHARE and not fabric.faults.stragglers:
        yield _pipeline_bubble(result)
    if share_of(result, HOST) >= LARGE_SHARE:
        yield _kernel_launches(result)


def _network_wait(result: TrainingResult) -> Finding:
    share = result.network_wait_share
    return Finding(
        rule="network-wait",
        severity="warning" if share >= LARGE_SHARE else "info",
        message=f"GPUs wait on the network for {share:.1%} of the step ({format_seconds(result.network_wait_s)}).",
        **advice(*network_remedy(result) or [_no_remedy(result)]),
    )


def _no_remedy(result: TrainingResult) -> str:
    at_most = f"A perfect network would save at most {format_seconds(result.network_wait_s)} per step."
    if any(tried.pays is False for tried in result.what_if):
        return f"{at_most} No change to it that was tried pays for itself."
    return at_most


def _pipeline_bubble(result: TrainingResult) -> Finding:
    # A larger batch changes the recipe, so it comes last.
    schedules = [each for each in result.what_if if each.name in ("zero-bubble", "interleave") and each.is_gain]
    tried = max(schedules, key=lambda each: each.speedup, default=tried_change(result, "batch"))
    return Finding(
        rule="pipeline-bubble",
        severity="warning",
        message=f"With {result.microbatches} micro-batches on {result.parallel['pp']} stages, GPUs wait for "
        f"each other for {share_of(result, 'bubble'):.1%} of the step.",
        **advice(*with_gain(result, tried) if tried else ["Raise virtual_stages or global_batch."]),
    )


def _kernel_launches(result: TrainingResult) -> Finding:
    tried = tried_change(result, "micro-batch")
    return Finding(
        rule="kernel-launches",
        severity="warning",
        message=f"Kernels are so short that GPUs wait for the CPU to launch them for {share_of(result, HOST):.1%} of "
        "the step. A faster GPU or network would gain little.",
        **advice(*with_gain(result, tried) if tried else ["Raise micro_batch, or lower tp or cp."]),
    )


def gpu_memory(result: TrainingResult) -> Finding:
    total, activations = result.memory_bytes["total"], result.memory_bytes["activations"]
    if result.to_fit:
        keys = {key: list(value) if isinstance(value, tuple) else value for key, value in result.to_fit.items()}
        fix = advice("Set ", keys, ", and it fits.")
        if are_savings(result.to_fit):
            message = f"Without savings that cost little time, the fullest GPU needs about {format_bytes(total)}"
            message += f" and has {format_bytes(result.gpu_memory_bytes)}."
            return Finding(rule="tight-memory", severity="warning", message=message, **fix)
    else:
        for_weights = "tp, pp or ep" if result.active_parameters < result.parameters else "tp or pp"
        degrees = "tp, cp or pp" if activations > total / 2 else for_weights
        fix = advice(f"Sharding and recomputation are not enough. Use more GPUs, and raise {degrees} in parallel.")
    return Finding(
        rule="gpu-memory",
        severity="error",
        message=f"The fullest GPU needs about {format_bytes(total)}, of which {format_bytes(activations)} is "
        f"activations, and has {format_bytes(result.gpu_memory_bytes)}. The times shown assume that it fits.",
        **fix,
    )
