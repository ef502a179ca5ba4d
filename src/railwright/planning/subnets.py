"""What a plan says about InfiniBand subnets: their sizes, why there are several, and when one is too large."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from railwright.catalog import Switch
from railwright.fabric.limits import has_addresses
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.fabric.subnets import MAX_ROUTED_LEAVES, UNICAST_LIDS
from railwright.fabric.topologies.base import Parts
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.planning.records import SubnetPlan
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding
from railwright.wording import counted

RULE = "ib-subnet-size"


def plan_subnets(network: Network) -> list[SubnetPlan]:
    if network.transport.kind != "infiniband":
        return []
    rows = enumerate(zip(*(column.tolist() for column in network.subnet_sizes), strict=True))
    return [
        SubnetPlan(name=f"{network.name}{at}", host_ports=ports, switches=switches, routers=routers, addresses=lids)
        for at, (ports, switches, routers, lids) in rows
        if lids
    ]


def subnets_routed(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    """Where the design did not ask for them."""
    graph, topology = network.final.graph, settings.topology
    if graph.subnet is None or not isinstance(topology, FatTreeSettings) or topology.subnets:
        return
    size = f"At {network.final.equipment.servers.gpus:,} GPUs, the" if network.phase else "The"
    each = " in each plane or rail" if len(network.final.subnet_sizes.lids) > graph.subnet.max() + 1 else ""
    yield Finding(
        rule=RULE,
        severity="info",
        message=f"{size} {network.name} network needs more than the {UNICAST_LIDS:,} addresses of an InfiniBand "
        f"subnet. It is split into {graph.subnet.max() + 1} subnets{each}, and the {graph.is_router.sum():,} switches "
        "of its top tier route between them.",
        fix="Buy managed switches as routers, and run NVIDIA's subnet manager in each subnet. Keep jobs that use SHARP "
        "inside one.",
    )


def subnets_without_manager(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    graph, topology = network.final.graph, settings.topology
    if graph.subnet is None or not isinstance(topology, FatTreeSettings) or network.equipment.parts.sites > 1:
        return
    if topology.manager_ports and not topology.free_ports:
        yield Finding(
            rule="ib-manager-ports",
            severity="warning",
            message=f"The {network.name} network's manager_ports lie on its last leaves, but each of its subnets needs "
            "a manager of its own.",
            **advice(
                "Set ",
                {f"networks.{network.name}.topology.free_ports": 1},
                " instead, or run the other managers on servers.",
            ),
        )


def subnet_too_large(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    if settings.protocol != "infiniband":
        return
    graph = network.graph
    leaves = np.count_nonzero(graph.tier == 1) // graph.planes
    if graph.component is not None:
        leaves //= int(graph.component.max()) + 1
    if (lids := network.subnet_sizes.lids.max()) > UNICAST_LIDS:
        message = f"needs {lids:,} addresses in one InfiniBand subnet, which has {UNICAST_LIDS:,}"
    elif graph.is_router.any() and leaves > MAX_ROUTED_LEAVES:
        message = f"has {leaves:,} leaves behind its InfiniBand routers, which can address {MAX_ROUTED_LEAVES:,}"
    else:
        return
    cause, fix = _why_not_split(network, settings)
    yield Finding(rule=RULE, severity="error", message=f"The {network.name} network {message}. {cause}", **advice(*fix))


def _gpus_with_addresses(topology: FatTreeSettings, parts: Parts) -> int:
    step = parts.servers.domain_size
    sizes = range(step, parts.servers.gpus, step)
    return bisect_left(sizes, True, key=lambda gpus: not has_addresses(topology, parts.for_gpus(gpus))) * step


def _why_not_split(network: Network, settings: NetworkSettings) -> tuple[str, Fix]:
    topology, parts, key = settings.topology, network.equipment.parts, f"networks.{network.name}"
    if not isinstance(topology, FatTreeSettings):
        return f"A {topology.kind} topology is not split.", ["Set ", {f"{key}.topology": "clos"}, ", or use Ethernet."]
    if topology.subnets:
        return f"The design asks for {counted(topology.subnets, 'subnet')}.", [f"Remove {key}.topology.subnets."]

    gpus = _gpus_with_addresses(topology, parts) if parts.sites == 1 else 0
    smaller: Fix = [f"Use Ethernet or {f'about {gpus:,}' if gpus else 'fewer'} GPUs"]
    if topology.kind == "clos" and parts.sites == 1 and not parts.targets:
        smaller = [*smaller, ", or set ", {f"{key}.topology": "rail_only"}, ", which makes each rail a subnet"]
    if parts.spine.subnets == 1:
        router = max(
            filter(lambda each: each.protocol, map(Switch.named, Switch.names())), key=lambda each: each.subnets
        )
        fix: Fix = ["Set ", {f"{key}.switch": router.label}, ". ", *smaller, "."]
        return f"The {parts.spine.label} cannot route between subnets.", fix
    most = f"The {parts.spine.label} routes between at most {parts.spine.subnets} subnets"
    if parts.sites > 1:
        return f"{most}, each of them a whole site.", [*smaller, ", or change cluster.sites.count."]
    return f"{most} with {MAX_ROUTED_LEAVES:,} leaves in all, and no such split fits.", [*smaller, "."]
