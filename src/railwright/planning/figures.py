"""Working out the figures of a plan."""

from collections.abc import Iterable, Sequence

import numpy as np

from railwright.arrays import sum_by
from railwright.costing.bill import Item, ordered_as
from railwright.costing.settings import Costing, order_key
from railwright.fabric.measures.headroom import headroom_bytes, in_flight_bytes
from railwright.fabric.measures.paths import bisection_bps, longest_path
from railwright.fabric.network import Fabric, Network
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.planning.halls import racks_by_kind
from railwright.planning.records import BillLine, Blueprint, CountedNetwork, NetworkPlan, RackPlan, SiteLinks, Spend
from railwright.planning.subnets import plan_subnets
from railwright.results.fabric import counts_of


def bill_lines(network: str, items: Iterable[Item], costing: Costing) -> list[BillLine]:
    numbers = {order_key(name): number for name, number in costing.part_numbers.items()}
    return [
        BillLine(
            network=network,
            category=item.category,
            part=item.part,
            description=item.description,
            quantity=item.installed + item.spares(costing),
            spares=item.spares(costing),
            unit_cost_usd=round(item.price.usd, 2),
            unit_cost_range_usd=(round(item.price.low_usd, 2), round(item.price.high_usd, 2)),
            price_basis=item.price.basis,
            unit_power_w=item.power_w,
            part_number=numbers.get(ordered_as(item.category, item.part, item.description), ""),
        )
        for item in items
    ]


def spend_on(lines: Sequence[BillLine]) -> Spend:
    cost = sum(line.cost_usd for line in lines)
    low, high = (sum(line.quantity * line.unit_cost_range_usd[end] for line in lines) for end in (0, 1))
    estimated = sum(line.cost_usd for line in lines if line.price_basis == "estimate")
    return Spend(
        cost_usd=cost,
        cost_range_usd=(low, high),
        estimated_share=estimated / cost if cost else 0.0,
        power_w=sum(line.power_w for line in lines),
    )


def gpus_in_pod(network: Network) -> int:
    """Beneath the first spine of a fat tree."""
    graph, servers = network.graph, network.equipment.servers
    lower, upper = graph.cable_ends.T
    leaves = lower[upper == np.argmax(graph.tier == 2)]
    last_nic = int(lower[np.isin(upper, leaves) & (lower < servers.nics)].max())
    # Where each rail has spines of its own, the first spine sees only the first NIC of every period.
    nics = (last_nic // graph.rail_period + 1) * graph.rail_period
    return min(nics // servers.server.nics * servers.server.gpus, servers.gpus)


def _pods_in_group(network: Network) -> int:
    graph = network.graph
    assert graph.address_range is not None
    low, high = graph.address_range
    pod, group = ((high - low)[np.argmax(graph.tier == tier)] for tier in (2, 3))
    return int(group // pod)


def plan_network(blueprint: Blueprint, network: Network, lines: list[BillLine]) -> NetworkPlan:
    fabric, graph, hardware = blueprint.fabric, network.graph, network.equipment
    long, headroom = fabric.layout.between_sites(network.name, graph), headroom_bytes(network)[::2]
    path, sites = longest_path(network), None
    topology = blueprint.design.networks.named()[network.name].topology
    tree_tiers = 0
    if isinstance(topology, FatTreeSettings):
        tree_tiers = topology.tiers_needed(network.final.equipment.parts) or 0
    if long.any():
        pairs = hardware.parts.sites * (hardware.parts.sites - 1) // 2
        needed = np.maximum(headroom, in_flight_bytes(network)[::2])[long]
        sites = SiteLinks(
            links=long.sum() // pairs,
            capacity_bps=graph.cable_bps[long].sum() / pairs,
            distance_m=fabric.layout.site_distance_m,
            round_trip_s=2 * network.cable_delay_s[long].max(),
            buffer_bytes=sum_by(graph.cable_ends[long].reshape(-1), np.repeat(needed, 2)).max(),
        )
    return NetworkPlan(
        **dict(counts_of(graph)),
        **dict(spend_on(lines)),
        transceivers=sum(line.installed for line in lines if line.category == "transceiver"),
        topology=topology.kind,
        carries=[role for role, carrier in fabric.roles.items() if carrier is network],
        transport=network.transport.kind,
        link_bps=hardware.cable_bps.max(),
        planes=graph.planes,
        pod_gpus=gpus_in_pod(network.final) if tree_tiers > 2 else None,
        group_pods=_pods_in_group(network.final) if tree_tiers > 3 else None,
        dims=list(graph.dims),
        nics=hardware.servers.nics,
        targets=hardware.parts.targets,
        diameter=path.switches,
        hops=path.links,
        bisection_bps=bisection_bps(graph),
        latency_s=path.latency_s,
        longest_cable_m=graph.cable_length_m[~long].max(),
        headroom_bytes=headroom[~long].max(),
        sites=sites,
        subnets=plan_subnets(network),
    )


def plan_management(tiers: list[int], links: int, lines: list[BillLine]) -> CountedNetwork:
    switches = {"leaf": tiers[0]} | ({"spine": sum(tiers[1:])} if len(tiers) > 1 else {}) | {"total": sum(tiers)}
    return CountedNetwork(tiers=len(tiers), switches=switches, links=links, transceivers=0, **dict(spend_on(lines)))


def plan_racks(fabric: Fabric) -> RackPlan:
    layout = fabric.layout
    return RackPlan(
        racks=racks_by_kind(layout.kind),
        rows=np.count_nonzero(np.diff(layout.row, prepend=-1) | np.diff(layout.room, prepend=-1)),
        cooling=layout.cooling,
        limit_w=layout.power_limit_w,
        fullest_w=layout.power_w.max(),
        power_w=layout.power_w.sum(),
    )
