"""Switches in tiers, each above one range of addresses, and the graph and routes that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Self

import numpy as np

from railwright.arrays import Flags, Ints, offsets
from railwright.fabric.graph import ROLES, Graph
from railwright.fabric.routing.routes import DEFAULT, Routes, routes_from_ranges
from railwright.fabric.topologies.base import Parts, Size, Tier


def size_of(tiers: Sequence[Tier]) -> Size:
    uplinks = sum(below.switches * above.uplinks for below, above in pairwise(tiers))
    return Size(tuple(tier.switches for tier in tiers), uplinks)


@cache
def fans(uplinks: int) -> tuple[int, ...]:
    """The numbers of switches among which so many uplinks divide evenly, as parallel links."""
    return tuple(fan for fan in range(1, uplinks + 1) if uplinks % fan == 0)


def narrowest_fan(children: int, uplinks: int, ports: int) -> int | None:
    """The fewest switches of so many ports that take the uplinks of all children."""
    return next((fan for fan in fans(uplinks) if children * uplinks // fan <= ports), None)


@dataclass(frozen=True)
class Wiring:
    # One value per switch.
    tier: Ints
    low: Ints
    high: Ints

    ends: Ints
    """Of each cable between switches, the lower tier first."""

    @classmethod
    def stacked(cls, tiers: list[Tier]) -> Self:
        first = offsets([tier.switches for tier in tiers])
        ends = [np.zeros((0, 2), np.int32)]
        for level, (below, above) in enumerate(pairwise(tiers)):
            switch = np.arange(below.switches, dtype=np.int32)
            upper = first[level + 1] + above.first_over(below, switch)
            cables = np.empty((below.switches, above.uplinks, 2), np.int32)
            cables[..., 0] = (first[level] + switch)[:, None]
            cables[..., 1] = upper[:, None] + np.arange(above.uplinks) // (above.uplinks // above.fan)
            ends.append(cables.reshape(-1, 2))
        height = np.repeat(np.arange(len(tiers), dtype=np.int8), np.diff(first))
        low = np.concatenate([np.repeat(np.arange(tier.blocks) * tier.span, tier.width) for tier in tiers])
        return cls(height + 1, low, low + np.array([tier.span for tier in tiers])[height], np.concatenate(ends))

    @property
    def span(self) -> int:
        return int(self.high.max())

    @property
    def top(self) -> Ints:
        return np.flatnonzero(self.tier == self.tier.max())

    def repeated(self, copies: int, stride: int) -> Self:
        """Copies whose addresses lie `stride` apart. Planes have a stride of 0."""
        if copies == 1:
            return self
        copy = np.arange(copies, dtype=np.int32)[:, None]
        low, high = ((edge + copy * stride).reshape(-1) for edge in (self.low, self.high))
        ends = (self.ends + copy[:, None] * len(self.tier)).reshape(-1, 2)
        return type(self)(np.tile(self.tier, copies), low, high, ends)

    def meshed(self, groups: int, links: int) -> Self:
        """With so many links from each top switch to the one in its place in every other group."""
        top = self.top.reshape(groups, -1)
        one, other = np.triu_indices(groups, 1)
        ends = np.stack((top[one], top[other]), axis=2, dtype=np.int32).reshape(-1, 2)
        return replace(self, ends=np.concatenate((self.ends, np.repeat(ends, links, axis=0))))

    def graph(self, parts: Parts, address: Ints, planes: int, roles: tuple[str, ...] = ROLES) -> Graph:
        """Each host is joined to every leaf, in every plane, that has its address beneath it.

        Addresses after those of the hosts are the ports for fabric managers.
        """
        whole = self.repeated(planes, 0)
        hosts = parts.servers.nics + parts.targets
        address, managers = np.split(address, [hosts])
        order = np.argsort(whole.tier, kind="stable")
        node = (hosts + np.argsort(order)).astype(np.int32)
        tier = np.concatenate((np.zeros(hosts, np.int8), whole.tier[order]))
        low = np.concatenate((address, whole.low[order]))
        high = np.concatenate((address + 1, whole.high[order]))

        leaf = np.flatnonzero(tier == 1)
        leaves = leaf[np.argsort(low[leaf], kind="stable")].reshape(len(np.unique(low[leaf])), -1)
        nics = parts.servers.nics
        host = np.append(np.arange(nics), np.repeat(np.arange(nics, hosts), parts.target_links))
        above = leaves[np.searchsorted(low[leaves[:, 0]], address, side="right")[host] - 1]
        to_leaves = np.stack((np.repeat(host, leaves.shape[1]), above.reshape(-1)), axis=1, dtype=np.int32)
        ends = np.concatenate((to_leaves, node.take(whole.ends)))
        name = partial(_name, parts, roles, tier, offsets(np.bincount(tier)))
        speed = np.full(len(ends), parts.link_bps)
        length_m = np.full(len(ends), np.nan)
        meshed = len(self.ends) and self.tier[self.ends[-1, 0]] == self.tier[self.ends[-1, 1]]
        return Graph(
            tier=tier,
            cable_ends=ends,
            cable_bps=speed,
            cable_length_m=length_m,
            name=name,
            make_routes=_routes,
            roles=roles,
            planes=planes,
            first_half=first_groups(tier, low) if meshed else None,
            address_range=np.stack((low, high)),
            manager_addresses=tuple(managers.tolist()),
        )


def in_subnets(graph: Graph, starts: Sequence[int], period: int) -> Graph:
    """With a subnet from each of these addresses on, and the same again after every `period`."""
    assert graph.address_range is not None
    if len(starts) == 1:
        return graph
    return replace(graph, subnet=np.searchsorted(starts, graph.address_range[0] % period, side="right") - 1)


def first_groups(tier: Ints, low: Ints) -> Flags | None:
    """Where the top switches of several groups are meshed: per node, whether it is in the first half of the groups."""
    groups = np.unique(low[tier == tier.max()])
    return low < groups[len(groups) // 2] if len(groups) > 1 else None


def _name(parts: Parts, roles: tuple[str, ...], tier: Ints, first: Ints, node: int) -> str:
    return parts.switch_name(roles[tier[node]], node - first[tier[node]]) if tier[node] else parts.host_name(node)


def _routes(graph: Graph) -> Routes:
    """Down or across to the node that has the address beneath it, and otherwise up."""
    assert graph.address_range is not None
    low, high = graph.address_range
    link_low = low[graph.link_dst]
    link_high = high[graph.link_dst]
    link_low[graph.tier[graph.link_dst] > graph.tier[graph.link_src]] = DEFAULT
    links = np.arange(graph.links)
    return routes_from_ranges(
        graph.nodes, low[: graph.hosts], node=graph.link_src, link=links, low=link_low, high=link_high
    )
