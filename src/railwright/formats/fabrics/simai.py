"""SimAI's topology file: HPCC's, with GPUs as the hosts and NVSwitches among the nodes."""

from collections.abc import Sequence

from railwright.formats.fabrics.cabling import Cabling, Device, GpuServer, Source, adapter
from railwright.formats.fabrics.ns3 import Words, first_words

MAX_GPUS_PER_SERVER = 4096


def recognises(opening: str) -> bool:
    words = first_words(opening)
    return len(words) == 6 and all(map(str.isdecimal, words[:5])) and not words[5].isdecimal()


def read(sources: Sequence[Source]) -> Cabling:
    words = Words(sources[0])
    cabling = Cabling("SimAI", "roce", switch_latency_s=(0, 0))
    nodes = words.whole("the number of nodes")
    per_server = words.whole("the number of GPUs in a server", MAX_GPUS_PER_SERVER + 1)
    if not per_server:
        words.refuse("a server needs at least one GPU")
    inside, outside, links = (words.whole(f"the number of {what}") for what in ("NVSwitches", "switches", "links"))
    gpu = words.take("the type of GPU")
    nvswitches = words.nodes(inside, "NVSwitch", nodes)
    switches = words.nodes(outside, "switch", nodes)
    gpus = [node for node in range(nodes) if node not in nvswitches and node not in switches]
    place = {node: divmod(rank, per_server) for rank, node in enumerate(gpus)}

    def number(node: int) -> int:
        if node in switches:
            return cabling.number(node, Device(f"s{node}", True))
        return cabling.number(node, adapter(f"server{place[node][0]}", f"nic{place[node][1]}"))

    scale_up_bps = 0.0
    for cable in words.links(links, nodes, cabling):
        if cable.a in nvswitches or cable.b in nvswitches:
            scale_up_bps += cable.bps
        else:
            cabling.cables.append(cable._replace(a=number(cable.a), b=number(cable.b)))
    cabling.server = GpuServer(gpu, per_server, scale_up_bps / len(gpus) if scale_up_bps and gpus else None)
    if scale_up_bps:
        cabling.assumptions.append("NVSwitches and their links are counted as the servers' scale-up network.")
    return cabling
