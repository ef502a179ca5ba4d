"""The `trace` kind."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.records import Finding, Remedy
from railwright.workloads.kinds import WorkloadKind, deferred
from railwright.workloads.traces.result import ReplayResult, replay_result
from railwright.workloads.traces.settings import Replay

_VIEW = "railwright.workloads.traces.view"


def _findings(settings: Replay, result: ReplayResult, fabric: Fabric) -> Iterator[Finding]:
    for rule, severity, message, fix, keys in result.notes:
        remedies = (Remedy.of(keys),) if keys else ()
        yield Finding(rule=rule, severity=severity, message=message, fix=fix, remedies=remedies)


def _limits(settings: Replay, result: ReplayResult, fabric: Fabric) -> Iterator[str]:
    if not settings.lists_flows:
        yield "A trace keeps its compute times, whatever the GPU, and its collectives follow NCCL's defaults."


TRACE = WorkloadKind(
    settings=Replay,
    job=deferred("railwright.workloads.traces.reading:replay_job"),
    result=replay_result,
    findings=_findings,
    limits=_limits,
    describe=deferred(f"{_VIEW}:describe"),
    blocks=deferred(f"{_VIEW}:blocks"),
)
