"""What a workload's section may know beyond its own result."""

from dataclasses import dataclass

from railwright.results.fabric import FabricSummary


@dataclass(frozen=True)
class Context:
    fabric: FabricSummary
    per_flow: bool
    nics_per_server: float
