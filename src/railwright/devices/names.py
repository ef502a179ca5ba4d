"""The operator's names for the design's servers and switches."""

import numpy as np

from railwright.fabric.network import Fabric, Network
from railwright.spec.site import Site


def server_names(site: Site, fabric: Fabric) -> list[str]:
    naming = site.names
    return [
        naming.given.get(name) or (naming.servers.format(n=number) if naming.servers else name)
        for number, name in enumerate(design_servers(fabric), naming.first)
    ]


def switch_names(site: Site, network: Network) -> list[str]:
    """Of the nodes from `graph.hosts` on."""
    graph, naming = network.graph, site.names
    names, tiers = design_switches(network), graph.tier[graph.hosts :]
    numbers = np.arange(len(tiers)) - np.searchsorted(tiers, tiers) + naming.first
    return [
        naming.given.get(name)
        or (naming.switches.format(n=n, role=role_of(network, tier), network=network.name) if naming.switches else name)
        for name, n, tier in zip(names, numbers.tolist(), tiers.tolist(), strict=True)
    ]


def role_of(network: Network, tier: int) -> str:
    return network.graph.role(tier).replace(" ", "")


def host_names(site: Site, fabric: Fabric, network: Network) -> list[tuple[str, str]]:
    """Of each host of the graph: the machine, and which NIC of a server it is, or else nothing."""
    servers, nics = server_names(site, fabric), network.bought.servers.server.nics
    label = "nic" if network.name == "backend" else network.name
    named = [(server, f"{label}{nic}") for server in servers for nic in range(nics)]
    others = map(network.graph.name, range(len(named), network.graph.hosts))
    return named + [(site.names.given.get(name, name), "") for name in others]


def node_names(site: Site, fabric: Fabric, network: Network) -> list[str]:
    """As in the cable list. A NIC keeps the design's name unless the site renames its server."""
    graph, nics = network.graph, network.bought.servers.server.nics
    machines = [name for name in design_servers(fabric) for _ in range(nics)]
    hosts = [
        graph.name(host) if nic and machine == machines[host] else ":".join(filter(None, (machine, nic)))
        for host, (machine, nic) in enumerate(host_names(site, fabric, network))
    ]
    return hosts + switch_names(site, network)


def design_switches(network: Network) -> list[str]:
    return list(map(network.graph.name, range(network.graph.hosts, network.graph.nodes)))


def design_servers(fabric: Fabric) -> list[str]:
    """A link table names NICs. What comes before a colon is their server, if that tells the servers apart."""
    name, count, nics = fabric.backend.graph.name, fabric.servers.count, fabric.servers.server.nics
    names = [name(server * nics).partition(":")[0] for server in range(count)]
    if nics == 1:
        return names if len(set(names)) == count else list(map(name, range(count)))
    if len(set(names)) == count and all(name(n * nics + nics - 1).startswith(f"{names[n]}:") for n in range(count)):
        return names
    return [f"server{server}" for server in range(count)]
