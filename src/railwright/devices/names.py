"""The operator's names for the design's servers and switches."""

from railwright.fabric.network import Fabric, Network
from railwright.spec.site import Site


def server_names(site: Site, fabric: Fabric) -> list[str]:
    return [f"server{server}" for server in range(fabric.servers.count)]


def switch_names(site: Site, network: Network) -> list[str]:
    """Of the nodes from `graph.hosts` on."""
    graph = network.graph
    return [graph.name(node) for node in range(graph.hosts, graph.nodes)]
