"""Deadlocks that a lossless network's routes allow, whatever traffic it carries."""

from collections.abc import Iterator

import numpy as np

from railwright.fabric.balancers import Adaptive
from railwright.fabric.failures.faults import CableFault, Faults
from railwright.fabric.failures.impairments import down_cables, routes_avoiding
from railwright.fabric.network import Network
from railwright.fabric.routing.deadlock import buffer_cycle
from railwright.fabric.transports import InfiniBand, Roce
from railwright.results.fixes import advice
from railwright.results.records import Finding
from railwright.units import format_seconds

NAMED_NODES = 8


def cyclic_buffer_dependency(network: Network, faults: Faults) -> Iterator[Finding]:
    """The first that there is, as built or round the design's failures."""
    transport, graph = network.transport, network.graph
    if not (isinstance(transport, InfiniBand) or (isinstance(transport, Roce) and transport.pfc)):
        return
    for since_s, avoided in _route_changes(network, faults):
        routes = routes_avoiding(network, avoided)
        if routes.is_deadlock_free:
            continue
        detours = isinstance(network.balancer, Adaptive) and routes.entry_detour is not None
        if cycle := buffer_cycle(graph, routes, down_cables(network, avoided), detours):
            yield _finding(network, cycle, since_s)
            return


def _route_changes(network: Network, faults: Faults) -> Iterator[tuple[float | None, tuple[CableFault, ...]]]:
    """Each set of cables that routes avoid, with the first time that they do. None is the network as built."""
    yield None, ()
    seen = {b""}
    for since_s, fault_state in faults.changes:
        if (down := np.flatnonzero(down_cables(network, fault_state.avoided)).tobytes()) not in seen:
            seen.add(down)
            yield since_s, fault_state.avoided


def _finding(network: Network, cycle: list[int], since_s: float | None) -> Finding:
    graph = network.graph
    nodes = np.roll(graph.link_src[cycle], -int(np.argmin(graph.link_src[cycle]))).tolist()
    names = [graph.name(node) for node in nodes[:NAMED_NODES]]
    if len(nodes) > NAMED_NODES:
        names.append(f"{len(nodes) - NAMED_NODES:,} more")
    if since_s is None:
        routes, fix = "The shortest paths", "Wire it so that no path goes down and up again, or route it up*/down*"
    else:
        routes, fix = "The routes round the failures", "Repair the links, or drain a switch of the cycle"
        if since_s:
            routes = f"From {format_seconds(since_s)} on, the routes round the failures"
    control = "credit" if isinstance(network.transport, InfiniBand) else "PFC"
    return Finding(
        rule="cyclic-buffer-dependency",
        severity="warning",
        message=f"{routes} of the {network.name} network let each link of {' → '.join([*names, names[0]])} wait for "
        f"the next. Traffic that fills them all ends in a {control} deadlock.",
        **advice(f"{fix}. Or set ", {f"networks.{network.name}.transport": "uet"}, ", which holds no link back."),
    )
