"""Entangled pairs over a design's fibres, as a Railwright workload. The entry point in pyproject.toml names KIND."""

from railwright.plugin import WorkloadKind
from railwright_entanglement import findings, result, settings, view

KIND = WorkloadKind(
    settings=settings.Entanglement,
    result=result.result,
    describe=view.describe,
    blocks=view.blocks,
    findings=findings.findings,
    what_ifs=findings.what_ifs,
    limits=findings.limits,
)
