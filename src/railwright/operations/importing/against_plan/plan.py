"""The backend of a design, in the terms in which a cabling is compared with it."""

from collections import Counter

from railwright.cancellation import checkpoint
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.devices.names import host_names, node_names
from railwright.devices.panels import Panels
from railwright.devices.site_checks import check_site
from railwright.devices.spellings import SPELLINGS
from railwright.formats.fabrics.cabling import Cabling
from railwright.run.workload import fabric_of


class Plan:
    def __init__(self, design: Design, cabling: Cabling) -> None:
        self.design = design
        self.fabric = fabric_of(design).healthy
        network = self.fabric.backend
        self.graph = network.graph
        self.bps = network.equipment.cable_bps.tolist()
        self.servers = self.fabric.servers.count
        self.nics = self.fabric.servers.server.nics
        self.rail_period = max(self.graph.rail_period // self.nics, 1)
        """In servers."""
        with locating(design):
            check_site(design, self.fabric, plain_names=False)
        self.hosts = host_names(design.site, self.fabric, network)
        self.names = node_names(design.site, self.fabric, network)
        checkpoint()
        self.ends: list[list[int]] = self.graph.cable_ends.tolist()
        self.neighbours: list[list[int]] = [[] for _ in self.names]
        for one, other in self.ends:
            self.neighbours[one].append(other)
            self.neighbours[other].append(one)

        places = [(slot, self.bps[link // 2]) for link, slot in enumerate(Panels(network).slots)]
        checkpoint()
        seen = Counter(port.casefold() for cable in cabling.cables for port in (cable.a_port, cable.b_port))
        spelled = ({place: spell(*place).casefold() for place in set(places)} for spell in SPELLINGS)
        closest = max(spelled, key=lambda names: sum(seen[name] for name in set(names.values())))
        self.ports = [closest[place] for place in places]
        """Per link, the port that it leaves by, in the spelling that is closest to the cabling's."""

    def end_name(self, link: int, with_port: bool) -> str:
        node = self.ends[link // 2][link % 2]
        port = self.ports[link].replace("ethernet", "Ethernet")
        return f"{self.names[node]} port {port}" if with_port and node >= self.graph.hosts else self.names[node]
