"""Interfaces: their names, ranges and bundles, and what both systems set on them in the same words."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Interface

from railwright.devices.model import Port
from railwright.devices.systems import ranges, values
from railwright.devices.systems.ios.grammar import Rule, each
from railwright.devices.systems.ios.statements import Statement

_ITEM = re.compile(r"([a-z][a-z-]*)? ?((?:\d{1,4}/){0,3})(\d{1,5})(?:-\2?(\d{1,5}))?(\.\d{1,5})?", re.ASCII)
_ONE_PORT = re.compile(r"Ethernet(?:\d{1,4}/){0,3}[1-9]\d{0,4}", re.ASCII)
_SPANS_A_LINE = 16
_KINDS = ("Ethernet", "Port-Channel", "Loopback", "Management", "mgmt", "Vlan")

SETTINGS: dict[str, str | Rule] = {
    "description": "description (.*)",
    "shutdown": "shutdown",
    "switchport": "switchport",
    "mtu": "mtu #",
    "address": r"ip address ([\d.]+)[/ ]([\d.]+)(?: tag \d+)?",
    "bundle": "channel-group #(?: .*)?",
    "pause": each("flowcontrol (send|receive)(?: (on|off|desired))?"),
}


def names(text: str) -> list[str]:
    """`et1/1-2,5/1` is Ethernet1/1, Ethernet1/2 and Ethernet5/1."""
    if _ONE_PORT.fullmatch(text):
        return [text]
    found: list[str] = []
    kind = ""
    for item in text.lower().removeprefix("range ").split(","):
        if not (match := _ITEM.fullmatch(item.strip())):
            raise ValueError("not an interface")
        if match[1]:
            kind = next((known for known in _KINDS if known.lower().startswith(match[1])), match[1])
        last = ranges.expand(f"{match[3]}-{match[4] or match[3]}", ranges.MOST - len(found))
        found += [f"{kind}{match[2]}{number}{match[5] or ''}" for number in last]
    return found


def front_panel(root: Statement) -> Iterator[tuple[str, Statement, str]]:
    """Each port that has any setting, with its bundle's laid over its own, and the name under which to change them."""
    for name, own in root.each("interface").items():
        if name.startswith("Ethernet") and "." not in name and (own.settings or own.lists):
            bundle = f"Port-Channel{own['bundle'].value}"
            if not (shared := root.named("interface", bundle)):
                yield name, own, name
                continue
            port = shared.over(own)
            port.line = own.line
            port.settings["description"] = own["description"]
            port.settings["shutdown"] = own["shutdown"] or shared["shutdown"]
            yield name, port, bundle


def address(interface: Statement) -> IPv4Interface | None:
    return values.interface("/".join(interface["address"].arguments)) if interface["address"] else None


def global_pause(port: Statement) -> int:
    """The line that turns it on, or 0."""
    return next((pause.line for pause in port.each("pause").values() if pause.arguments[1] in ("on", "desired")), 0)


def headers(ports: Iterable[Port]) -> Iterator[str]:
    """`interface` lines that together enter these ports as they were read, or their bundles."""
    kinds: dict[str, dict[str, list[int]]] = {}
    for port in ports:
        name = port.names.get("owner", port.name)
        stem = name.rstrip("0123456789")
        kinds.setdefault(name[0], {}).setdefault(stem, []).append(int(name[len(stem) :]))
    for stems in kinds.values():
        spans = [f"{stem}{span}" for stem, last in stems.items() for span in ranges.condense(last).split(",")]
        for start in range(0, len(spans), _SPANS_A_LINE):
            yield f"interface {','.join(spans[start : start + _SPANS_A_LINE])}"
