"""Rails with nothing between them (Wang et al., arXiv:2307.12169)."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.servers import Servers
from railwright.fabric.topologies.base import Parts, Size
from railwright.fabric.topologies.fat_tree import FatTreeSettings, Tree
from railwright.fabric.topologies.wiring import Wiring, in_subnets


class RailOnly(FatTreeSettings):
    """Each rail is a fat tree of its own. Traffic for another rail first crosses the scale-up domain."""

    kind: Literal["rail_only"] = "rail_only"

    joins_any_hosts: ClassVar[bool] = False

    def tiers_needed(self, parts: Parts) -> int:
        return len(self.largest_pods(self._rail(parts), rails=1).tiers)

    def leaves_needed(self, parts: Parts) -> int:
        in_rail = self.largest_pods(self._rail(parts), rails=1).size.switches[0]
        return in_rail * self.planes * self.rail_count(parts.servers)

    def size(self, parts: Parts) -> Size:
        return self._tree(parts).size.times(self.planes * self.rail_count(parts.servers))

    def gpu_step(self, servers: Servers) -> int:
        return self._period(servers)[1]

    def wire(self, parts: Parts) -> Graph:
        servers = parts.servers
        rails = self.rail_count(parts.servers)
        period, gpus = self._period(servers)
        if servers.gpus % gpus and servers.gpus > gpus:
            below = servers.gpus // gpus * gpus
            raise InputError(
                f"every GPU needs a neighbour on each rail, so GPUs come in sets of {gpus}. "
                f"Use {below:,} or {below + gpus:,} GPUs, or a clos."
            )
        tree, per_rail = self._tree(parts), period // rails
        one = Wiring.stacked(tree.tiers)
        repeat, nic = np.divmod(np.arange(servers.nics), period)
        in_rail = tree.leaves.addresses()
        address = nic // per_rail * one.span + in_rail[repeat * per_rail + nic % per_rail]
        managers = np.arange(rails)[:, None] * one.span + in_rail[tree.leaves.servers.nics :]
        graph = one.repeated(rails, one.span).graph(parts, np.append(address, managers), self.planes, tree.roles)
        graph = in_subnets(graph, tree.subnets.starts, one.span)
        return replace(graph, rail_period=period, component=nic // per_rail)

    def _tree(self, parts: Parts) -> Tree:
        """That of one rail."""
        return self.tree(self._rail(parts), rails=1, trees=self.rail_count(parts.servers))

    def _period(self, servers: Servers) -> tuple[int, int]:
        """The NICs, and the GPUs, among which every rail occurs."""
        nics = max(self.rail_count(servers), servers.server.nics)
        return nics, nics // servers.server.nics * servers.server.gpus

    def _rail(self, parts: Parts) -> Parts:
        servers = parts.servers
        nics, gpus = self._period(servers)
        seen_from_rail = servers.server.model_copy(update={"gpus": gpus, "nics": nics // self.rail_count(servers)})
        return replace(parts, known_servers=Servers(servers.gpus, seen_from_rail))
