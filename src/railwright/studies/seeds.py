"""What in a design depends on its seed."""

from railwright.design import Design
from railwright.fabric.balancers import Ecmp, Flowlet
from railwright.workloads.collectives.sweep import Collective
from railwright.workloads.flows.settings import Flows
from railwright.workloads.training.settings import Training

SEED_KEY = "simulation.seed"
MAX_SEEDS = 100


def random_inputs(design: Design) -> list[str]:
    """In words. Without any, every seed gives the same result. What is not known to be fixed counts as random."""
    workloads = design.workloads.values()
    balancers = [each.load_balancing or each.transport.default_balancer for each in design.networks.named().values()]
    inputs = {
        "hashing": any(isinstance(each, Ecmp | Flowlet) for each in balancers),
        "per-packet events": design.simulation.engine == "packet",
        "placement": any(each.placement == "random" for each in workloads),
        "traffic": not all(map(_has_fixed_traffic, workloads)),
        "which links fail": any(each.kind == "random_links" for each in design.failures),
    }
    return [words for words, is_random in inputs.items() if is_random and workloads]


def _has_fixed_traffic(workload: object) -> bool:
    if isinstance(workload, Training):
        return not workload.model.experts
    return isinstance(workload, Collective) or (isinstance(workload, Flows) and workload.file is not None)


def seeds_after(design: Design, skipped: int, count: int) -> list[int]:
    """Counted on from the design's own."""
    return [(design.simulation.seed + at) % 2**63 for at in range(skipped, skipped + count)]
