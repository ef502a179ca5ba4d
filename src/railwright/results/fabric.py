"""The facts about a fabric that head a result."""

import numpy as np

from railwright.fabric.graph import Graph
from railwright.fabric.network import Fabric
from railwright.results.capacity import oversubscription
from railwright.results.records import Record


class NetworkCounts(Record):
    tiers: int
    switches: dict[str, int]
    """By role, and the `total`."""
    links: int
    """Full-duplex cables."""
    oversubscription: float | None = None
    """At the worst switch: the speed of its links down over that of its links up."""


class FabricSummary(NetworkCounts):
    """Of the servers and their backend network."""

    oversubscription: float
    gpus: int
    servers: int
    nics: int
    server: str | None
    """Its name in the catalog, if it has one."""
    nic_bps: float
    """The speed of the fastest NIC's links."""
    transport: str
    load_balancing: str


def counts_of(graph: Graph) -> NetworkCounts:
    switches = {graph.role(tier): int(count) for tier, count in enumerate(np.bincount(graph.tier)) if tier}
    return NetworkCounts(
        tiers=len(switches) - ("border" in switches),
        switches=switches | {"total": sum(switches.values())},
        links=len(graph.cable_bps),
        oversubscription=oversubscription(graph)[0],
    )


def summarise(fabric: Fabric) -> FabricSummary:
    return FabricSummary(
        **dict(counts_of(fabric.backend.graph)),
        gpus=fabric.servers.gpus,
        servers=fabric.servers.count,
        nics=fabric.servers.nics,
        server=fabric.servers.server.base,
        nic_bps=fabric.nic_bps.max(),
        transport=fabric.backend.transport.kind,
        load_balancing=fabric.backend.balancer.kind,
    )
