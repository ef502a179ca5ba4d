"""A switch's interfaces, and the front-panel ports that carry each."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from ipaddress import IPv4Interface

from railwright.devices.systems import values
from railwright.devices.systems.cumulus.tree import ABSENT, Node
from railwright.devices.systems.ranges import expand

MANAGEMENT_PORTS = ("eth0", "eth1")
_PORT = re.compile(r"swp(\d{1,4})(?:s(\d))?", re.ASCII)
_VLAN = re.compile(r"vlan(\d{1,4})", re.ASCII)


def ip_settings(interface: Node) -> Node:
    """Release 5.15 renamed them."""
    return interface.get("ipv4") or interface.get("ip", ABSENT)


def addresses_of(interface: Node) -> list[tuple[IPv4Interface, int]]:
    """Each with its line."""
    stated = ip_settings(interface).get("address", ABSENT)
    return [(address, node.line) for word, node in stated.items() if (address := values.interface(word))]


def vrf_of(interface: Node, usual: str = "default") -> str | None:
    vrf = interface.word("vrf") or interface.word("ip", "vrf") or usual
    return None if vrf == "default" else vrf


def is_up(interface: Node) -> bool:
    return interface.word("link", "state") != "down"


@lru_cache(1024)
def _place(name: str) -> tuple[int, str] | None:
    match = _PORT.fullmatch(name)
    return (int(match[1]), match[2] or "") if match else None


class Interfaces:
    def __init__(self, root: Node) -> None:
        self.nodes, self._bridges = root.at("interface"), root.at("bridge", "domain")
        bonds = ((name, node) for name, node in self.nodes.items() if "bond" in node)
        self.bond_of = {member: name for name, bond in bonds for member in bond.at("bond", "member")}
        places = {name: place for name in (*self.nodes, *self.bond_of) if (place := _place(name))}
        self.ports = dict.fromkeys(sorted(places, key=places.__getitem__))
        """In the panel's order, with the cages that are broken out."""

    def routed(self, port: str) -> Node:
        """What holds a port's addresses and access lists: its bond, if it has one."""
        return self.nodes.get(self.bond_of.get(port, port), ABSENT)

    def carriers(self, name: str) -> list[str]:
        """The ports behind an interface of any kind."""
        if name in self.ports:
            return [name]
        node = self.nodes.at(name)
        if "." in name and name not in self._bridges:
            name = node.word("base-interface") or name.rpartition(".")[0]
        elif (vlan := self.vlan_of(name)) is not None:
            bridge = node.word("base-interface")
            return [port for port, (domain, vlans) in self.bridged.items() if vlan in vlans and bridge in ("", domain)]
        members = [name, *self.nodes.at(name, "bond", "member")]
        return [member for member in members if member in self.ports]

    def in_model(self, name: str) -> list[str]:
        """The names of the Ports, or of the Interface, that stand for it."""
        if name in self.ports or "bond" in self.nodes.at(name) or not addresses_of(self.nodes.at(name)):
            return self.carriers(name)
        return [] if name in MANAGEMENT_PORTS else [name]

    def in_vrf(self, vrf: str) -> list[str]:
        return self._by_vrf.get(vrf, [])

    def vlan_of(self, name: str) -> int | None:
        node, match = self.nodes.at(name), _VLAN.fullmatch(name)
        if not (match or node.word("type") == "svi"):
            return None
        return node.number("vlan") or (int(match[1]) if match else None)

    @cached_property
    def _by_vrf(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for name, node in self.nodes.items():
            if vrf := vrf_of(node):
                found.setdefault(vrf, []).extend(self.in_model(name))
        return found

    @cached_property
    def bridged(self) -> dict[str, tuple[str, frozenset[int]]]:
        """By port, its bridge and VLANs."""
        return dict(self._bridged())

    def _bridged(self) -> Iterator[tuple[str, tuple[str, frozenset[int]]]]:
        of_bridge = {name: _vlans(bridge) | {bridge.number("untagged") or 1} for name, bridge in self._bridges.items()}
        for port in self.ports:
            for name, member in self.routed(port).at("bridge", "domain").items():
                if access := member.number("access"):
                    vlans = frozenset({access})
                elif member.at("vlan") and "all" not in member.at("vlan"):
                    vlans = _vlans(member) | {member.number("untagged") or self._bridges.number(name, "untagged") or 1}
                else:
                    yield port, (name, of_bridge.get(name, frozenset({1})))
                    continue
                yield port, (name, vlans & of_bridge.get(name, vlans))


def _vlans(holder: Node) -> frozenset[int]:
    return frozenset(vlan for word in holder.at("vlan") for vlan in expand(word))
