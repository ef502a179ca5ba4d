"""Folded Clos fabrics (fat trees), on one site or several."""

import math
from dataclasses import replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from railwright.errors import InputError
from railwright.fabric.graph import ROLES, Graph
from railwright.fabric.subnets import UNICAST_LIDS, cable_subnets, subnet_sizes
from railwright.fabric.topologies.base import DoesNotFit, Parts, Size
from railwright.fabric.topologies.fat_tree import FatTreeSettings, Tree
from railwright.fabric.topologies.wiring import Wiring, in_subnets
from railwright.units import BitsPerSecond, format_speed

DEFAULT_SITE_OVERSUBSCRIPTION = 8
MIN_BORDERS = 2  # So that one can fail, where there are long links for two.


class _Site(NamedTuple):
    """One plane of one site: a fat tree whose top switches lead to border switches, which hold the long links."""

    tree: Tree
    top_uplinks: int
    borders: int
    long_links: int
    """From each border switch to each other site."""


class Clos(FatTreeSettings):
    """A fat tree of leaves, spines and cores, sized for the cluster."""

    kind: Literal["clos"] = "clos"
    site_capacity: BitsPerSecond | None = Field(None, gt=0)
    """Between each two of `cluster.sites`, rounded up to whole links. By default, an eighth of a site's NIC bandwidth
    leaves it."""

    spans_sites: ClassVar[bool] = True

    def tiers_needed(self, parts: Parts) -> int:
        if parts.sites > 1:
            return len(self._site(parts).tree.tiers)
        return len(self.largest_pods(parts, self.rail_count(parts.servers)).tiers)

    def leaves_needed(self, parts: Parts) -> int:
        if parts.sites > 1:
            return super().leaves_needed(parts)
        return self.largest_pods(parts, self.rail_count(parts.servers)).size.switches[0] * self.planes

    def size(self, parts: Parts) -> Size:
        if parts.sites == 1:
            return self._whole(parts).size.times(self.planes)
        site = self._site(parts)
        switches, uplinks, _ = site.tree.size
        with_borders = Size((*switches, site.borders), uplinks + switches[-1] * site.top_uplinks)
        return with_borders.times(self.planes * parts.sites)

    def wire(self, parts: Parts) -> Graph:
        if parts.sites > 1:
            return self._wire_sites(parts)
        if self.site_capacity:
            raise InputError("there is one site. Add `cluster.sites`, or leave this out.", key=("site_capacity",))
        tree = self._whole(parts)
        wiring = Wiring.stacked(tree.tiers)
        graph = wiring.graph(parts, tree.leaves.addresses(), self.planes, tree.roles)
        graph = in_subnets(graph, tree.subnets.starts, wiring.span)
        return replace(graph, rail_period=tree.leaves.period)

    def _whole(self, parts: Parts) -> Tree:
        return self.tree(parts, self.rail_count(parts.servers))

    def _site(self, parts: Parts) -> _Site:
        sites, ports = parts.sites, parts.spine_ports
        one = replace(parts.for_gpus(-(-parts.servers.gpus // sites)), targets=-(-parts.targets // sites))
        wanted = one.servers.nics * self.homes / DEFAULT_SITE_OVERSUBSCRIPTION / (sites - 1)
        per_pair = math.ceil(self.site_capacity / parts.link_bps / self.planes if self.site_capacity else wanted)
        rails = self.rail_count(parts.servers)
        for uplinks in range(1, ports // 2 + 1):
            tree = self.tree(one, rails, uplinks)
            climbing = tree.tiers[-1].switches * uplinks
            if climbing < per_pair * (sites - 1):
                continue
            for borders in range(max(-(-climbing // ports), min(per_pair, MIN_BORDERS)), climbing + 1):
                if -(-climbing // borders) + (links := -(-per_pair // borders)) * (sites - 1) <= ports:
                    return _Site(tree, uplinks, borders, links)
        capacity = format_speed(per_pair * self.planes * parts.link_bps)
        raise DoesNotFit(f"{sites} sites of {ports}-port switches with {capacity} between each two")

    def _wire_sites(self, parts: Parts) -> Graph:
        tree, uplinks, borders, long_links = self._site(parts)
        inside = Wiring.stacked(tree.tiers)
        lower = np.repeat(inside.top, uplinks)
        climbs = np.stack((lower, len(inside.tier) + np.arange(len(lower)) % borders), axis=1, dtype=np.int32)
        site = Wiring(
            np.append(inside.tier, np.full(borders, len(tree.tiers) + 1, np.int8)),
            np.append(inside.low, np.zeros(borders, np.int64)),
            np.append(inside.high, np.full(borders, inside.span)),
            np.concatenate((inside.ends, climbs)),
        )
        # Servers fill the sites in order, and targets take turns.
        within = tree.leaves.addresses() + np.arange(parts.sites)[:, None] * site.span
        nics = tree.leaves.servers.nics
        address = np.concatenate((within[:, :nics].reshape(-1), within[:, nics:].T.reshape(-1)))
        whole = site.repeated(parts.sites, site.span).meshed(parts.sites, long_links)
        graph = whole.graph(parts, address, self.planes, (*ROLES[: len(tree.tiers) + 1], "border"))
        if self._has_subnet_per_site(graph, parts):
            graph = in_subnets(graph, range(0, whole.span, site.span), whole.span)
        return replace(graph, rail_period=tree.leaves.period)

    def _has_subnet_per_site(self, graph: Graph, parts: Parts) -> bool:
        """The border switches then route. Routers inside a site as well would put two on a path."""
        if self.subnets not in (None, 1, parts.sites):
            cause = f"a subnet is a whole site, or all sites. Use {parts.sites} or 1."
            raise InputError(cause, key=("subnets",))
        if self.subnets or not parts.is_infiniband or parts.sites > parts.spine.subnets:
            return self.subnets == parts.sites
        return bool(subnet_sizes(graph, cable_subnets(graph), parts.leaf, parts.spine).lids.max() > UNICAST_LIDS)
