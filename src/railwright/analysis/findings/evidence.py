"""What the rules of `simulate` look at."""

from dataclasses import dataclass

from railwright.analysis.fabric import FabricSummary
from railwright.analysis.records import WorkloadResult
from railwright.fabric.network import Fabric
from railwright.spec.design import Design


@dataclass(frozen=True)
class Evidence:
    design: Design
    fabric: Fabric
    summary: FabricSummary
    workloads: dict[str, WorkloadResult]
