"""Who waits for whom in an iteration, the changes that might help, and the model's limits."""

from collections.abc import Iterator
from math import lcm

from railwright.fabric.network import Fabric
from railwright.results.findings.gains import Suggestion, tried_change, with_gain
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding
from railwright.units import format_bytes, format_seconds
from railwright.workloads.rl.result import RlResult
from railwright.workloads.rl.settings import Rl
from railwright.workloads.training.advice import LARGE_SHARE
from railwright.workloads.training.findings import gpu_memory

MOSTLY_BUSY = 0.75
WORTH_A_CHANGE = 0.01
"""Of an iteration."""


def findings(settings: Rl, result: RlResult, fabric: Fabric) -> Iterator[Finding]:
    if not result.trainer.fits:
        yield gpu_memory(result.trainer)
    if result.steps < 1:
        yield Finding(
            rule="rl-batch",
            severity="warning",
            message=f"An iteration's responses fill only {result.steps:.0%} of a training step, and are charged that "
            "share of it.",
            fix="Lower global_batch, or raise rollout.requests.count.",
        )
    length = result.steps * result.trainer.global_batch * settings.seq_len / result.responses
    if round(length) > settings.seq_len:
        yield Finding(
            rule="rl-sequence",
            severity="error",
            message=f"The mean prompt and response have {length:,.0f} tokens, and a training sequence only "
            f"{settings.seq_len:,}. The trainers' attention and memory are for the shorter.",
            fix="Raise seq_len to hold the longest.",
        )
    if not result.colocated and min(result.trainer_busy, result.rollout_busy) < MOSTLY_BUSY:
        fix: Fix = ["Move GPUs to the busier side with rollout.gpus."]
        if result.mode == "in_step":
            fix = ["Set ", {"mode": "async"}, "."]
        yield Finding(
            rule="rl-idle",
            severity="warning",
            message=f"The trainers work for {result.trainer_busy:.0%} of an iteration, and the rollout servers for "
            f"{result.rollout_busy:.0%}.",
            **advice(*_tried(result, "async") or _tried(result, "balance") or fix),
        )
    if (share := result.phases_s["update"] / result.time_s) >= LARGE_SHARE:
        fix = ["Set ", {"weight_update": "sharded"}] if settings.weight_update == "broadcast" else ["Use faster NICs"]
        yield Finding(
            rule="weight-update",
            severity="warning",
            message=f"Sending {format_bytes(result.update_bytes)} of weights to each rollout GPU takes "
            f"{format_seconds(result.phases_s['update'])}, {share:.0%} of an iteration.",
            **advice(*_tried(result, "sharded") or [*fix, ", or lower rollout.precision."]),
        )


def _tried(result: RlResult, name: str) -> Fix:
    tried = tried_change(result, name)
    return with_gain(result, tried) if tried and tried.speedup > 1 else []


def what_ifs(settings: Rl, result: RlResult, fabric: Fabric) -> Iterator[Suggestion]:
    if settings.weight_update == "broadcast" and result.phases_s["update"] > WORTH_A_CHANGE * result.time_s:
        yield Suggestion("sharded", "Send each rollout GPU only its own weights", own={"weight_update": "sharded"})
    if result.colocated:
        return
    if result.mode == "in_step":
        yield Suggestion("async", "Generate while training, if the recipe allows", own={"mode": "async"})
    elif (gpus := _balanced_gpus(settings, result, fabric)) != result.rollout_gpus:
        yield Suggestion("balance", f"Generate on {gpus:,} GPUs", own={"rollout.gpus": gpus})


def _balanced_gpus(settings: Rl, result: RlResult, fabric: Fabric) -> int:
    """Of the splits into whole replicas, the best if each side's time fell in proportion to its GPUs."""
    replica = result.trainer_gpus // result.trainer.parallel["dp"]
    unit = lcm(replica, settings.rollout.parallel.gpus, fabric.servers.server.gpus)
    trainers = [
        gpus
        for gpus in range(unit, result.gpus, unit)
        if (settings.global_batch or 0) % (gpus // replica * settings.micro_batch) == 0
    ]

    def slower_s(gpus: int) -> float:
        generating_s = result.phases_s["rollout"] * result.rollout_gpus / (result.gpus - gpus)
        return max(generating_s, result.training_s * result.trainer_gpus / gpus)

    return result.gpus - min([result.trainer_gpus, *trainers], key=slower_s)


def limits(settings: Rl, result: RlResult, fabric: Fabric) -> Iterator[str]:
    yield "Rollouts have one turn and share no prompts. Their traffic does not meet that of the trainers."
