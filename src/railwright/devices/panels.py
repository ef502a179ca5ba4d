"""The ports of each device of a network, named as in the cable list."""

import numpy as np

from railwright.cancellation import checkpoint
from railwright.devices.model import Slot
from railwright.devices.spellings import as_in_cable_list, slots_named
from railwright.fabric.network import Network
from railwright.fabric.physical.ports import ports_of


class Panels:
    """`names` and `slots` hold, for each link, the port that it leaves by."""

    def __init__(self, network: Network) -> None:
        graph, ports, self._network = network.graph, ports_of(network), network
        cage, link_bps = ports.number[ports.cage], np.repeat(network.equipment.cable_bps, 2)
        split = np.rint((ports.speed_bps * ports.gang)[ports.cage] / link_bps).astype(np.int64)
        self.names = ports.names(slice(None))
        checkpoint()
        self.slots = list(map(Slot, cage.tolist(), ports.lane.tolist(), split.tolist()))
        checkpoint()
        self.as_listed = bool(graph.port_names) and self._take_listed()
        """Whether switches' ports are those that a link table names."""
        cages, lanes = np.array(self.slots).T[:2] if self.as_listed else (cage, ports.lane)
        self._order = np.lexsort((lanes, cages, graph.link_src))
        self._first = np.searchsorted(graph.link_src[self._order], np.arange(graph.nodes + 1)).tolist()

    def _take_listed(self) -> bool:
        graph = self._network.graph
        links = np.flatnonzero(graph.link_src >= graph.hosts).tolist()
        speeds_bps = self._network.equipment.cable_bps.tolist()
        listed = [(graph.port_names[link], self.slots[link].split, speeds_bps[link // 2]) for link in links]
        if (slots := slots_named(listed, self._network.transport.kind == "infiniband")) is None:
            return False
        places = list(zip(graph.link_src[links].tolist(), slots, strict=True))
        splits = {(node, slot.cage): slot.split for node, slot in places}
        if len(set(places)) < len(places) or any(splits[node, slot.cage] != slot.split for node, slot in places):
            return False
        for link, slot in zip(links, slots, strict=True):
            self.slots[link], self.names[link] = slot, as_in_cable_list(slot)
        return True

    def links_of(self, node: int) -> list[int]:
        """Those that leave it, in the order of its ports."""
        return list(self._order[self._first[node] : self._first[node + 1]].tolist())

    def cages_of(self, node: int) -> int:
        """A link table may use more than its switch has."""
        switch = self._network.equipment.switch_of(int(self._network.graph.tier[node]))
        return max(-(-switch.ports // switch.ports_per_cage), self.slots[self.links_of(node)[-1]].cage)

    def host_port(self, link: int, nic: str) -> str:
        """Such as nic3, or nic3p2 for the second of its links. An adapter without a name has only numbers."""
        links = self.links_of(int(self._network.graph.link_src[link]))
        return self.names[link] if not nic else f"{nic}p{links.index(link) + 1}" if len(links) > 1 else nic
