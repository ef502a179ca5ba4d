"""The part of the final fabric that stands after a phase of the build.

A phase is cut out of the final fabric and never designed anew, so no rack, cable, port or name moves as it grows.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from railwright.arrays import Flags, Ints, expand, run_starts
from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric, Network, Phase
from railwright.fabric.scale_up import scale_up_network
from railwright.fabric.topologies.wiring import first_groups

MIN_FAN = 2  # So that a switch keeps a way up when one above it fails.


def phase_of(final: Fabric, gpus: int) -> Fabric:
    if gpus == final.servers.gpus:
        return final
    servers = replace(final.servers, gpus=gpus)
    networks = {network.name: _network(network, gpus) for network in final.scale_out}
    numbers = servers.among(final.servers, final.backend.equipment.parts.sites)
    return replace(
        final,
        servers=servers,
        scale_up=scale_up_network(servers, servers.server.scale_up, numbers) if servers.server.scale_up else None,
        roles={role: networks[network.name] for role, network in final.roles.items()},
        layout=final.layout.holding(numbers, {name: network.final_nodes for name, network in networks.items()}),
        grows_to=final,
    )


def _network(final: Network, gpus: int) -> Network:
    hardware = final.equipment
    if hardware.servers.gpus == gpus:  # A torus or a link table, which the room of another network does not enlarge.
        return final
    parts = hardware.parts.for_gpus(gpus)
    is_built = _needed(final.graph, parts.hosts_among(hardware.parts), parts.sites)
    phase = Phase(final, np.flatnonzero(is_built), np.flatnonzero(is_built[final.graph.cable_ends].all(axis=1)))
    hardware = replace(hardware, parts=parts, cable_bps=hardware.cable_bps[phase.cables])
    return replace(
        final,
        graph=_subgraph(final.graph, phase, parts.servers.nics + parts.targets),
        host_of_rank=np.concatenate((parts.servers.nic(np.arange(gpus)), hardware.target_hosts)).astype(np.int32),
        cable_delay_s=final.cable_delay_s[phase.cables],
        hardware=hardware,
        phase=phase,
    )


def _needed(graph: Graph, hosts: Ints, sites: int) -> Flags:
    """Per node, whether these hosts need it to reach each other, at no worse an oversubscription than the final one."""
    assert graph.address_range is not None
    low, high = graph.address_range
    lower, upper = graph.cable_ends.T
    is_built = np.zeros(graph.nodes, bool)
    is_built[hosts] = True
    leaves = np.flatnonzero(graph.tier == 1)
    managers = np.sort(graph.manager_addresses)
    is_built[leaves] = np.searchsorted(managers, high[leaves]) > np.searchsorted(managers, low[leaves])

    top = int(graph.tier.max())
    climbs_from = np.where(graph.tier[lower] < graph.tier[upper], graph.tier[lower], -1)
    fill, joins_blocks = 1.0, [True]
    for tier in range(top):
        cables = np.flatnonzero(climbs_from == tier)
        below, above = lower[cables], upper[cables]
        is_used = is_built[below]
        # The links between sites hang on all top switches.
        if tier and fill < 1 and sites == 1:
            is_used &= _first_uplinks(below, above, fill)
        is_built[above[is_used]] = True
        fill = np.bincount(above[is_used]).max() / np.bincount(above).max()
        block = np.zeros(graph.nodes, low.dtype)
        block[above[is_used]] = low[below[is_used]]
        joins_blocks.append(bool(np.any(block[above[is_used]] != low[below[is_used]])))

    if not np.any(is_built[graph.cable_ends[climbs_from < 0]].all(axis=1)):
        while top > 1 and not joins_blocks[top]:
            top -= 1
    return np.asarray(is_built & (graph.tier <= top))


def _first_uplinks(below: Ints, above: Ints, share: float) -> Flags:
    """Per cable, whether it leads to one of the first switches above its lower end, which take this share of its links.

    All switches of a tier have alike uplinks, listed switch by switch.
    """
    uplinks = np.count_nonzero(below == below[0])
    fan = len(run_starts(above[:uplinks]))
    kept = max(int(np.ceil(fan * share - 1e-9)), MIN_FAN)
    return np.asarray(expand(np.full(len(below) // uplinks, uplinks))[1] < kept * uplinks // fan)


def _name_in_whole(name: Callable[[int], str], nodes: Ints, node: int) -> str:
    return name(int(nodes[node]))


def _subgraph(graph: Graph, phase: Phase, hosts: int) -> Graph:
    assert graph.address_range is not None
    nodes, cables = phase.nodes, phase.cables
    number = np.zeros(graph.nodes, np.int32)
    number[nodes] = np.arange(len(nodes))
    tier, address_range = graph.tier[nodes], graph.address_range[:, nodes]
    return replace(
        graph,
        tier=tier,
        cable_ends=number[graph.cable_ends[cables]],
        cable_bps=graph.cable_bps[cables],
        cable_length_m=graph.cable_length_m[cables],
        name=partial(_name_in_whole, graph.name, nodes),
        component=None if graph.component is None else graph.component[nodes[:hosts]],
        first_half=None if graph.first_half is None else first_groups(tier, address_range[0]),
        address_range=address_range,
        subnet=None if graph.subnet is None else graph.subnet[nodes],
    )
