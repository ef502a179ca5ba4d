"""Where a network has less capacity than its links suggest. Both `plan` and `simulate` say so in these words."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import sum_by
from railwright.fabric.graph import Graph
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.fixes import Fix


class Oversubscribed(NamedTuple):
    fact: str
    fix: Fix
    changes: dict[str, str | int]
    """The keys that remove it, if there are any."""


def oversubscription(graph: Graph) -> tuple[float, int]:
    """At the worst switch, the speed of its links down over that of its links up, and its tier. The way to another
    site does not count."""
    lower, upper = graph.cable_ends.T
    inside = graph.tier < (graph.roles.index("border") if "border" in graph.roles else graph.nodes)
    climbs = (graph.tier[lower] < graph.tier[upper]) & inside[upper]
    up, down = (sum_by(end[climbs], graph.cable_bps[climbs], graph.nodes) for end in (lower, upper))
    middle = np.flatnonzero((up > 0) & (down > 0))
    if not len(middle):
        return 1.0, 0
    worst = middle[np.argmax(down[middle] / up[middle])]
    return float(down[worst] / up[worst]), int(graph.tier[worst])


def oversubscribed(network: Network, settings: NetworkSettings) -> Oversubscribed | None:
    ratio, tier = oversubscription(network.graph)
    if ratio <= 1 + 1e-9:
        return None
    keys = [key for key in ("oversubscription", "pod_oversubscription") if getattr(settings.topology, key, 1) > 1]
    changes: dict[str, str | int] = {f"networks.{network.name}.topology.{key}": 1 for key in keys}
    where = "between pods" if tier > 1 and "pod_oversubscription" in keys else f"at a {network.graph.role(tier)}"
    fix: Fix = ["Set ", changes] if changes else ["Add uplinks to the link table"]
    return Oversubscribed(f"The {network.name} network is oversubscribed {ratio:.3g}:1 {where}", fix, changes)
