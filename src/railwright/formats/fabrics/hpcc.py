"""HPCC's topology file: the counts of nodes, switches and links, then the switches' numbers, then the links."""

from collections.abc import Sequence

from railwright.formats.fabrics.cabling import Cabling, Device, Source, adapter
from railwright.formats.fabrics.ns3 import Words, first_words


def recognises(opening: str) -> bool:
    words = first_words(opening)
    return len(words) == 3 and all(map(str.isdecimal, words))


def read(sources: Sequence[Source]) -> Cabling:
    words = Words(sources[0])
    cabling = Cabling("HPCC", "roce", switch_latency_s=(0, 0))
    nodes, count, links = (words.whole(f"the number of {what}") for what in ("nodes", "switches", "links"))
    switches = words.nodes(count, "switch", nodes)

    def number(node: int) -> int:
        return cabling.number(node, Device(f"s{node}", True) if node in switches else adapter(f"h{node}", ""))

    cables = words.links(links, nodes, cabling)
    cabling.cables = [cable._replace(a=number(cable.a), b=number(cable.b)) for cable in cables]
    hosts = sorted({node for cable in cables for node in (cable.a, cable.b)} - switches)
    if hosts and hosts[-1] >= len(hosts):
        cabling.assumptions.append(f"Ranks count the hosts from 0, so node {hosts[-1]} is rank {len(hosts) - 1}.")
    return cabling
