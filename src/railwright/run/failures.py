"""What a design's failures cost, and what further single failures would."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest

import numpy as np

from railwright.arrays import Floats, Ints, first_alike, sum_by
from railwright.design.design import Design
from railwright.errors import CutOffError
from railwright.fabric.failures.settings import LinkDown, SwitchDown, with_failures
from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric
from railwright.results.records import FailureCost, RankedFailure, WorkloadResult
from railwright.run.workload import KeptJobs, run_workload


def cost_against(healthy: WorkloadResult, result: WorkloadResult) -> FailureCost:
    return FailureCost(healthy_s=healthy.time_s, slowdown=result.measure[1] / healthy.measure[1])


def rank_failures(
    design: Design, fabric: Fabric, name: str, result: WorkloadResult, progress: Callable[[float], None]
) -> list[RankedFailure]:
    """Each is tried alone, from the start, on top of the design's own failures. The costliest comes first."""
    load, ranked = result.fabric_load, []
    role = next(role for role, network in fabric.roles.items() if network.graph is load.graph)
    candidates = list(islice(_candidates(load.graph, load.utilisation, role), design.simulation.rank_failures))
    kept: KeptJobs = {}
    for at, (part, failure) in enumerate(candidates):
        progress(at / len(candidates))
        time_s = slowdown = None
        try:
            damaged = with_failures(fabric, [*design.failures, failure], design.simulation.seed)
            other = run_workload(design, damaged, name, kept=kept)
            time_s, slowdown = other.time_s, other.measure[1] / result.measure[1]
        except CutOffError:
            pass
        entry = failure.model_dump(mode="json", exclude_defaults=True) | {"kind": failure.kind}
        ranked.append(RankedFailure(part=part, failure=entry, time_s=time_s, slowdown=slowdown))
    return sorted(ranked, key=lambda each: -(each.slowdown or np.inf))


def _candidates(graph: Graph, utilisation: Floats, role: str) -> Iterator[tuple[str, LinkDown | SwitchDown]]:
    """The switches of each tier and the links below each tier take turns, the busiest of each first."""
    cable_load = utilisation.reshape(-1, 2).max(axis=1)
    node_load = sum_by(graph.link_src, utilisation, graph.nodes)
    pair = graph.cable_ends[:, 0].astype(np.int64) * graph.nodes + graph.cable_ends[:, 1]
    first_of_pair = first_alike(pair) == np.arange(len(pair))

    def busiest(chosen: Ints, load: Floats) -> Ints:
        return chosen[np.argsort(-load[chosen], kind="stable")]

    def switches(tier: int) -> Iterator[tuple[str, LinkDown | SwitchDown]]:
        for node in busiest(np.flatnonzero(graph.tier == tier), node_load) if tier else ():
            name = graph.name(int(node))
            yield name, SwitchDown.model_validate({"switch": name, "network": role})

    def links(tier: int) -> Iterator[tuple[str, LinkDown | SwitchDown]]:
        # That a host with one link needs it is no news.
        spared = np.bincount(graph.link_src)[graph.cable_ends[:, 0]] > 1
        chosen = np.flatnonzero(first_of_pair & spared & (graph.tier[graph.cable_ends[:, 1]] == tier))
        for cable in busiest(chosen, cable_load):
            ends = [graph.name(int(node)) for node in graph.cable_ends[cable]]
            yield " – ".join(ends), LinkDown.model_validate({"link": ends, "network": role})

    turns = zip_longest(*(kind(tier) for tier in range(graph.tier.max(), -1, -1) for kind in (switches, links)))
    return (each for each in chain.from_iterable(turns) if each)
