"""The backend network as a burn-in sees it: NICs under leaves, and the switches above those."""

from collections import defaultdict
from functools import cache

import numpy as np

from railwright.arrays import sum_by
from railwright.fabric.network import Fabric

Leaf = tuple[int, ...]
"""The switches that a NIC is cabled to: one, unless there are planes or pairs."""


class Wiring:
    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric
        graph = fabric.backend.graph
        lower, upper = graph.cable_ends.T
        climbs = np.flatnonzero(graph.tier[lower] < graph.tier[upper])
        self._up_bps = sum_by(lower[climbs], graph.cable_bps[climbs], graph.nodes)
        self._parents: dict[int, set[int]] = defaultdict(set)
        for node, parent in graph.cable_ends[climbs].tolist():
            self._parents[node].add(parent)
        self.above = cache(self._above)

        nics, first = np.unique(fabric.servers.nic(np.arange(fabric.servers.gpus)), return_index=True)
        self.leaves: dict[Leaf, list[int]] = defaultdict(list)
        """For each NIC under it, the first rank that uses the NIC. A fabric without switches has one empty leaf."""
        self.leaf_of: dict[int, Leaf] = {}
        for nic, rank in zip(nics.tolist(), first.tolist(), strict=True):
            self.leaf_of[rank] = self.above((nic,))
            self.leaves[self.leaf_of[rank]].append(rank)

    def server(self, rank: int) -> int:
        return rank // self.fabric.servers.server.gpus

    def slot(self, rank: int) -> int:
        return rank % self.fabric.servers.server.gpus

    def rail(self, rank: int) -> int:
        """Which of its server's NICs it uses."""
        server = self.fabric.servers.server
        return self.slot(rank) * server.nics // server.gpus

    def nic(self, rank: int) -> int:
        return self.server(rank) * self.fabric.servers.server.nics + self.rail(rank)

    def component(self, rank: int) -> int:
        """NICs in different connected components have no route between them."""
        components = self.fabric.backend.graph.component
        return 0 if components is None else int(components[self.nic(rank)])

    def up_bps(self, switches: Leaf) -> float:
        return float(self._up_bps[list(switches)].sum())

    def between(self, one: Leaf, other: Leaf) -> list[Leaf]:
        """The sets of switches that traffic between two leaves is spread over, tier by tier."""
        crossed: list[Leaf] = []
        while one and other and not set(one) & set(other):
            one, other = self.above(one), self.above(other)
            shared = tuple(sorted(set(one) & set(other)))
            if shared:
                crossed.append(shared)
            else:
                crossed += filter(None, (one, other))
        return crossed

    def _above(self, nodes: Leaf) -> Leaf:
        return tuple(sorted({parent for node in nodes for parent in self._parents[node]}))
