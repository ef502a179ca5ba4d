"""The settings that bear on the audit, as a tree of words with ranges expanded. Nothing else is kept."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from railwright.devices.systems.cumulus.statements import Statement
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.ranges import MOST, expand

T = TypeVar("T")

_N, _W, _LIST = r"\d{1,12}", r"\S+", r"[\d,-]+"
_ON = "(enable|state) (on|off|enabled?|disabled?)"
_FLAG = "(enable|disable)d?"
_READ = {
    "interface": rf"{_W}( (type \w+|description .*|bond member {_W}|(ip )?vrf {_W}|(ip|ipv4) (address|gateway) {_W}"
    rf"|link (mtu {_N}|speed (auto|[\d.]{{1,6}}[MGT])|fec {_W}|state (up|down)|breakout {_W}( lanes-per-port \d)?)"
    rf"|qos ((pfc|link-pause|mapping|congestion-control|egress-scheduler) profile {_W}|pfc-watchdog( {_ON})?)"
    rf"|router adaptive-routing {_ON}|acl {_W} inbound control-plane))?",
    "qos": rf"roce( {_ON}| mode (lossless(-single-ipool)?|lossy(-multi-tc)?)| cable-length {_N})?"
    rf"|pfc-watchdog (polling-interval|robustness) {_N}"
    rf"|(pfc|link-pause) {_W}( switch-priority {_LIST}| [rt]x {_FLAG}| (cable-length|port-buffer|xoff-threshold) {_N})?"
    rf"|mapping {_W} (trust (l2|l3|both|port)|dscp {_LIST} switch-priority [0-7])"
    rf"|congestion-control {_W} traffic-class {_LIST}( ecn {_FLAG}| red {_FLAG}| (m..-threshold|probability) {_N})?"
    rf"|egress-queue-mapping {_W} switch-priority {_LIST} traffic-class [0-7]"
    rf"|egress-scheduler {_W} traffic-class {_LIST} (mode (dwrr|strict)|bw-percent {_N})"
    rf"|advance-buffer-config {_W} ingress-lossless-buffer (shared-alpha alpha_\w+|shared-bytes {_N})",
    "router": rf"bgp (autonomous-system|router-id) {_W}|adaptive-routing {_ON}",
    "vrf": rf"{_W} (evpn (vni|vlan) {_W}|router bgp ((autonomous-system|router-id) {_W}"
    rf"|(neighbor|peer-group) {_W} ((remote-as|type|peer-group) {_W}|address-family l2vpn-evpn {_ON})"
    rf"|address-family ipv4-unicast (network {_W}|multipaths ebgp {_N})))",
    "acl": rf"{_W} (type \w+|rule {_N} (action (permit|deny)|match .*))",
    "system": rf"hostname {_W}|control-plane acl {_W} inbound"
    rf"|(api|gnmi-server) ({_ON}|port {_N}|(certificate|listening-address|mtls ca-certificate) {_W})"
    rf"|ssh-server ({_ON}|port {_LIST}|(vrf|pka-only|permit-root-login|deny-users) {_W})"
    rf"|aaa (role {_W} class {_W}|user {_W}( {_ON}| role {_W})?)|snmp-server ({_ON}|listening-address .*)",
    "service": rf"snmp-server ({_ON}|listening-address .*)",
}
_READERS = {root: re.compile(f"{root} (?:{pattern})", re.DOTALL | re.ASCII) for root, pattern in _READ.items()}
_SECRET = re.compile(
    r"(system aaa user \S+ (?:(?:hashed-)?password|ssh authorized-key|ssh cert-auth(?= state enabled))"
    r"|(?:system|service) snmp-server (?:readonly-community|username))(?:-v6)? "
)
"""Only that it is set is kept."""
_NO_BEARING = re.compile(
    r"(acl|bridge|evpn|maintenance|mlag|nve|platform|router|service|vrf)\b"
    r"|system (?!hostname|(api|gnmi-server|s(sh|nmp)-server) (state|port|vrf|pka-only)\b)"
    r"|qos (traffic-pool|remark|egress-shaper|advance-buffer-config|(pfc|link-pause) \S+ xon-threshold"
    r"|mapping \S+ (pcp|port-default-sp))\b"
    r"|interface \S+ (acl|base-interface|bond|bridge|dot1x|evpn|ip|ipv4|ipv6|lldp|neighbor|port-security|ptp|router"
    r"|service|sflow|storm-control|synce|telemetry|tunnel|vlan|qos (remark|egress-shaper|headroom)"
    r"|link (auto-negotiate|duplex|fast-linkup|flap-protection|lanes|mac-address))\b"
)
_NUMBERED = {"switch-priority", "traffic-class", "dscp"}
_NAMED = {"interface", "member", "neighbor"}
_RANGE = re.compile(r"([A-Za-z_]+)?(\d{1,9}(?:-\d{1,9})?)(?:([s.])(\d{1,9}(?:-\d{1,9})?))?", re.ASCII)


class Node(dict[str, "Node"]):
    """A value is a child with none of its own. A node that is absent has line 0."""

    __slots__ = ("line",)
    line: int

    def at(self, *path: str) -> "Node":
        for word in path:
            self = self.get(word, ABSENT)
        return self

    def word(self, *path: str) -> str:
        """The value that was set last, or nothing."""
        for word in path:
            if word not in self:
                return ""
            self = self[word]
        return next(reversed(self), "")

    def line_of(self, *path: str) -> int:
        node = self.at(*path)
        return node[next(reversed(node))].line if node else node.line

    def parsed(self, parse: Callable[[str], T], *path: str) -> T | None:
        try:
            return parse(word) if (word := self.word(*path)) else None
        except ValueError:
            return None

    def number(self, *path: str) -> int | None:
        word = self.word(*path)
        return int(word) if word.isdecimal() and len(word) < 20 else None

    def is_on(self, *path: str, default: bool = False) -> bool:
        """Releases spell it `enable on`, `state enable` or `state enabled`."""
        word = self.word(*path, "state") or self.word(*path, "enable")
        return word in ("on", "enable", "enabled") if word else default


ABSENT = Node()
ABSENT.line = 0


@lru_cache(1024)
def interface_names(text: str) -> tuple[str, ...]:
    """Of a list such as `swp1-3,7,swp9s0-1`, where a bare number continues the name before it."""
    names: list[str] = []
    stem = prefix = ""
    for part in text.split(","):
        if not (match := _RANGE.fullmatch(part)) or not (match[1] or stem) or ("-" not in part and match[1]):
            names.append(part)
            if match and match[1]:
                prefix, stem = match[1], f"{match[1]}{match[2]}{match[3]}" if match[3] else match[1]
        elif match[3]:
            prefix = match[1] or prefix
            for outer in expand(match[2]):
                stem = f"{prefix}{outer}{match[3]}"
                names += (f"{stem}{inner}" for inner in expand(match[4], MOST - len(names)))
        else:
            prefix, stem = match[1] or prefix, match[1] or stem
            names += (f"{stem}{number}" for number in expand(match[2], MOST - len(names)))
    return tuple(names)


class Config:
    def __init__(self, statements: Iterable[Statement], name: str) -> None:
        self.root, self.header = Node(), Node()
        self.root.line = self.header.line = 1
        self.sections: set[str] = set()
        """The first two words of every setting, kept or not."""
        self.ignored: set[int] = set()
        self.not_understood: set[int] = set()
        self._budget = Budget(name)
        for statement in statements:
            try:
                self._take(*statement)
            except ValueError:
                self.not_understood.add(statement.line)

    def _take(self, verb: str, words: Sequence[str], line: int) -> None:
        text = " ".join(words)
        if verb == "unset" and words:
            self._unset(words)
        elif verb == "header":
            self._set(self.header, words, line)
        elif verb == "set" and words:
            if words[0] == "system":
                self.sections.add(" ".join(words[:2]))
            if words[0] in _READERS and _READERS[words[0]].fullmatch(text):
                self._set(self.root, words, line)
            elif secret := _SECRET.match(text):
                self._set(self.root, [*secret[1].split(), *_snmp_privacy(words)], line)
            else:
                (self.ignored if _NO_BEARING.match(text) else self.not_understood).add(line)
        else:
            (self.ignored if verb else self.not_understood).add(line)

    def _set(self, root: Node, words: Sequence[str], line: int) -> None:
        node, before = root, ""
        for at, word in enumerate(words):
            if ("," in word or "-" in word) and (before in _NAMED or before in _NUMBERED):
                nodes = [node]
                for each in words[at:]:
                    keys, before = self._keys(before, each, len(nodes)), each
                    nodes = [_child(parent, key, line) for parent in nodes for key in keys]
                return
            # Most words lead to a branch that is there already.
            node, before = node.get(word) or _child(node, word, line), word

    def _unset(self, words: Sequence[str]) -> None:
        parents, nodes, keys = [self.root], [self.root], tuple[str, ...]()
        for before, word in zip(("", *words), words, strict=False):
            keys = self._keys(before, word, len(nodes))
            parents, nodes = nodes, [node[key] for node in nodes for key in keys if key in node]
        for parent in parents:
            for key in keys:
                parent.pop(key, None)

    def _keys(self, before: str, word: str, parents: int) -> tuple[str, ...]:
        keys: tuple[str, ...] = (word,)
        if before in _NAMED and ("," in word or "-" in word):
            keys = interface_names(word)
        elif before in _NUMBERED and word[:1].isdecimal():
            keys = tuple(map(str, expand(word, 64)))
        self._budget.spend(len(keys) * max(parents, 1))
        return keys


def _child(node: Node, key: str, line: int) -> Node:
    child = node.get(key)
    if child is None:
        child = node[key] = Node()
        child.line = line
    elif not child and len(node) > 1:
        # A value that is set again becomes the last.
        node[key] = node.pop(key)
        child.line = line
    return child


def _snmp_privacy(words: Sequence[str]) -> list[str]:
    if words[2] != "username":
        return []
    return ["encrypted" if any(word in ("encrypt-aes", "encrypt-des") for word in words) else "clear"]
