"""What the rules of `simulate` look at."""

from dataclasses import dataclass

from railwright.design.design import Design
from railwright.fabric.network import Fabric
from railwright.results.fabric import FabricSummary
from railwright.results.records import WorkloadResult


@dataclass(frozen=True)
class Evidence:
    design: Design
    fabric: Fabric
    summary: FabricSummary
    workloads: dict[str, WorkloadResult]
