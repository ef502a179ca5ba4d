"""What running beside other jobs costs a job."""

from collections.abc import Iterator, Mapping

from railwright.results.records import Finding, WorkloadResult
from railwright.units import format_seconds
from railwright.wording import listed

NOTICEABLE_SLOWDOWN = 1.05
BRIEF_OVERLAP = 0.5


def _remedy(result: WorkloadResult) -> str:
    if result.contention_fix:
        return result.contention_fix
    if result.bottlenecks and not result.bottlenecks[0].between_switches:
        return "Give the jobs GPUs and NICs of their own."
    return "Keep jobs under leaves of their own (placement: packed), or add uplinks."


def slowdown_findings(results: Mapping[str, WorkloadResult]) -> Iterator[Finding]:
    computing = [name for name, result in results.items() if result.computes]
    duration_key = next((result.duration_key for result in results.values() if result.duration_key), None)
    for name, result in results.items():
        if not (shared := result.concurrency) or not result.slowdown:
            continue
        if name in computing and (rivals := [other for other in shared.shares_gpus_with if other in computing]):
            yield Finding(
                rule="shared-gpus",
                severity="warning",
                message=f"This job computes on the same GPUs as {listed(rivals)}. Jobs share only links here, so "
                "each gets those GPUs and their memory in full.",
                fix="Give each job `gpus`, or `ranks` of its own.",
                workload=name,
            )
        if result.slowdown > NOTICEABLE_SLOWDOWN:
            worst = result.bottlenecks[0] if result.bottlenecks else None
            where = f" It loses most on {worst.link}." if worst else ""
            yield Finding(
                rule="noisy-neighbour",
                severity="warning",
                message=f"Beside the other jobs, {result.measure[0]} takes {result.slowdown:.2f} times as long.{where}",
                fix=_remedy(result),
                workload=name,
            )
        if shared.overlap < BRIEF_OVERLAP and duration_key and not result.duration_key:
            yield Finding(
                rule="brief-overlap",
                severity="info",
                message=f"The other traffic ends after {shared.overlap:.1%} of this job's run, so its slowdown is less "
                "than steady traffic would cause.",
                fix=f"Shorten this job, or raise the background's {duration_key} to {format_seconds(result.time_s)}.",
                workload=name,
            )
