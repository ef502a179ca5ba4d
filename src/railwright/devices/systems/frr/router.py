"""One instance of bgpd, as its commands leave it. What they do to peers and groups depends on their order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple

from railwright.devices.policy import Source
from railwright.devices.systems import values
from railwright.devices.systems.ios.route_maps import Use
from railwright.devices.systems.ios.statements import ABSENT, Statement

IPV4, EVPN = "ipv4 unicast", "l2vpn evpn"
_ON_UNLESS_NEGATED = ("communities",)
_ONLY_INTERNAL = {"client": True, "as_override": False}
"""Settings that are only for iBGP, or only for eBGP."""


class Flag(NamedTuple):
    on: bool
    line: int = 0


class Announcement(NamedTuple):
    source: Source
    network: IPv4Network | None
    line: int
    route_map: str = ""
    summary_only: bool = False
    metric: int | None = None

    @property
    def use(self) -> Use:
        return Use(self.route_map, self.line)


@dataclass(slots=True)
class Peer:
    """A neighbour or a peer group."""

    line: int
    active: dict[str, Flag]
    """By address family."""
    members: dict[str, "Peer"] | None = None
    """Only a group has them."""
    group: "Peer | None" = None
    is_interface: bool = False
    remote_as: str = ""
    """A number, `external` or `internal`."""
    remote_as_line: int = 0
    settings: dict[str, Statement] = field(default_factory=dict)
    """By the name of the grammar's rule, after the family's if that is not IPv4. The first argument is the peer."""
    beyond: list[int] = field(default_factory=list)
    """The lines about it that the model lacks."""

    def inherited(self) -> dict[str, Statement]:
        """A member cannot turn off what its group sets: `no` only takes back its own setting."""
        if not (self.group and self.group.settings):
            return self.settings
        own = {name: one for name, one in self.settings.items() if one.on != (name in _ON_UNLESS_NEGATED)}
        return self.group.settings | own


@dataclass
class Router:
    """Each method is a command, and tells whether bgpd takes it."""

    asn: int
    line: int
    requires_policy: Flag
    checks_networks: bool = True
    router_id: IPv4Address | None = None
    running: Flag = Flag(True)  # noqa: RUF009
    relaxes: Flag = Flag(False)  # noqa: RUF009
    max_paths: int | None = None
    max_paths_line: int = 0
    announcements: list[Announcement] = field(default_factory=list)
    listens: list[tuple[IPv4Network, Peer, int]] = field(default_factory=list)
    peers: dict[str, Peer] = field(default_factory=dict)
    activates: dict[str, Flag] = field(default_factory=lambda: {IPV4: Flag(True), EVPN: Flag(False)})
    """The families that a new peer gets."""
    shuts_new_peers: Statement = ABSENT

    def add_group(self, name: str, line: int) -> bool:
        if name not in self.peers:
            self.peers[name] = Peer(line, dict(self.activates), members={})
        return self.peers[name].members is not None

    def add_interface(self, name: str, line: int) -> bool:
        peer = self.peers.get(name) or self._new(name, line)
        peer.is_interface = peer.members is None
        return peer.is_interface

    def _new(self, name: str, line: int) -> Peer:
        peer = self.peers[name] = Peer(line, dict(self.activates))
        if self.shuts_new_peers:
            peer.settings["shutdown"] = self.shuts_new_peers
        return peer

    def set_remote_as(self, name: str, remote_as: str, line: int) -> bool:
        if not (peer := self.peers.get(name)):
            if not _is_address(name):
                return False
            peer = self._new(name, line)
        if peer.group and (peer.group.remote_as or self._differs_from_members(peer.group, remote_as)):
            return False
        for each in (peer, *(peer.members or {}).values()):
            each.remote_as, each.remote_as_line = remote_as, line
        return True

    def join(self, name: str, group_name: str, line: int) -> bool:
        group, peer = self.peers.get(group_name), self.peers.get(name)
        if not group or group.members is None or not (peer.members is None if peer else _is_address(name)):
            return False
        peer = peer or self._new(name, line)
        if peer.group:
            return peer.group is group
        if peer.remote_as and (group.remote_as or group.members) and not group.remote_as[:1].isdigit():
            kind = _kind(group)
            if not kind or self.is_internal(kind) != self.is_internal(peer.remote_as):
                return False
        if not peer.remote_as or (group.remote_as[:1].isdigit() and peer.remote_as[0].isdigit()):
            peer.remote_as, peer.remote_as_line = group.remote_as, group.remote_as_line
        peer.group, peer.active, group.members[name] = group, dict(group.active), peer
        return True

    def _differs_from_members(self, group: Peer, remote_as: str) -> bool:
        """A group is all internal or all external."""
        kind = _kind(group)
        return bool(kind) and self.is_internal(kind) != self.is_internal(remote_as)

    def is_internal(self, remote_as: str) -> bool:
        return remote_as == "internal" or values.asn(remote_as) == self.asn

    def activate(self, name: str, family: str, state: Flag) -> bool:
        if not (peer := self.peers.get(name)):
            return False
        if state.on != peer.active[family].on:
            for each in (peer, *(peer.members or {}).values()):
                each.active[family] = state
        return True

    def set(self, name: str, setting: str, statement: Statement) -> bool:
        if not (peer := self.peers.get(name)):
            return False
        kind = _kind(peer) if statement.on and setting in _ONLY_INTERNAL else ""
        if kind and _ONLY_INTERNAL[setting] != self.is_internal(kind):
            return False
        peer.settings[setting] = statement
        return True

    def listen(self, network: IPv4Network, group_name: str, line: int) -> bool:
        if not (group := self.peers.get(group_name)) or group.members is None:
            return False
        self.listens.append((network, group, line))
        return True

    def remove(self, name: str) -> bool:
        """A group takes its members with it."""
        if not (peer := self.peers.pop(name, None)):
            return False
        for member in peer.members or ():
            del self.peers[member]
        if peer.group and peer.group.members:
            del peer.group.members[name]
        return True


def _kind(peer: Peer) -> str:
    """The AS that tells whether it is internal. A group without one goes by its first member."""
    return peer.remote_as or next((member.remote_as for member in (peer.members or {}).values()), "")


def _is_address(name: str) -> bool:
    return ":" in name or ("/" not in name and name.count(".") == 3 and name[0].isdigit())


def imported_targets(words: Iterable[str], vni: int) -> frozenset[str]:
    """Unless told otherwise, a VRF imports its VNI from any AS."""
    return values.route_targets(words, auto=f"*:{vni}") or frozenset({f"*:{vni}"})


def exported_targets(words: Iterable[str], asn: int, vni: int) -> frozenset[str]:
    """Unless told otherwise, a VRF exports its VNI under the lower half of its AS number."""
    auto = f"{asn & 0xFFFF}:{vni}"
    return values.route_targets(words, auto) or frozenset({auto})
