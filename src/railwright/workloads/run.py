"""What a workload's result is made from."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from railwright.arrays import Flags, Floats, Ints
from railwright.engine.trace import Trace
from railwright.errors import CutOffError, InputError
from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric
from railwright.results.traffic.links import common_fields
from railwright.workloads.base import Job

_Job = TypeVar("_Job", bound=Job, covariant=True)


class Cable(NamedTuple):
    src: str
    dst: str
    """The names of its ends, in the direction of the path."""
    length_m: float
    speed_bps: float


@dataclass(frozen=True)
class Run(Generic[_Job]):
    """A job that has run on a fabric."""

    fabric: Fabric
    ranks: Ints
    seed: int
    job: _Job
    trace: Trace

    def common_fields(self, time_s: float, role: str = "backend") -> dict[str, Any]:
        """The fields that every `WorkloadResult` has, for a workload that took so long on the network of this role."""
        if not 0 < time_s < np.inf:
            raise ValueError(f"a workload's time must be finite and above 0, not {time_s}")
        return common_fields(self.fabric, self.job.schedule, self.trace, time_s, role)

    def path(self, src: int, dst: int, role: str = "backend") -> list[Cable]:
        """Between the NICs of two ranks: the fewest cables that are up at the start, and of those the shortest."""
        fabric, network = self.fabric, self.fabric.network(role)
        for rank in (src, dst):
            if not 0 <= rank < fabric.servers.gpus:
                raise InputError(f"there is no rank {rank}: the cluster has ranks 0 to {fabric.servers.gpus - 1}.")
        graph, (first, last) = network.graph, network.host_of_rank[[src, dst]].tolist()
        length_m = fabric.layout.lengths_m(network.name, graph)
        up = np.ones(len(length_m), bool)
        for fault in fabric.faults.cables:
            if fault.network == network.name and fault.speed_share == 0 and fault.start_s == 0:
                up[fault.cables] = False
        links = _shortest_path(graph, length_m, up, first, last)
        if links is None:
            ends = f"{graph.name(first)} and {graph.name(last)}"
            if _shortest_path(graph, length_m, np.ones_like(up), first, last) is None:
                raise InputError(f"no path of the {role} network joins {ends}. Choose other ranks.")
            raise CutOffError(f"the failures leave no path between {ends}.")
        return [
            Cable(
                src=graph.name(int(graph.link_src[link])),
                dst=graph.name(int(graph.link_dst[link])),
                length_m=float(length_m[link // 2]),
                speed_bps=float(graph.cable_bps[link // 2]),
            )
            for link in links
        ]


def _shortest_path(graph: Graph, length_m: Floats, up: Flags, first: int, last: int) -> list[int] | None:
    """Breadth first. Each node keeps the link by which the shortest of its paths arrives."""
    src, dst, usable = graph.link_src, graph.link_dst, np.repeat(up, 2)
    distance_m, arrives_by = np.full(graph.nodes, np.inf), np.full(graph.nodes, -1)
    distance_m[first] = 0
    frontier = np.arange(graph.nodes) == first
    while np.isinf(distance_m[last]):
        links = np.flatnonzero(usable & frontier[src] & np.isinf(distance_m[dst]))
        if not len(links):
            return None
        through_m = distance_m[src[links]] + length_m[links // 2]
        order = np.argsort(through_m, kind="stable")
        nodes, best = np.unique(dst[links[order]], return_index=True)
        distance_m[nodes], arrives_by[nodes] = through_m[order[best]], links[order[best]]
        frontier[:] = False
        frontier[nodes[nodes >= graph.first_forwarder]] = True
    path, node = [], last
    while node != first:
        path.append(int(arrives_by[node]))
        node = int(src[path[-1]])
    return path[::-1]
