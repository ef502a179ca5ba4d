"""The wiring that a scheduled fabric needs."""

import numpy as np

from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.routing.shortest import hops_from


def check_schedulable(graph: Graph, key: tuple[str, ...]) -> None:
    """One leaf must grant all credit for a host, and see all its data, in each plane."""
    host, leaf = graph.cable_ends[graph.cable_ends[:, 0] < graph.hosts].T.astype(np.int64)
    if np.any(leaf < graph.hosts):
        raise InputError("scheduled needs switches between all hosts. Use another transport or topology.", key=key)
    host, leaf = np.divmod(np.unique(host * graph.nodes + leaf), graph.nodes)
    between = graph.cable_ends[graph.cable_ends[:, 0] >= graph.hosts]
    unchecked = np.bincount(host)[host] > 1
    while unchecked.any():
        in_plane = hops_from(leaf[unchecked][:1], graph.nodes, between)[leaf] >= 0
        if (leaves := np.bincount(host[in_plane])).max() > 1:
            raise InputError(
                f"scheduled needs one leaf for each host in a plane, but {graph.name(int(np.argmax(leaves)))} has "
                f"{leaves.max()}. Use separate planes, or another transport.",
                key=key,
            )
        unchecked &= ~in_plane
