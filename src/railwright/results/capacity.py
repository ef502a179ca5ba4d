"""Where a network has less capacity than its links suggest. Both `plan` and `simulate` say so in these words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import sum_by
from railwright.fabric.graph import Graph
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.records import Finding
from railwright.units import format_speed
from railwright.wording import listed


class Oversubscribed(NamedTuple):
    fact: str
    fix: str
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
    fix = "Set " + listed(f"{key}: 1" for key in changes) if changes else "Add uplinks to the link table"
    return Oversubscribed(f"The {network.name} network is oversubscribed {ratio:.3g}:1 {where}", fix, changes)


def nic_speed(network: Network) -> Iterator[Finding]:
    hardware, graph = network.equipment, network.graph
    nic = hardware.servers.server.nic
    if nic is None:
        return
    at_nic = np.flatnonzero(graph.link_src < hardware.servers.nics)
    cabled_bps = sum_by(graph.link_src[at_nic], hardware.cable_bps[at_nic // 2]).max()
    if cabled_bps > nic.speed * (1 + 1e-9):
        key = nic_key(network)
        speed = format_speed(cabled_bps)
        yield Finding(
            rule="nic-speed",
            severity="warning",
            message=f"Each {network.name} NIC has {speed} of links, but sends at most {format_speed(nic.speed)}.",
            fix=f"Set {key}: {{base: {nic.base or 'null'}, speed: {speed}}} to try faster NICs, or use slower links.",
        )


def nic_key(network: Network) -> str:
    return "cluster.server.nic" if network.name == "backend" else f"networks.{network.name}.nic"
