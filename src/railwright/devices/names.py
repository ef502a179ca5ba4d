"""The operator's names for the design's servers and switches."""

from collections.abc import Iterable

import numpy as np

from railwright.errors import InputError, nearest
from railwright.fabric.network import Fabric, Network
from railwright.spec.naming import WORD, WORD_RULE
from railwright.spec.site import Site

_KEY = ("site", "names")


def server_names(site: Site, fabric: Fabric) -> list[str]:
    naming = site.names
    return [
        naming.given.get(name) or (naming.servers.format(n=number) if naming.servers else name)
        for number, name in enumerate(_design_servers(fabric), naming.first)
    ]


def switch_names(site: Site, network: Network) -> list[str]:
    """Of the nodes from `graph.hosts` on."""
    graph, naming = network.graph, site.names
    names, tiers = _design_switches(network), graph.tier[graph.hosts :]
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


def check_names(site: Site, fabric: Fabric, safe: bool = True) -> None:
    """Refuses names that clash and, if they are to be `safe` in configs and commands, any that is not a plain word."""
    networks = fabric.scale_out
    others = [each.graph.name(host) for each in networks for host in range(each.bought.servers.nics, each.graph.hosts)]
    known = {*_design_servers(fabric), *others, *(name for each in networks for name in _design_switches(each))}
    for name in (name for name in site.names.given if name not in known):
        cause = f"the design has no such server or switch. {nearest(name, sorted(known))}"
        raise InputError(cause, key=(*_KEY, "given", name))
    names = server_names(site, fabric) + [site.names.given.get(name, name) for name in others]
    names += [name for each in networks for name in switch_names(site, each)]
    for name in (name for name in names if safe and not WORD.fullmatch(name)):
        cause = f"{name[:80]!r} cannot be a host name, which has {WORD_RULE}. Give it another here."
        raise InputError(cause, key=_KEY)
    if (safe or site.names != Site().names) and (twice := _repeated(names)):
        advice = "Give each its own name. A pattern for switches may need {role} and {network}."
        raise InputError(f"two devices would be called {twice}. {advice}", key=_KEY)


def _repeated(names: Iterable[str]) -> str | None:
    """Letter case tells neither host names nor, on some systems, files apart."""
    seen = set()
    for name in names:
        if name.lower() in seen:
            return name
        seen.add(name.lower())
    return None


def _design_switches(network: Network) -> list[str]:
    return list(map(network.graph.name, range(network.graph.hosts, network.graph.nodes)))


def _design_servers(fabric: Fabric) -> list[str]:
    """A link table names NICs. What comes before a colon is their server, if that tells the servers apart."""
    name, count, nics = fabric.backend.graph.name, fabric.servers.count, fabric.servers.server.nics
    names = [name(server * nics).partition(":")[0] for server in range(count)]
    if nics == 1:
        return names if len(set(names)) == count else list(map(name, range(count)))
    if len(set(names)) == count and all(name(n * nics + nics - 1).startswith(f"{names[n]}:") for n in range(count)):
        return names
    return [f"server{server}" for server in range(count)]
