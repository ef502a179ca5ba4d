"""Servers whose adapters carry no name, found by where they are plugged in."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from railwright.fabric.topologies.structure import natural
from railwright.formats.fabrics.cabling import Cabling


def servers_by_ports(cabling: Cabling, named: list[list[int]]) -> Iterator[tuple[str, list[int], int]]:
    """Most sites plug a server into the same port of each rail's leaf. If the named ones are, so are the others.

    `named` holds each server's adapters, by rail. Yields a name, the adapters, and the last named server beside it."""
    plugs = defaultdict(list)
    for cable in cabling.cables:
        plugs[cable.a].append((cable.b, cable.b_port))
        plugs[cable.b].append((cable.a, cable.a_port))
    unassigned: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for number, device in enumerate(cabling.devices):
        if not device.is_switch and not device.server and len(plugs[number]) == 1:
            leaf, port = plugs[number][0]
            unassigned[leaf][port] = number

    if not unassigned:
        return

    units: Counter[tuple[int, ...]] = Counter()
    last = {}
    for server, adapters in enumerate(named):
        leaves, used = zip(*(plugs[adapter][0] for adapter in adapters), strict=True)
        if len(set(used)) == 1 and len(set(leaves)) == len(leaves) > 1:
            units[leaves] += 1
            last[leaves] = server
    if 2 * units.total() <= len(named):
        return
    for leaves, _ in units.most_common():
        for ports in _ports_of_servers([set(unassigned[leaf]) for leaf in leaves]):
            name = f"unnamed-{cabling.devices[leaves[0]].name}-{ports[0]}"
            yield name, [unassigned[leaf].pop(port) for leaf, port in zip(leaves, ports, strict=True)], last[leaves]


def _ports_of_servers(by_leaf: list[set[str]]) -> list[list[str]]:
    """A port that all leaves have is one server. If just one port of each leaf remains, those are a server too."""
    common = set.intersection(*by_leaf)
    rest = [list(ports - common) for ports in by_leaf]
    servers = [[port] * len(by_leaf) for port in sorted(common, key=natural)]
    if all(len(ports) == 1 for ports in rest):
        servers.append([ports[0] for ports in rest])
    return servers
