"""Dragonfly+ (Shpiner et al., HiPINEB 2017): leaf-spine groups whose spines are joined directly."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from railwright.arrays import Ragged, expand, offsets
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.routing.routes import NO_ROUTE, Routes
from railwright.fabric.topologies.base import DoesNotFit, Parts, Size, Tier
from railwright.fabric.topologies.leaves import LeafSettings, Leaves
from railwright.fabric.topologies.wiring import Wiring, size_of


class DragonflyPlus(LeafSettings):
    """Groups of leaves and spines, in which every spine has links to every other group. With `adaptive` load
    balancing, traffic may make a detour through a third group."""

    kind: Literal["dragonfly_plus"] = "dragonfly_plus"
    groups: int | None = Field(None, ge=2)
    """By default the fewest that fit, and at least 2 where there are leaves for them."""

    def tiers_needed(self, parts: Parts) -> int:
        return len(self._size(parts)[1])

    def size(self, parts: Parts) -> Size:
        return size_of(self._size(parts)[1]).times(self.planes)

    def wire(self, parts: Parts) -> Graph:
        leaves, tiers, global_links = self._size(parts)
        wiring = Wiring.stacked(tiers).meshed(tiers[1].blocks, global_links)
        graph = wiring.graph(parts, leaves.addresses(), self.planes)
        return replace(graph, make_routes=partial(_with_detours, graph.make_routes), rail_period=leaves.period)

    def _size(self, parts: Parts) -> tuple[Leaves, list[Tier], int]:
        """The last is the number of links from a spine to each other group."""
        leaves = self.leaves(parts, self.rail_count(parts.servers))
        ports = parts.spine_ports
        most = max(ports // 2 // leaves.homes, 1)
        unit = leaves.rails if leaves.rails <= most else 1
        units = -(-leaves.count // unit)
        fewest = max(-(-units // (most // unit)), 2)
        per_group = -(-units // (self.groups or fewest)) * unit
        groups = -(-leaves.count // per_group)
        if self.groups and groups != self.groups and per_group <= most:
            advice = f"Use {groups}." if groups > 1 else "Use more GPUs, or a clos."
            cause = f"{leaves.count} leaves, in units of {unit}, do not make {self.groups} groups. {advice}"
            raise InputError(cause, key=("groups",))

        for spines in (count for count in range(1, leaves.up + 1) if leaves.up % count == 0):
            down = per_group * leaves.homes * leaves.up // spines
            if down <= ports // 2 and groups - 1 <= ports - down:
                tiers = [
                    Tier(leaves.count, leaves.homes, leaves.down),
                    Tier(groups, spines, per_group * leaves.down, leaves.up, spines),
                ]
                return leaves, tiers, max(down // max(groups - 1, 1), 1)
        shape = f"{self.groups} groups" if self.groups else "a Dragonfly+"
        raise DoesNotFit(f"{shape} of {ports}-port switches", key=("groups",) if self.groups else ())


def _with_detours(minimal: Callable[[Graph], Routes], graph: Graph) -> Routes:
    """A spine may leave by any of its global links on lane 0. The hop into the final group is on lane 1."""
    routes = minimal(graph)
    assert graph.address_range is not None
    if len(np.unique(graph.address_range[0, graph.tier == 2])) < 3:
        return routes
    between_groups = graph.tier[graph.link_src] == graph.tier[graph.link_dst]
    crosses = between_groups[routes.groups.values[routes.groups.first[:-1]]]
    links = np.flatnonzero(between_groups)
    links = links[np.argsort(graph.link_src[links], kind="stable")].astype(np.int32)
    spines, counts = np.unique(graph.link_src[links], return_counts=True)

    detour = len(routes.groups) + np.searchsorted(spines, expand(routes.entries.lengths)[0])
    may_detour = (routes.entry_group != NO_ROUTE) & crosses[routes.entry_group]
    return replace(
        routes,
        groups=Ragged(offsets(np.append(routes.groups.lengths, counts)), np.append(routes.groups.values, links)),
        group_lane=np.append(crosses, np.zeros(len(spines))).astype(np.int32),
        entry_detour=np.where(may_detour, detour, NO_ROUTE).astype(np.int32),
    )
