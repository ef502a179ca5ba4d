"""The output of rdma-core's `ibnetdiscover`: the topology file, with or without grouping, and the `-p` report."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from railwright.errors import InputError
from railwright.formats.fabrics.cabling import Cable, Cabling, Device, Remark, Source, adapter
from railwright.units import parse_speed

_ID = r'"([SHR])-([0-9a-f]{1,16})"'
_EXTRAS = r"(?:\[ext \d+\])?\s*(?:\([0-9a-f]+\)\s*)?"
_RATE = r"(\d{1,2}x|\?\?)\s?([a-z]+\d*|\?+)"
# A terminal's log may lack the tabs.
_RECORD = re.compile(rf'(?:Switch|Ca|Rt)\s*\d+\s+{_ID}\s*(?:#\s*"(.*)")?', re.IGNORECASE)
_PORT = re.compile(
    rf'\[(\d{{1,3}})\]{_EXTRAS}{_ID}\[(\d{{1,3}})\]{_EXTRAS}#[^"]*"(.*)"\s+lid\s+\d+(?:\s+{_RATE}(?!\S)|$)',
    re.IGNORECASE,
)
_END = r"(SW|CA|RT)\s+\d+\s+(\d{1,3})\s+0x([0-9a-f]{1,16})"
_REPORT = re.compile(rf"{_END}\s+{_RATE}\s+(?:-\s+{_END}\s+\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)$|'.*'$)", re.IGNORECASE)
_LOOKS_LIKE_DATA = re.compile(r"\[\d|(?:Switch|Ca|Rt|SW)\s+\d|(?:Switch|Ca)\d+ [\"]", re.IGNORECASE)
_LONGEST_LINE = 1000

_MANAGED_SWITCH = re.compile(r"MF\d;([^:]+):([^/]+)((?:/[LS]\d+)?)(?:/U(\d+))?")
_FACTORY = re.compile(r"mellanox|nvidia|connectx|bluefield|infiniscale|switchx|switchib|qlogic|voltaire", re.IGNORECASE)
_PLACEHOLDERS = ("localhost", "ubuntu", "(none)")
_AGGREGATION_NODE_ID = "0xcf09"


@dataclass
class _Node:
    is_switch: bool
    guid: str
    description: str = ""
    device_id: str = ""
    aggregates: bool = False
    described: bool = False
    """Whether it has a record of its own, and is not only another's neighbour."""


@dataclass
class _Subnet:
    nodes: dict[int, _Node] = field(default_factory=dict)
    links: dict[tuple[tuple[int, int], ...], float] = field(default_factory=dict)
    peers: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)

    def node(self, key: int, is_switch: bool, guid: str, description: str) -> _Node:
        node = self.nodes.get(key) or self.nodes.setdefault(key, _Node(is_switch, guid))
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


def recognises(opening: str) -> bool:
    lines = (line.strip()[:_LONGEST_LINE] for line in opening.split("\n"))
    return any(_RECORD.match(line) or _REPORT.match(line) for line in lines)


def read(sources: Sequence[Source]) -> Cabling:
    subnet = _Subnet()
    for source in sources:
        _read_into(subnet, source)
    cabling = Cabling("ibnetdiscover", "infiniband")
    devices = _devices(subnet.nodes)
    for ((a, a_port), (b, b_port)), bps in subnet.links.items():
        if a in devices and b in devices:
            one, other = cabling.number(a, devices[a]), cabling.number(b, devices[b])
            cabling.cables.append(Cable(one, str(a_port), other, str(b_port), bps))
    if aggregating := len(subnet.nodes) - len(devices):
        cabling.assumptions.append(
            f"SHARP aggregation nodes are parts of switches, not hosts: {aggregating:,} left out."
        )
    if absent := [node for node in subnet.nodes.values() if not node.described]:
        message = f"Devices that links lead to have no record of their own: {len(absent):,}, such as "
        fix = "The file may be cut short, and links missing. Run ibnetdiscover again."
        cabling.remarks.append(Remark("incomplete-file", "warning", f"{message}{absent[0].description}.", fix))
    return cabling


def _read_into(subnet: _Subnet, source: Source) -> None:
    """Lines of other kinds are comments, headings of chassis, or warnings that the tool printed."""
    current = None
    device_id = ""
    for number, line in enumerate(source.text.split("\n"), start=1):
        line = line.strip()[:_LONGEST_LINE]
        try:
            if current is not None and (match := _PORT.match(line)):
                port, kind, guid, far_port, description, width, speed = match.groups()
                far = subnet.node(int(guid, 16), kind in "Ss", guid, description)
                far.description = description  # Only here is an adapter's name taken from --node-name-map.
                subnet.link((current, int(port)), (int(guid, 16), int(far_port)), _bps(width, speed))
            elif match := _RECORD.match(line):
                current = int(match[2], 16)
                node = subnet.node(current, match[1] in "Ss", match[2], match[3] or "")
                node.described = True
                node.device_id = device_id
                device_id = ""
                node.aggregates |= node.device_id == _AGGREGATION_NODE_ID
            elif line.startswith("devid="):
                device_id = line.removeprefix("devid=").lower()
            elif match := _REPORT.match(line):
                _read_report(subnet, match)
            elif _LOOKS_LIKE_DATA.match(line):
                raise ValueError("this is not a line as ibnetdiscover writes it. Is the file cut short?")
        except ValueError as error:
            raise InputError(str(error), place=f"{source.name}:{number}") from None


def _read_report(subnet: _Subnet, match: re.Match[str]) -> None:
    if match[6] is None:  # A port without a cable.
        return
    ends = []
    for kind, port, guid, description in (match.group(1, 2, 3, 9), match.group(6, 7, 8, 10)):
        # The report gives the GUIDs of ports. Those of one adapter count up with the port's number.
        key = int(guid, 16) if kind.upper() == "SW" else int(port) - int(guid, 16)
        subnet.node(key, kind.upper() == "SW", guid, description)
        ends.append((key, int(port)))
    subnet.nodes[ends[0][0]].described = True
    subnet.link(ends[0], ends[1], _bps(match[4], match[5]))


@cache
def _bps(width: str | None, speed: str | None) -> float:
    with suppress(ValueError):
        return parse_speed(speed) / 4 * int((width or "")[:-1])
    return math.nan


def _devices(nodes: dict[int, _Node]) -> dict[int, Device]:
    named = {key: (_switch if node.is_switch else _adapter)(node) for key, node in nodes.items() if not node.aggregates}
    uses = Counter(device.name.casefold() for device in named.values())
    for key, device in named.items():
        if uses[device.name.casefold()] > 1:
            named[key] = device._replace(name=f"{device.name}-{nodes[key].guid}", server="", label="")
    return named


def _switch(node: _Node) -> Device:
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


def _adapter(node: _Node) -> Device:
    """rdma-ndd describes an adapter as `HOST DEVICE`, and NVIDIA's driver as `HOST HCA-N`."""
    server, *label = node.description.split() or [""]
    if not server or server.lower().partition(".")[0] in _PLACEHOLDERS or _has_factory_name(node):
        return Device(f"adapter-{node.guid}", False, model=node.device_id)
    return adapter(server, "-".join(label), node.device_id)


def _has_factory_name(node: _Node) -> bool:
    """Such as `MT4129 ConnectX7 Mellanox Technologies`, but not a host called nvidia-01."""
    return any(_FACTORY.fullmatch(word.rstrip("0123456789-")) for word in node.description.split()[1:])
