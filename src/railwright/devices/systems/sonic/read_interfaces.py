"""Ports, bundles, VLANs and their addresses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import IPv4Interface, IPv6Network
from typing import Literal

from railwright.devices.model import Interface, Peer, Port
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.sonic.read_filters import Bindings
from railwright.devices.systems.sonic.read_qos import PortUse, by_port, read_qos
from railwright.devices.systems.sonic.tables import ABSENT, Row, Table, Tables, whole
from railwright.devices.systems.sonic.write_buffers import OWN_PROFILE
from railwright.fabric.topologies.structure import natural

DEFAULT_MTU = 9100
_FEC: dict[str, Literal["rs", "fc", "none"] | None] = {"rs": "rs", "fc": "fc", "none": "none", "auto": None}
_UP = {"up": True, "down": False}
_ON = {"on": True, "1": True, "true": True, "off": False, "0": False, "false": False}
_SHORT_NAME = re.compile(r"^(Eth|Po)(?=\d)")
_LONG_NAMES = {"Eth": "Ethernet", "Po": "PortChannel"}
_ROUTED = ("INTERFACE", "PORTCHANNEL_INTERFACE", "VLAN_INTERFACE", "VLAN_SUB_INTERFACE")
_in_order = lru_cache(1024)(natural)

Addresses = dict[str, list[tuple[IPv4Interface, Row]]]


def addresses(table: Table) -> Addresses:
    """The IPv4 addresses of each interface, from keys such as `Ethernet0|10.0.0.0/31`."""
    found: Addresses = {}
    for key, row in table.items():
        name, _, address = key.partition("|")
        if address and ":" not in address:
            if interface := values.interface(address):
                found.setdefault(name, []).append((interface, row))
            else:
                row.reject()
    return found


class Interfaces:
    def __init__(self, tables: Tables, budget: Budget) -> None:
        self._tables, self._budget = tables, budget
        self._members = _members(tables, "PORTCHANNEL")
        """The ports of each bundle."""
        self._vlans = {name: self._expanded(listed) for name, listed in _members(tables, "VLAN").items()}
        self._filters = Bindings(tables, self._members, budget)
        self._addresses = addresses(tables["INTERFACE"]) | addresses(tables["PORTCHANNEL_INTERFACE"])
        self._bundles = {port: name for name, ports in self._members.items() for port in ports}
        self._cables = {port: row for row in tables["CABLE_LENGTH"].values() for port in row.fields}
        self._is_fragment = not tables.fields("PORT")
        # A fragment may name ports in its QoS tables alone.
        rows = tables["PORT"] or {
            name: row for name, row in by_port(tables["PORT_QOS_MAP"]).items() if name != "global"
        }
        names = sorted(rows, key=_in_order)
        down = {name: line for name in names if not self._is_fragment and (line := self._down_at(name))}
        for bundle, members in self._members.items():
            row = tables["PORTCHANNEL"][bundle]
            if sum(name not in down for name in members) < (row.number("min_links") or 0):
                down = dict.fromkeys(members, row.line_of("min_links")) | down
        cables = [self._cables.get(name, ABSENT).parsed(name, _metres) for name in names]
        uses = (
            PortUse(name, rows[name].line, name not in down, cable_m == 0)
            for name, cable_m in zip(names, cables, strict=True)
        )
        self.qos = read_qos(tables, tuple(uses))
        self._vlan_sizes = {
            port: row for name, row in tables["VLAN"].items() if "mtu" in row.fields for port in self.ports_of(name)
        }
        self.ports = tuple(
            self._port(name, rows[name], down.get(name, 0), cable_m)
            for name, cable_m in zip(names, cables, strict=True)
        )
        self.others = (*self._secondary(), *self._loopbacks(), *self._vlan_interfaces(), *self._subinterfaces())
        self.loopback = next((each for each in self.others if each.name == "Loopback0"), None)
        self.stand_ins = {
            bundle: next((name for name in members if name not in down), members[0])
            for bundle, members in self._members.items()
        }
        """For each bundle, the member that routes and sessions name."""

    @property
    def ipv6(self) -> dict[IPv6Network, str]:
        """The port or interface that is in each subnet."""
        keys = (key.partition("|") for table in _ROUTED for key in self._tables.fields(table) if ":" in key)
        subnets = ((values.network(address), self.stand_ins.get(name, name)) for name, _, address in keys)
        return {subnet: name for subnet, name in subnets if isinstance(subnet, IPv6Network)}

    def ports_of(self, name: str) -> tuple[str, ...]:
        """Of a port, a bundle or a VLAN."""
        return tuple(self._members.get(name) or self._vlans.get(name) or (name,))

    def _expanded(self, names: list[str]) -> list[str]:
        ports = [port for name in names for port in self._members.get(name, (name,))]
        self._budget.spend(len(ports))
        return ports

    def _down_at(self, name: str) -> int:
        """The line that keeps a port down, or 0. Ports and bundles are down unless they say otherwise."""
        for row in (self._tables["PORT"][name], self._tables["PORTCHANNEL"][self._bundles.get(name, "")]):
            if row and not row.choice("admin_status", _UP):
                return row.line_of("admin_status")
        return 0

    def _port(self, name: str, row: Row, down_at: int, cable_m: float | None) -> Port:
        tables, routed = self._tables, self._bundles.get(name, name)
        interface = tables["PORTCHANNEL_INTERFACE" if name in self._bundles else "INTERFACE"][routed]
        address, address_row = self._addresses[routed][0] if routed in self._addresses else (None, row)
        mtu, sized = self._mtu(name, row)
        description, qos = row.text("description"), self.qos.by_port[name]
        peer = _peer(tables["DEVICE_NEIGHBOR"][name], description)
        kind = tables["DEVICE_NEIGHBOR_METADATA"][peer.device].text("type") if peer else ""
        return Port(
            name=name,
            enabled=not down_at,
            speed_bps=_speed_bps(row),
            fec=row.choice("fec", _FEC),
            mtu=mtu,
            cable_m=cable_m or _length_in_name(qos.names["profile"]),
            peer=peer,
            description=description,
            to_host=kind == "Server" if kind else None,
            address=address,
            vrf=_vrf(interface),
            qos=qos,
            inbound=tuple(self._filters.inbound.get(name, ())),
            outbound=tuple(self._filters.outbound.get(name, ())),
            names={"bundle": routed} if name in self._bundles else {},
            line=row.line,
            lines=self._lines(row, sized, address_row, down_at),
        )

    @staticmethod
    def _lines(row: Row, sized: Row, address_row: Row, down_at: int) -> dict[str, int]:
        lines = {"mtu": sized.line_of("mtu"), "address": address_row.line}
        if down_at or not row.is_one_line:
            lines["enabled"] = down_at or row.line_of("admin_status")
            lines["speed_bps"] = row.line_of("speed")
            lines["fec"] = row.line_of("fec")
        return lines

    def _mtu(self, name: str, row: Row) -> tuple[int | None, Row]:
        """With the row that sets it."""
        bundle = self._tables["PORTCHANNEL"][self._bundles.get(name, "")]
        sized = bundle if "mtu" in bundle.fields else row
        mtu = sized.number("mtu") if "mtu" in sized.fields or self._is_fragment else DEFAULT_MTU
        if mtu and (vlan := self._vlan_sizes.get(name)) and (smaller := vlan.number("mtu")) and smaller < mtu:
            return smaller, vlan
        return mtu, sized

    def _secondary(self) -> Iterator[Interface]:
        for name, listed in self._addresses.items():
            for address, row in listed[1:]:
                ports, interface = self.ports_of(name), self._tables[row.table][name]
                self._budget.spend(len(ports))
                yield Interface(
                    name=ports[0],
                    address=address,
                    ports=ports,
                    vrf=_vrf(interface),
                    line=row.line,
                )

    def _addressed(self, table: str) -> Iterator[tuple[str, Row, IPv4Interface, int]]:
        """Each address, with its interface's name and row, and its own line."""
        for name, listed in addresses(self._tables[table]).items():
            yield from ((name, self._tables[table][name], address, row.line) for address, row in listed)

    def _loopbacks(self) -> Iterator[Interface]:
        for name, row, address, line in self._addressed("LOOPBACK_INTERFACE"):
            enabled, lines = _state(row)
            yield Interface(
                name=name, address=address, is_loopback=True, enabled=enabled, vrf=_vrf(row), line=line, lines=lines
            )

    def _vlan_interfaces(self) -> Iterator[Interface]:
        for name, row, address, line in self._addressed("VLAN_INTERFACE"):
            enabled, lines = _state(self._tables["VLAN"][name])
            ports = tuple(self._vlans.get(name, ()))
            self._budget.spend(len(ports))
            yield Interface(
                name=name,
                address=address,
                ports=ports,
                enabled=enabled and bool(self._tables["VLAN"][name]),
                vrf=_vrf(row),
                inbound=tuple(self._filters.inbound.get(name, ())),
                outbound=tuple(self._filters.outbound.get(name, ())),
                line=line,
                lines=lines,
            )

    def _subinterfaces(self) -> Iterator[Interface]:
        for name, row, address, line in self._addressed("VLAN_SUB_INTERFACE"):
            enabled, lines = _state(row)
            ports = self.ports_of(_SHORT_NAME.sub(lambda short: _LONG_NAMES[short[0]], name.partition(".")[0]))
            self._budget.spend(len(ports))
            yield Interface(
                name=name, address=address, ports=ports, enabled=enabled, vrf=_vrf(row), line=line, lines=lines
            )


