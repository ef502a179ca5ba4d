"""What a cluster costs for each hour of work. Times the work's length, that is the money which studies rank by."""

from typing import NamedTuple

from railwright.design import Design
from railwright.planning.records import HOURS_PER_YEAR
from railwright.studies.runs.result import Cost


class Rate(NamedTuple):
    gpus: int
    gpu_hour_usd: float
    life_hours: float
    """Those over which the networks are paid off."""
    usd_per_hour: float
    """For the GPUs, and for the purchase and the energy of the networks."""


def rate_of(design: Design, cost: Cost) -> Rate:
    gpu_hour_usd, life_hours = design.costing.gpu_hour_usd, design.costing.years * HOURS_PER_YEAR
    networks = cost.cost_usd / life_hours + cost.energy_usd_per_year / HOURS_PER_YEAR
    return Rate(cost.gpus, gpu_hour_usd, life_hours, cost.gpus * gpu_hour_usd + networks)
