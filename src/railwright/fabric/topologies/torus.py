"""Tori: no switches, and every node forwards."""

import math
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.routing.routes import Routes, routes_from_ranges
from railwright.fabric.servers import MAX_GPUS
from railwright.fabric.topologies.base import Parts, TopologySettings

DEFAULT_DIMENSIONS = 3


class Torus(TopologySettings):
    """Each NIC is a node with two links per dimension. Packets cross the dimensions in order, the shorter way round."""

    kind: Literal["torus"] = "torus"
    dims: list[Annotated[int, Field(ge=2, le=MAX_GPUS)]] | None = Field(None, min_length=1, max_length=6)
    """Nodes along each dimension; ranks run along the last one first. By default, three sides as alike as can be."""

    joins_any_hosts: ClassVar[bool] = False

    @property
    def links_per_nic(self) -> int:
        return 2 * (len(self.dims) if self.dims else DEFAULT_DIMENSIONS)

    def wire(self, parts: Parts) -> Graph:
        nodes = parts.servers.nics
        dims = tuple(self.dims or _even_sides(nodes, DEFAULT_DIMENSIONS))
        if math.prod(dims) != nodes or min(dims) < 2:
            raise self._size_error(parts)
        grid = np.arange(nodes, dtype=np.int32).reshape(dims)
        # Cable d * nodes + n leads from node n one step up along dimension d.
        ends = np.concatenate([np.stack((grid, np.roll(grid, -1, d)), -1).reshape(-1, 2) for d in range(len(dims))])
        return Graph(
            tier=np.zeros(nodes, np.int8),
            cable_ends=ends,
            cable_bps=np.full(len(ends), parts.link_bps),
            cable_length_m=np.full(len(ends), np.nan),
            name=parts.host_name,
            make_routes=partial(_routes, dims),
            first_half=np.unravel_index(np.arange(nodes), dims)[np.argmax(dims)] < max(dims) // 2,
            dims=dims,
        )

    def _size_error(self, parts: Parts) -> InputError:
        servers, count = parts.servers, self.links_per_nic // 2
        sides = [side for side in _even_sides(servers.nics, count) if side > 1]
        choices = [f"dims: {sides}"] if sides else ["at least 2 NICs"]
        if not self.dims:
            return InputError(f"{servers.nics:,} NICs do not make three sides of 2 or more. Use {choices[0]}.")
        nodes = math.prod(self.dims)
        if nodes % servers.server.nics == 0 and nodes <= MAX_GPUS:
            choices.append(f"{nodes // servers.server.nics * servers.server.gpus:,} GPUs")
        cause = f"{self.dims} has {nodes:,} nodes, but the cluster has {servers.nics:,} NICs."
        return InputError(f"{cause} Use {', or '.join(choices)}.", key=("dims",))


def _even_sides(nodes: int, count: int) -> list[int]:
    if count == 1:
        return [nodes]
    sides = [side for side in range(1, round(nodes ** (1 / count)) + 1) if nodes % side == 0]
    return min((sorted([side, *_even_sides(nodes // side, count - 1)]) for side in sides), key=sum)


def _routes(dims: tuple[int, ...], graph: Graph) -> Routes:
    """Dally and Seitz's lanes: 0 until a packet has crossed a ring's wrap-around link, and 1 when none lies ahead.

    Halfway round, both ways are equal. That is only ever a ring's first hop, which may always use lane 0.
    """
    node, rows = np.arange(graph.nodes, dtype=np.int32), []
    for dimension, size in enumerate(dims):
        stride = math.prod(dims[dimension + 1 :])
        near = (size - 1) // 2
        at = node // stride % size
        ring_low = node - node % (stride * size)
        up = 2 * (dimension * graph.nodes + node)
        down = up + 2 * ((at - 1) % size - at) * stride + 1
        ways = [(up, at + 1, near, 1), (up, at + 1 - size, near, 0), (down, at - near, near, 1)]
        ways.append((down, at - near + size, near, 0))
        if size % 2 == 0:
            ways += [(link, (at + size // 2) % size, 1, 0) for link in (up, down)]
        for link, first, count, lane in ways:
            low, high = (ring_low + np.clip(edge, 0, size) * stride for edge in (first, first + count))
            rows.append(np.stack((node, link, low, high, np.full_like(node, lane)))[:, low < high])
    source, link, low, high, lanes = np.concatenate(rows, axis=1)
    return routes_from_ranges(graph.nodes, node, node=source, link=link, low=low, high=high, lane=lanes)