def _members(tables: Tables, table: str) -> dict[str, list[str]]:
    """Older releases list them in the row itself."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, row in tables[table].items():
        found[name] |= dict.fromkeys(row.items("members"))
    for key in tables.fields(f"{table}_MEMBER"):
        name, _, member = key.partition("|")
        found[name][member] = None
    return {name: list(members) for name, members in found.items() if members}


def _state(row: Row) -> tuple[bool, dict[str, int]]:
    """Of an interface that is up unless it says otherwise."""
    if row.choice("admin_status", _UP) is False:
        return False, {"enabled": row.line_of("admin_status")}
    return True, {}


def _vrf(interface: Row) -> str | None:
    name = interface.text("vrf_name")
    return None if name in ("", "default") else name


def _speed_bps(row: Row) -> float | None:
    megabits = row.number("speed")
    if row.choice("autoneg", _ON):
        megabits = row.parsed("adv_speeds", _fastest) or megabits
    return megabits * 1e6 if megabits else None


def _fastest(speeds: str) -> int | None:
    return None if speeds == "all" else max(map(whole, speeds.split(",")))


def _metres(text: str) -> float:
    if not 0 <= (metres := float(text.removesuffix("m"))) < 1e7:
        raise ValueError("not a cable's length")
    return metres


@lru_cache(64)
def _length_in_name(profile: str) -> float | None:
    """0 m is no length: it keeps the buffer manager from a port. An export's profiles then tell the length."""
    match = OWN_PROFILE.fullmatch(profile)
    return float(match["metres"]) if match else None


def _peer(neighbour: Row, description: str) -> Peer | None:
    if device := neighbour.text("name"):
        return Peer(device, neighbour.text("port"))
    return described_peer(description)
