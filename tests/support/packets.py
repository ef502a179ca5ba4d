"""Running flows on the packet engine."""

import numpy as np

from railwright.engine.base import run_to_end
from railwright.engine.packet import PacketEngine, PacketOptions
from railwright.workloads.flow_list import FlowList
from support import custom, fabric, flow_schedule, leaf_spine

MTU, HEADER = 1000, 250
PACKET_S = 25e-9  # of those, at 400G
SIZED = {"mtu": MTU, "header": HEADER}
UNCONTROLLED = {"kind": "roce", "ecn": False, "congestion_control": "none"}


def star(hosts, gbps=400):
    return leaf_spine(1, 0, hosts, gbps)


def incast(senders, size):
    return [(host, 0, size, 0) for host in range(1, senders + 1)]


def network(folder, links, transport, **backend):
    """Instant switches and links of 1 µs."""
    switch = {"latency": 0} | backend.pop("switch", {})
    return fabric(custom(folder, links, transport=transport, switch=switch, **backend))


def run_packets(built, schedule, seed=1, threads=1):
    """The schedule may be rows of flows."""
    schedule = flow_schedule(built, schedule) if isinstance(schedule, list) else schedule
    return run_to_end(PacketEngine(built, schedule.transfers, seed, PacketOptions(10**9, threads)), schedule.operations)


def with_priorities(built, rows):
    src, dst, size, start, priority = np.array(rows, float).T
    return FlowList(src.astype(int), dst.astype(int), size, start, priority.astype(int)).schedule(built.servers.gpus)
