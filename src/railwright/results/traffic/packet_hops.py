"""How large a packet run would be, from a flow run, and the advice on making one."""

from collections.abc import Iterable

import numpy as np

from railwright.caller import setting
from railwright.engine.settings import Simulation
from railwright.engine.trace import Trace
from railwright.fabric.network import Fabric
from railwright.results.records import WorkloadResult
from railwright.schedule import Schedule

DEFAULT_MTU = 4096


def packet_hops(fabric: Fabric, schedule: Schedule, trace: Trace) -> float:
    """About what the packet engine would count, from the bytes that each link carried."""
    networks = dict.fromkeys(fabric.roles.values())
    full = sum(trace.link_bytes[fabric.links_of(each)].sum() / (each.transport.mtu or DEFAULT_MTU) for each in networks)
    # A transfer's last packet is not full, which matters for short ones.
    operations, mtu = schedule.operations, fabric.backend.transport.mtu or DEFAULT_MTU
    packets = np.where(operations.transfer_set >= 0, operations.size_bytes / mtu, 0)
    return float(full * np.ceil(packets).sum() / packets.sum()) if packets.any() else 0.0


def how_to_switch(simulation: Simulation, results: Iterable[WorkloadResult]) -> str:
    results = list(results)
    each = [result.packet_hops for result in results]
    hops = sum(each) if simulation.concurrent else max(each)
    size, limit = f"about {hops:.2g} packet-hops", f"simulation.max_packet_hops ({simulation.max_packet_hops:.2g})"
    packet = setting("simulation.engine", "packet")
    if hops <= simulation.max_packet_hops:
        return f"Add {packet}: at {size}, this fits under {limit}."
    if not all(result.has_phases for result in results):
        return f"At {size}, this is over {limit}. Raise that or shorten the workload, and add {packet}."
    return f"At {size}, this is over {limit}. To sample it, add {packet} {setting('simulation.phases', 2)}."
