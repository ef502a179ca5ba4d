"""What the listings of an InfiniBand subnet share: nodes by GUID, and the names in their descriptions."""

import math
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from railwright.formats.fabrics.cabling import Cable, Cabling, Device, Remark, adapter
from railwright.units import parse_speed

_MANAGED_SWITCH = re.compile(r"MF\d;([^:]+):([^/]+)((?:/[LS]\d+)?)(?:/U(\d+))?")
_ROUTER = re.compile(r"MF\d;[^:]+:\S+/RT")
_FACTORY = re.compile(r"mellanox|nvidia|connectx|bluefield|infiniscale|switchx|switchib|qlogic|voltaire", re.IGNORECASE)
_PLACEHOLDERS = ("localhost", "ubuntu", "(none)")


@dataclass
class Node:
    is_switch: bool
    guid: str
    description: str = ""
    device_id: str = ""
    aggregates: bool = False
    described: bool = False
    """Whether it has a record of its own, and is not only another's neighbour."""

    @property
    def routes(self) -> bool:
        """Whether it is the part of a switch that joins subnets."""
        return not self.is_switch and bool(_ROUTER.fullmatch(self.description.strip()))


@dataclass
class Subnet:
    nodes: dict[int, Node] = field(default_factory=dict)
    links: dict[tuple[tuple[int, int], ...], float] = field(default_factory=dict)
    peers: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)

    def node(self, key: int, is_switch: bool, guid: str, description: str) -> Node:
        node = self.nodes.get(key) or self.nodes.setdefault(key, Node(is_switch, guid))
        node.aggregates |= not is_switch and "aggregation node" in description.lower()
        node.description = node.description or description
        return node

    def link(self, one: tuple[int, int], other: tuple[int, int], bps: float) -> None:
        for near, far in ((one, other), (other, one)):
            if self.peers.setdefault(near, far) != far:
                name = self.nodes[near[0]].description
                raise ValueError(f"port {near[1]} of {name} already leads elsewhere. Are two snapshots mixed?")
        if math.isnan(self.links.get(ends := (min(one, other), max(one, other)), math.nan)):
            self.links[ends] = bps

    def cabling(self, tool: str) -> Cabling:
        cabling = Cabling(tool, "infiniband")
        box = self._routers()
        boxes = {key: node for key, node in self.nodes.items() if box.get(key, key) == key}
        devices = _devices({key: node for key, node in boxes.items() if not (node.aggregates or node.routes)})
        for ((a, a_port), (b, b_port)), bps in self.links.items():
            a, b = box.get(a, a), box.get(b, b)
            if a in devices and b in devices:
                one, other = cabling.number(a, devices[a]), cabling.number(b, devices[b])
                cabling.cables.append(Cable(one, str(a_port), other, str(b_port), bps))
        if aggregating := sum(node.aggregates for node in self.nodes.values()):
            cabling.assumptions.append(
                f"SHARP aggregation nodes are parts of switches, not hosts: {aggregating:,} left out."
            )
        if absent := [node for node in self.nodes.values() if not node.described]:
            message = f"Devices that links lead to have no record of their own: {len(absent):,}, such as "
            fix = f"The file may be cut short, and links missing. Run {tool} again, on the whole fabric."
            cabling.remarks.append(Remark("incomplete-file", "warning", f"{message}{absent[0].description}.", fix))
        return cabling

    def _routers(self) -> dict[int, int]:
        """A router shows in each subnet as a switch with a GUID of its own. For each of those, the first of its box."""
        swids = {near for (near, _), (far, _) in self.peers.items() if self.nodes[far].routes}
        ports: dict[int, set[int]] = defaultdict(set)
        for (near, port), (far, _) in self.peers.items():
            if near in swids and not (self.nodes[far].routes or self.nodes[far].aggregates):
                ports[near].add(port)
        first: dict[str, int] = {}
        box = {}
        for key in sorted(ports):
            owner = first.setdefault(self.nodes[key].description, key)
            if not ports[owner] & ports[key]:  # Or they are two routers of one name.
                ports[owner] |= ports[key]
                box[key] = owner
        return box


def key_by_port(guid: str, port: int, is_switch: bool) -> int:
    """A node's key from the GUID of its port. Those of one adapter count up with the port's number."""
    return int(guid, 16) if is_switch else port - int(guid, 16)


@cache
def link_bps(width: str | None, speed: str | None) -> float:
    with suppress(ValueError):
        return parse_speed(speed) / 4 * int((width or "")[:-1])
    return math.nan


def _devices(nodes: dict[int, Node]) -> dict[int, Device]:
    named = {key: (_switch if node.is_switch else _adapter)(node) for key, node in nodes.items()}
    uses = Counter(device.name.casefold() for device in named.values())
    for key, device in named.items():
        if uses[device.name.casefold()] > 1:
            named[key] = device._replace(name=f"{device.name}-{nodes[key].guid}", server="", label="")
    return named


def _switch(node: Node) -> Device:
    if match := _MANAGED_SWITCH.match(node.description):
        name, model, card, chip = match.groups()
        name += card.replace("/", "-")
        if chip and chip != "1":
            name += f"-U{chip}"
        return Device(name, True, model=model, guid=node.guid)
    unnamed = not node.description.strip() or _has_factory_name(node)
    return Device(
        f"switch-{node.guid}" if unnamed else node.description.strip(), True, model=node.device_id, guid=node.guid
    )


def _adapter(node: Node) -> Device:
    """rdma-ndd describes an adapter as `HOST DEVICE`, and NVIDIA's driver as `HOST HCA-N`."""
    server, *label = node.description.split() or [""]
    if not server or server.lower().partition(".")[0] in _PLACEHOLDERS or _has_factory_name(node):
        return Device(f"adapter-{node.guid}", False, model=node.device_id)
    return adapter(server, "-".join(label), node.device_id)


def _has_factory_name(node: Node) -> bool:
    """Such as `MT4129 ConnectX7 Mellanox Technologies`, but not a host called nvidia-01."""
    return any(_FACTORY.fullmatch(word.rstrip("0123456789-")) for word in node.description.split()[1:])
