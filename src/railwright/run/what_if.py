"""Changes that might help a workload, and what each one really gains."""

from collections.abc import Iterator
from typing import NamedTuple

from railwright.design.assignments import key_part
from railwright.design.design import Design
from railwright.errors import InputError
from railwright.fabric.balancers import Ecmp
from railwright.fabric.network import Fabric, Network
from railwright.fabric.topologies.clos import Clos
from railwright.results.capacity import oversubscribed
from railwright.results.fabric import FabricSummary
from railwright.results.findings.bottlenecks import fabric_bottleneck, hashes_over_paths
from railwright.results.findings.parts import spraying
from railwright.results.findings.training import LARGE_SHARE
from railwright.results.records import WhatIf, WorkloadResult
from railwright.results.workloads.inference import InferenceResult
from railwright.results.workloads.storage import StorageResult
from railwright.results.workloads.training import TrainingResult
from railwright.run.variants import Baseline
from railwright.run.workload import ProgressCallback
from railwright.units import format_speed

MANY_QUEUE_PAIRS = 16  # As in the cluster that trained Llama 3.
SMALL_SHARE = 0.01


class Change(NamedTuple):
    name: str
    words: str
    set: dict[str, str | int]
    only_balancing: bool = False
    """Whether links, routes and jobs stay as they are."""


def suggestions(
    design: Design, fabric: Fabric, summary: FabricSummary, name: str, result: WorkloadResult
) -> list[Change]:
    changes = list(_for_a_crowded_fabric(design, fabric, summary)) if fabric_bottleneck(result) else []
    if design.workloads[name].placement != "packed":
        changes.append(
            Change("packed", "Pack the job's servers together", {f"workloads.{key_part(name)}.placement": "packed"})
        )
    if isinstance(result, InferenceResult):
        changes += _for_inference(name, result)
    if isinstance(result, StorageResult):
        changes += _for_storage(fabric, result)
    return changes + (list(_for_training(design, fabric, name, result)) if isinstance(result, TrainingResult) else [])


def _spray(network: Network) -> Change:
    changes = spraying(network)
    words = "Spray packets over all paths" + ", on NICs that can" * (len(changes) > 1)
    return Change("spray", words, {**changes}, only_balancing=True)


def _for_a_crowded_fabric(design: Design, fabric: Fabric, summary: FabricSummary) -> Iterator[Change]:
    balancing, balancer = "networks.backend.load_balancing", fabric.backend.balancer
    if hashes_over_paths(fabric):
        yield _spray(fabric.backend)
        if isinstance(balancer, Ecmp) and balancer.queue_pairs < MANY_QUEUE_PAIRS:
            many = {balancing: f"{{kind: ecmp, queue_pairs: {MANY_QUEUE_PAIRS}}}"}
            words = f"Use {MANY_QUEUE_PAIRS} queue pairs per connection"
            yield Change("queue-pairs", words, {**many}, only_balancing=True)
    topology, nics = design.networks.backend.topology, fabric.servers.server.nics
    found = oversubscribed(fabric.backend, design.networks.backend) if summary.oversubscription > 1 else None
    if found and found.changes:
        yield Change("non-blocking", "Remove the oversubscription", found.changes)
    if isinstance(topology, Clos) and (topology.rails or nics) < nics:
        yield Change("rails", "Give each NIC a rail of its own", {"networks.backend.topology.rails": nics})


def _for_training(design: Design, fabric: Fabric, name: str, result: TrainingResult) -> Iterator[Change]:
    backend, server = design.networks.backend, fabric.servers.server
    if result.network_wait_s > SMALL_SHARE * result.step_s and isinstance(backend.topology, Clos):
        speed_bps = 2 * fabric.backend.equipment.parts.link_bps
        speed, nic_bps = format_speed(speed_bps), speed_bps * backend.topology.links_per_nic
        faster: dict[str, str | int] = {"networks.backend.link.speed": speed}
        if server.nic and server.nic.speed < nic_bps:
            faster["cluster.server.nic.speed"] = format_speed(nic_bps)
        yield Change("speed", f"Use {speed} links and NICs", faster)
    if result.breakdown_s["bubble"] >= LARGE_SHARE * result.step_s:
        chunks, batch = 2 * result.parallel["virtual_stages"], 2 * result.global_batch
        interleave = {f"workloads.{key_part(name)}.parallel.virtual_stages": chunks}
        yield Change("interleave", f"Interleave {chunks} virtual stages", {**interleave})
        larger = {f"workloads.{key_part(name)}.global_batch": batch}
        yield Change("batch", f"Raise the global batch to {batch:,} if the recipe allows", {**larger})


def _for_inference(name: str, result: InferenceResult) -> Iterator[Change]:
    if not result.target or result.target.met >= result.target.wanted:
        return
    if result.precision != "fp8":
        yield Change(
            "fp8", "Serve in fp8 if the model's quality allows", {f"workloads.{key_part(name)}.precision": "fp8"}
        )
    tp = 2 * result.pools[-1].parallel["tp"]
    yield Change("tp", f"Use half as many replicas, with tp {tp}", {f"workloads.{key_part(name)}.parallel.tp": tp})


def _for_storage(fabric: Fabric, result: StorageResult) -> Iterator[Change]:
    hidden = result.step_s and result.mean_step_s and result.mean_step_s < result.step_s * (1 + SMALL_SHARE)
    if hidden and result.kind == "data_loading":
        return
    network = fabric.network("storage")
    if result.limited_by == "targets":
        targets = 2 * result.targets
        yield Change("targets", f"Use {targets:,} storage targets", {"networks.storage.targets": targets})
    if network is not fabric.backend and isinstance(network.balancer, Ecmp) and fabric_bottleneck(result, network.name):
        yield _spray(network)


def measure(baseline: Baseline, name: str, change: Change, progress: ProgressCallback) -> WhatIf | None:
    """None if the changed design cannot be built, or no longer meets a requirement that it met."""
    changes = [f"{key}={value}" for key, value in change.set.items()]
    try:
        rerun = baseline.rerun(progress, changes=changes, names=[name], same_jobs=change.only_balancing)[name]
    except InputError:
        return None
    if rerun.result.unmet and not rerun.baseline.unmet:
        return None
    return WhatIf(
        name=change.name, change=change.words, set=change.set, time_s=rerun.result.time_s, speedup=rerun.speedup
    )
