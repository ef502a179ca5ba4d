"""What synchronisation costs the islands, the changes that might help, and the model's limits."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.findings.gains import Suggestion, with_gain
from railwright.results.fixes import advice
from railwright.results.records import Finding
from railwright.units import format_seconds
from railwright.workloads.diloco.result import DilocoResult
from railwright.workloads.diloco.settings import OUTER_BYTES, Diloco
from railwright.workloads.training.advice import LARGE_SHARE
from railwright.workloads.training.findings import gpu_memory

WORTH_A_CHANGE = 0.01
"""Of the time."""


def findings(settings: Diloco, result: DilocoResult, fabric: Fabric) -> Iterator[Finding]:
    if not result.trainer.fits:
        yield gpu_memory(result.trainer)
    if (share := _waiting(result)) >= WORTH_A_CHANGE:
        fix = "Raise overlap_steps or inner_steps, lower outer_precision, or raise the topology's site_capacity."
        best = max(result.what_if, key=lambda each: each.speedup, default=None)
        yield Finding(
            rule="outer-wait",
            severity="warning" if share >= LARGE_SHARE else "info",
            message=f"The islands wait for each other for {share:.1%} of the time, as a synchronisation takes "
            f"{format_seconds(result.sync_s)}.",
            **advice(*with_gain(result, best) if best and best.is_gain else [fix]),
        )


def what_ifs(settings: Diloco, result: DilocoResult, fabric: Fabric) -> Iterator[Suggestion]:
    if _waiting(result) < WORTH_A_CHANGE:
        return
    steps = min(int(result.sync_s / result.inner_step_s) + 1, settings.inner_steps // settings.fragments)
    if steps > settings.overlap_steps:
        words = f"Go on training for {steps} of the steps during a synchronisation, if the recipe allows"
        yield Suggestion("overlap", words, own={"overlap_steps": steps})
    if OUTER_BYTES[settings.outer_precision] > 1:
        yield Suggestion("int8", "Send the changes in 8 bits", own={"outer_precision": "int8"})


def _waiting(result: DilocoResult) -> float:
    return result.breakdown_s["wait"] / result.time_s


def limits(settings: Diloco, result: DilocoResult, fabric: Fabric) -> Iterator[str]:
    yield "DiLoCo is timed for the same tokens: rarer synchronisation may need more of them for the same loss."
