"""What a design's failures cost, and what further single failures would."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import numpy as np

from railwright.arrays import Floats, Ints, first_alike, sum_by
from railwright.errors import CutOffError
from railwright.fabric.failures.settings import LinkDown, SwitchDown, with_failures
from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Ideal
from railwright.results.records import FailureCost, RankedFailure, WorkloadResult
from railwright.run.variants import Baseline
from railwright.run.workload import ProgressCallback

SingleFailure = tuple[str, LinkDown | SwitchDown]
"""The name of a part, and its failure."""


def healthy_results(baseline: Baseline, progress: ProgressCallback) -> dict[str, WorkloadResult]:
    """Of each workload without the design's failures."""
    healthy = baseline.rerun(lambda task, done: progress(f"{task}, healthy", done), fabric=baseline.fabric.healthy)
    return {name: each.result for name, each in healthy.items()}


def failure_cost(result: WorkloadResult, healthy: WorkloadResult, fabric: Fabric) -> FailureCost:
    saw_queues = result.engine != "flow" or (result.engine_accuracy is not None and not result.engine_accuracy.error)
    unseen = [] if saw_queues or not result.bytes else list(dict.fromkeys(_unseen_on_flows(fabric)))
    return FailureCost(healthy_s=healthy.time_s, slowdown=result.slowdown_against(healthy), unseen=unseen)


def _unseen_on_flows(fabric: Fabric) -> Iterator[str]:
    if fabric.faults.port_overrides:
        yield "the drops and pauses at misconfigured ports"
    networks = {network.name: network for network in fabric.scale_out}
    for fault in fabric.faults.cables:
        network = networks[fault.network]
        if isinstance(network.transport, Ideal):
            continue
        if fault.storm:
            yield "the spread of a pause storm"
        elif fault.loss or (fault.speed_share == 0 and fault.start_s):
            yield "timeouts after lost packets"
        elif fault.speed_share == 0:
            yield "queues or deadlocks on the paths that are left"
        else:
            yield "queues and reordering at slow links"


def rank_failures(baseline: Baseline, name: str, progress: ProgressCallback) -> list[RankedFailure]:
    """Each is tried alone, from the start, on top of the design's own failures. The costliest comes first."""
    design = baseline.design
    load = baseline.results[name].fabric_load
    role = next(role for role, network in baseline.fabric.roles.items() if network.graph is load.graph)
    candidates = list(islice(_candidates(load.graph, load.utilisation, role), design.simulation.rank_failures))
    ranked: list[RankedFailure] = []

    def report(_: str, done: float) -> None:
        progress(f"{name}, failures", (len(ranked) + done) / len(candidates))

    for part, failure in candidates:
        entry = failure.model_dump(mode="json", exclude_defaults=True) | {"kind": failure.kind}
        try:
            damaged = with_failures(baseline.fabric, [*design.failures, failure], design.simulation.seed)
            rerun = baseline.rerun(report, fabric=damaged, names=[name], same_jobs=True)[name]
        except CutOffError:
            ranked.append(RankedFailure(part=part, failure=entry, time_s=None, slowdown=None))
        else:
            time_s, (_, timed_s) = rerun.result.time_s, rerun.result.timed
            ranked.append(
                RankedFailure(part=part, failure=entry, time_s=time_s, slowdown=rerun.slowdown, timed_s=timed_s)
            )
    return sorted(ranked, key=lambda each: -(each.slowdown or np.inf))


def _candidates(graph: Graph, utilisation: Floats, role: str) -> Iterator[SingleFailure]:
    """Round robin over the switches of each tier and the links below each tier, the busiest of each first."""
    cable_load = utilisation.reshape(-1, 2).max(axis=1)
    node_load = sum_by(graph.link_src, utilisation, graph.nodes)
    pair = graph.cable_ends[:, 0].astype(np.int64) * graph.nodes + graph.cable_ends[:, 1]
    first_of_pair = first_alike(pair) == np.arange(len(pair))

    def busiest(chosen: Ints, load: Floats) -> Ints:
        return chosen[np.argsort(-load[chosen], kind="stable")]

    def switches(tier: int) -> Iterator[SingleFailure]:
        if tier == 0:
            return
        for node in busiest(np.flatnonzero(graph.tier == tier), node_load):
            name = graph.name(int(node))
            yield name, SwitchDown.model_validate({"switch": name, "network": role})

    def links(tier: int) -> Iterator[SingleFailure]:
        # A host's only link is skipped: losing it always cuts the host off.
        redundant = np.bincount(graph.link_src)[graph.cable_ends[:, 0]] > 1
        chosen = np.flatnonzero(first_of_pair & redundant & (graph.tier[graph.cable_ends[:, 1]] == tier))
        for cable in busiest(chosen, cable_load):
            ends = [graph.name(int(node)) for node in graph.cable_ends[cable]]
            yield " – ".join(ends), LinkDown.model_validate({"link": ends, "network": role})

    rounds = zip_longest(*(kind(tier) for tier in range(graph.tier.max(), -1, -1) for kind in (switches, links)))
    return (each for each in chain.from_iterable(rounds) if each)
