"""Changes that might help a workload, before any is tried."""

from collections.abc import Iterator

from railwright.design.design import Design
from railwright.fabric.balancers import Ecmp
from railwright.fabric.network import Fabric
from railwright.fabric.topologies.clos import Clos
from railwright.results.capacity import oversubscribed
from railwright.results.fabric import FabricSummary
from railwright.results.findings.bottlenecks import (
    MANY_QUEUE_PAIRS,
    MORE_QUEUE_PAIRS,
    SLIGHT_LOSS,
    fabric_bottleneck,
    hashes_over_paths,
    shared_link_loss,
)
from railwright.results.findings.gains import Suggestion
from railwright.results.findings.nics import faster_nic, spray_suggestions
from railwright.results.findings.placement import refitted_domains
from railwright.results.records import WorkloadResult
from railwright.units import format_speed
from railwright.workloads.kinds import kind_named

SMALL_SHARE = 0.01
LARGE_FABRIC_LINKS = 250_000
"""Routing such a one again takes too long for a slight gain."""


def suggestions(
    design: Design, fabric: Fabric, summary: FabricSummary, name: str, result: WorkloadResult
) -> Iterator[Suggestion]:
    settings, topology = design.workloads[name], design.networks.backend.topology
    is_slight = shared_link_loss(result) < SLIGHT_LOSS
    if fabric_bottleneck(result) and not (is_slight and fabric.backend.graph.links > LARGE_FABRIC_LINKS):
        yield from _for_a_crowded_fabric(design, fabric, summary)
    if settings.placement != "packed":
        yield Suggestion("packed", "Pack the job's servers together", own={"placement": "packed"}, eases_network=True)
    yield from refitted_domains(result, fabric)
    if (result.network_wait_share or 0) > SMALL_SHARE and isinstance(topology, Clos):
        yield from _faster_links(fabric, topology)
    yield from kind_named(settings.kind).what_ifs(settings, result, fabric)


def _for_a_crowded_fabric(design: Design, fabric: Fabric, summary: FabricSummary) -> Iterator[Suggestion]:
    balancer = fabric.backend.balancer
    if hashes_over_paths(fabric):
        yield from spray_suggestions(fabric.backend)
        if isinstance(balancer, Ecmp) and balancer.queue_pairs < MANY_QUEUE_PAIRS:
            words = f"Use {MANY_QUEUE_PAIRS} queue pairs per connection"
            yield Suggestion("queue-pairs", words, design=MORE_QUEUE_PAIRS, only_balancing=True)
    topology, nics = design.networks.backend.topology, fabric.servers.server.nics
    found = oversubscribed(fabric.backend, design.networks.backend) if summary.oversubscription > 1 else None
    if found and found.changes:
        yield Suggestion("non-blocking", "Remove the oversubscription", design=found.changes)
    if isinstance(topology, Clos) and (topology.rails or nics) < nics:
        yield Suggestion("rails", "Give each NIC a rail of its own", design={"networks.backend.topology.rails": nics})


def _faster_links(fabric: Fabric, topology: Clos) -> Iterator[Suggestion]:
    speed_bps = 2 * fabric.backend.equipment.parts.link_bps
    if (nic := faster_nic(fabric.backend, speed_bps * topology.links_per_nic)) is not None:
        speed = format_speed(speed_bps)
        yield Suggestion("speed", f"Use {speed} links and NICs", design={"networks.backend.link.speed": speed} | nic)
