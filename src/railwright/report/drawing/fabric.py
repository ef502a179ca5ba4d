"""A picture of any graph, coloured by load, whose size does not grow with the graph's.

Each tier is a row. Where a row has too many nodes, neighbours form a group, and all cables between two groups form a
bundle. Groups and bundles take the load of their busiest link, so that one hot link is never averaged away.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.graph import Graph, links_of
from railwright.results.page.blocks import Block
from railwright.results.words import percent
from railwright.wording import counted

MAX_ROWS = 6
MAX_SINGLE_NODES = 24
GROUPS_PER_ROW = 16
_SCALE_TOPS = (0.2, 0.5, 1.0)
"""A light load stretches the colour scale, but not so far that a nearly idle link looks hot."""


class Group(NamedTuple):
    row: int
    x: float
    """Its centre, as a share of the picture's width."""
    label: str
    about: str
    load: float
    nodes: Ints

    @property
    def short_label(self) -> str:
        """For a box too narrow for the name. The row gives the role, so `server12:nic3` becomes `12:3`."""
        if len(self.nodes) > 1:
            return self.label
        return ":".join((re.findall(r"\d+", part) or [part])[-1] for part in self.label.split(":"))


class Bundle(NamedTuple):
    lower: Group
    upper: Group
    about: str
    load: float
    marked: bool = False


class Row(NamedTuple):
    role: str
    nodes: int
    groups: list[Group]


@dataclass(frozen=True)
class FabricPicture:
    rows: list[Row]
    """From the hosts up."""
    bundles: list[Bundle]
    """The busiest last, to be drawn on top."""
    full_load: float | None
    """The load at the hot end of the colour scale. None in a picture of the shape alone."""

    @property
    def groups(self) -> list[Group]:
        return [group for row in self.rows for group in row.groups]

    @property
    def grouped(self) -> bool:
        return any(row.nodes > len(row.groups) for row in self.rows)


def fabric_picture(
    graph: Graph, utilisation: Floats | None, marks: Mapping[int, str] | None = None, cables: Ints | None = None
) -> FabricPicture:
    """`marks` are links to point out, each with the reason. With `cables`, only those and their ends are drawn."""
    loaded = utilisation is not None
    drawn = np.arange(len(graph.cable_ends)) if cables is None else cables
    members = _members(graph, np.arange(graph.nodes) if cables is None else np.unique(graph.cable_ends[cables]))
    flat = [nodes for row in members.values() for nodes in row]
    group_of = np.zeros(graph.nodes, np.int32)
    for group, nodes in enumerate(flat):
        group_of[nodes] = group

    ends = group_of[graph.cable_ends]
    pair = np.minimum(ends[:, 0], ends[:, 1]) * len(flat) + np.maximum(ends[:, 0], ends[:, 1])
    counts = np.bincount(pair[drawn], minlength=len(flat) ** 2)
    links = links_of(drawn)
    loads = np.zeros(len(links)) if utilisation is None else utilisation[links]
    load, busiest = _busiest(pair[links // 2], loads, len(counts))
    between = load.reshape(len(flat), -1)
    group_load = iter(np.maximum(between.max(axis=0), between.max(axis=1)).tolist())

    rows = [
        Row(
            role=graph.role(tier) + (" and up" if tier == MAX_ROWS - 1 < graph.tier.max() else ""),
            nodes=sum(map(len, groups)),
            groups=[
                _group(graph, nodes, row, (at + 0.5) / len(groups), next(group_load), loaded)
                for at, nodes in enumerate(groups)
            ],
        )
        for row, (tier, groups) in enumerate(members.items())
    ]
    groups = [group for row in rows for group in row.groups]
    bundles = []
    for at in np.flatnonzero(counts).tolist():
        lower, upper = divmod(at, len(flat))
        among = f", the busiest of {counted(counts[at], 'cable')}" if counts[at] > 1 else ""
        about = f"{graph.link_name(int(links[busiest[at]]))}: {percent(load[at])}{among}"
        if not loaded:
            about = f"{counted(counts[at], 'cable')} from {groups[lower].about} to {groups[upper].about}"
        reasons = [f"{graph.link_name(link)}: {why}" for link, why in (marks or {}).items() if pair[link // 2] == at]
        if lower != upper:
            about = ". ".join([*reasons, about])
            bundles.append(Bundle(groups[lower], groups[upper], about, float(load[at]), bool(reasons)))
    full_load = next((top for top in _SCALE_TOPS if top >= load.max()), 1.0)
    bundles.sort(key=lambda bundle: (bundle.marked, bundle.load))
    return FabricPicture(rows, bundles, full_load if loaded else None)


def _members(graph: Graph, nodes: Ints) -> dict[int, list[Ints]]:
    """By tier, the nodes of each group of its row."""
    if graph.dims and len(nodes) == graph.nodes:  # a ring of its slices
        return {0: np.array_split(nodes, min(graph.dims[0], GROUPS_PER_ROW))}
    tiers = np.minimum(graph.tier[nodes], MAX_ROWS - 1)
    rows = {tier: nodes[tiers == tier] for tier in np.unique(tiers).tolist()}
    if 0 in rows:
        # Hosts sit under their switch, not in the order of their numbers, which rails would shuffle.
        lower, upper = graph.cable_ends[graph.cable_ends[:, 0] < graph.hosts].T
        switch = np.full(graph.hosts, graph.nodes, upper.dtype)
        np.minimum.at(switch, lower, upper)
        rows[0] = rows[0][np.argsort(switch[rows[0]], kind="stable")]
    # Groups that divide every row evenly tend to follow the pods.
    common = math.gcd(*(len(row) for row in rows.values() if len(row) > MAX_SINGLE_NODES))
    groups = next((n for n in range(GROUPS_PER_ROW, GROUPS_PER_ROW // 2, -1) if common % n == 0), GROUPS_PER_ROW)
    return {
        tier: np.array_split(row, len(row) if len(row) <= MAX_SINGLE_NODES else groups) for tier, row in rows.items()
    }


def _busiest(bundle: Ints, utilisation: Floats, bundles: int) -> tuple[Floats, Ints]:
    """Per bundle, the highest load and a link that has it."""
    load = np.zeros(bundles)
    link = np.zeros(bundles, np.int64)
    np.maximum.at(load, bundle, utilisation)
    at_peak = np.flatnonzero(utilisation == load[bundle])[::-1]
    link[bundle[at_peak]] = at_peak
    return load, link


def _group(graph: Graph, nodes: Ints, row: int, x: float, load: float, loaded: bool) -> Group:
    first, last = graph.name(int(nodes[0])), graph.name(int(nodes[-1]))
    label, who = (first, first) if len(nodes) == 1 else (f"×{len(nodes):,}", f"{first} to {last}")
    return Group(row, x, label, f"{who}: busiest link {percent(load)}" if loaded else who, load, nodes)


@dataclass(frozen=True)
class FabricMap(Block):
    """Only in HTML, and not computed until then."""

    picture: Callable[[], FabricPicture]
    in_terminal: bool = field(default=False, init=False)
