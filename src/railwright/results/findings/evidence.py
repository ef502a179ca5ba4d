"""What the rules of `simulate` look at."""

from dataclasses import dataclass

from railwright.engine.settings import Simulation
from railwright.fabric.network import Fabric
from railwright.fabric.settings import Networks
from railwright.results.fabric import FabricSummary
from railwright.results.records import WorkloadResult


@dataclass(frozen=True)
class Evidence:
    networks: Networks
    simulation: Simulation
    fabric: Fabric
    summary: FabricSummary
    workloads: dict[str, WorkloadResult]
