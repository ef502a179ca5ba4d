"""Why no layout was found, or none better than the design's."""

from collections.abc import Iterator, Sequence

from railwright.caller import setting
from railwright.results.records import Finding, Severity, Unmet
from railwright.studies.recommending.layouts.result import Layout
from railwright.units import format_bytes
from railwright.workloads.layouts import LayoutCandidate

_FULL = 0.95
"""Of a GPU's memory. Buffers and fragmentation, which are not counted, may well take the rest."""


def layout_findings(
    name: str,
    best: Layout | None,
    baseline: Layout | None,
    candidates: Sequence[Sequence[LayoutCandidate]],
    refusals: Sequence[str],
    misses: Sequence[Unmet],
    memory_bytes: int,
) -> Iterator[Finding]:
    def finding(rule: str, severity: Severity, message: str, fix: str) -> Finding:
        return Finding(rule=rule, severity=severity, message=message, fix=fix, workload=name)

    has = f"a GPU has {format_bytes(memory_bytes)}"
    if best is None and misses:
        nearest = min(misses, key=lambda each: each.shortfall)
        message = f"No layout qualifies, of {len(misses):,} simulated. With the nearest, {nearest.reason}."
        yield finding("nothing-qualifies", "error", message, "Change that workload, or place it apart from this job.")
    elif best is None and refusals:
        yield finding("no-layout", "error", f"No layout can be simulated: {refusals[0]}", "Fix that first.")
    elif best is None and (every := [candidate for each in candidates for candidate in each]):
        least = format_bytes(min(candidate.memory_bytes for candidate in every if candidate.fully_sharded))
        fix = "Use more GPUs, GPUs with more memory, or a shorter seq_len."
        yield finding("no-layout", "error", f"No layout fits: the smallest needs {least}, and {has}.", fix)
    elif best is None:
        message = "No layout divides these GPUs, the model's heads and the global batch evenly."
        yield finding("no-layout", "error", message, "Use a global_batch that is a multiple of the number of servers.")
    elif baseline and not baseline.fits:
        message = f"The design's own layout needs {format_bytes(baseline.memory_bytes['total'])}, and {has}."
        yield finding("gpu-memory", "warning", message, "Take the best layout, even if it is slower.")
    elif baseline and baseline.disqualified:
        message = f"With the design's own layout, {baseline.disqualified}."
        yield finding("disqualified", "warning", message, "Take the best layout, even if it is slower.")
    elif best is baseline:
        yield finding("no-gain", "info", "No layout is clearly faster than the design's own.", "Keep it.")
    if best and best.memory_bytes["total"] > _FULL * memory_bytes:
        message = f"The best layout needs {format_bytes(best.memory_bytes['total'])} without buffers, and {has}."
        lowered = setting("cluster.server.gpu.memory", f"{0.9 * memory_bytes / 1e6:.0f}MB")
        fix = f"Unless you have already left room, search again with {lowered}."
        yield finding("tight-memory", "warning", message, fix)
