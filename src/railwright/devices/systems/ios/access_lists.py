"""IPv4 access lists as Filters."""

import re
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Network
from typing import Any

from railwright.devices.filters import Filter, FilterEntry
from railwright.devices.systems import values
from railwright.devices.systems.ios.grammar import Grammar, Rule, each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.sequences import in_sequence
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_ANY = IPv4Network("0.0.0.0/0")
_PORTS = 65_536
_PROTOCOLS = {"icmp": 1, "igmp": 2, "tcp": 6, "udp": 17, "rsvp": 46, "gre": 47, "esp": 50, "ahp": 51, "eigrp": 88}
_PROTOCOLS |= {"ospf": 89, "nos": 94, "pim": 103, "pcp": 108, "vrrp": 112}
_SERVICE_PORTS = values.PORT_NAMES | {
    **{"echo": 7, "discard": 9, "daytime": 13, "chargen": 19, "ftp-data": 20, "smtp": 25, "time": 37, "tacacs": 49},
    **{"domain": 53, "bootps": 67, "bootpc": 68, "tftp": 69, "kerberos": 88, "pop3": 110, "sunrpc": 111, "ntp": 123},
    **{"netbios-ns": 137, "netbios-dgm": 138, "netbios-ss": 139, "snmptrap": 162, "bgp": 179, "ptp-event": 319},
    **{"ptp-general": 320, "ldap": 389, "microsoft-ds": 445, "isakmp": 500, "syslog": 514, "cmd": 514, "rip": 520},
    **{"ldaps": 636, "msdp": 639, "ldp": 646, "netconf-ssh": 830, "radius": 1812, "radius-acct": 1813, "nfs": 2049},
    **{"lsp-ping": 3503, "bfd": 3784, "bfd-echo": 3785, "mlag": 4432, "non500-isakmp": 4500, "multihop-bfd": 4784},
    **{"gnmi": 6030, "micro-bfd": 6784, "sbfd": 7784},
}
_PRECEDENCES = ("routine", "priority", "immediate", "flash", "flash-override", "critical", "internet", "network")
_OTHER_TRAFFIC = re.compile(
    r" (?:established|tracked|fragments|eq sbfd-initiator)(?: |$)| eq \S+(?: \d+)? ttl eq 25[45]$"
)
"""Later packets of a flow, and the protocols that EOS's factory list takes only from a neighbour."""

_Members = Callable[[str, deque[str]], list[deque[str]]]
"""Takes the name of an object group of some kind from the words, and gives the words of each member."""

ENTRIES = Grammar(
    r"(?:\d+ )?remark ...|(?:counters|statistics) per-entry|fragment-rules|ignore routable",
    doubt="an access list's entry",
    entry=each(r"((\d{0,10}) ?((?:permit|deny) .+|(?<=\d)))"),
)
OBJECT_GROUPS: dict[str, str | Rule] = {
    "object_group": each(
        r"object-group ip ((?:address|port) \S+)",
        Grammar(entry=each(r"((?:(\d{1,10})(?: |$))?((?:host|eq|neq|lt|gt|range) .+|\d+\..+|))")),
    )
}


def entries(access_list: Statement, budget: Budget) -> list[list[str]]:
    """The words of each, in the order in which they are tried."""
    budget.spend(1 + len(access_list.all("entry")))
    return [entry.arguments[-1].split() for _, entry in in_sequence(access_list.all("entry").values())]


class AccessLists:
    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._read: dict[str, tuple[FilterEntry, ...] | None] = {}

    def get(self, name: str, line: int = 0) -> Filter | None:
        """With its implicit deny. None if it is empty or not defined, since all passes then. `line` binds it."""
        if name not in self._read:
            self._read[name] = self._entries(self._parsed.root.named("access_list", name))
        found = self._read[name]
        return None if found is None else Filter(name, found, line)

    def _entries(self, access_list: Statement) -> tuple[FilterEntry, ...] | None:
        found = [FilterEntry("deny", is_unknown=True, line=one.line) for one in access_list.unread]
        listed = in_sequence(access_list.all("entry").values())
        if not (listed or found):
            return None
        found += filter(None, (self._entry(number, statement) for number, statement in listed))
        return (*found, FilterEntry("deny", line=access_list.line))

    def _entry(self, number: int, statement: Statement) -> FilterEntry | None:
        text = statement.arguments[-1]
        entry = _entry(text, self._members) if "group " in text else _entry_without_groups(text)
        if entry and entry.is_unknown:
            self._parsed.unread.add(statement.line)
        return entry and entry._replace(line=statement.line, name=str(number))

    def _members(self, kind: str, words: deque[str]) -> list[deque[str]]:
        words.popleft()
        if not (group := self._parsed.root.named("object_group", f"{kind} {words.popleft()}")):
            raise ValueError("no such group")
        return [deque(member) for member in entries(group, self._parsed.budget)]


def _entry(text: str, members: _Members) -> FilterEntry | None:
    if _OTHER_TRAFFIC.search(text):
        return None
    action, *rest = text.split()
    fields: dict[str, Any] = {}
    try:
        _conditions(deque(rest), members, fields)
    except (ValueError, LookupError):
        fields["is_unknown"] = True
    return FilterEntry("permit" if action == "permit" else "deny", **fields)


@lru_cache(1024)
def _entry_without_groups(text: str) -> FilterEntry | None:
    """A site's switches have the same lists."""
    return _entry(text, lambda kind, words: [])


def _conditions(words: deque[str], members: _Members, fields: dict[str, Any]) -> None:
    """Fills in `fields` up to the first word that is beyond the model, and raises there."""
    if words[0] in ("any", "host") or "." in words[0]:
        fields["sources"] = _addresses(words, members)
    else:
        if (protocol := words.popleft()) != "ip":
            fields["protocols"] = frozenset({_PROTOCOLS.get(protocol) or _number(protocol, 256)})
        fields["sources"] = _addresses(words, members)
        fields["source_ports"] = _ports(words, members)
        fields["destinations"] = _addresses(words, members)
        fields["ports"] = _ports(words, members)
    while words:
        word = words.popleft()
        if word == "dscp":
            dscp = words.popleft()
            fields["dscps"] = frozenset({values.DSCP_NAMES[dscp] if dscp[0].isalpha() else _number(dscp, 64)})
        elif word == "precedence":
            given = words.popleft()
            precedence = _PRECEDENCES.index(given) if given[0].isalpha() else _number(given, 8)
            fields["dscps"] = frozenset(range(8 * precedence, 8 * precedence + 8))
        elif fields.get("protocols") == {_PROTOCOLS["icmp"]}:
            # No flow that the audit follows is ICMP, whatever its type.
            return
        elif word != "log":
            raise ValueError("a further condition")


def _addresses(words: deque[str], members: _Members) -> tuple[IPv4Network, ...] | None:
    if words[0] == "addrgroup":
        return tuple(_network(member) for member in members("address", words))
    network = _network(words)
    return (network,) if network.prefixlen else None


def _ports(words: deque[str], members: _Members) -> tuple[range, ...] | None:
    if words and words[0] == "portgroup":
        return tuple(span for member in members("port", words) for span in _spans(member))
    return _spans(words) if words and words[0] in ("eq", "neq", "lt", "gt", "range") else None


def _number(word: str, limit: int) -> int:
    number = values.number(word)
    if number is None or number >= limit:
        raise ValueError("not such a number")
    return number


def _network(words: deque[str]) -> IPv4Network:
    word = words.popleft()
    if word == "any":
        return _ANY
    if word == "host":
        word = words.popleft()
    elif "/" not in word and words and (wildcard := values.address(words[0])):
        words.popleft()
        if int(wildcard) & (int(wildcard) + 1):
            raise ValueError("a mask with gaps")
        word = f"{word}/{32 - int(wildcard).bit_length()}"
    return values.ipv4_networks([word])[0]


def _spans(words: deque[str]) -> tuple[range, ...]:
    operator, ports = words.popleft(), []
    while words and (words[0] in _SERVICE_PORTS or words[0].isdigit()):
        word = words.popleft()
        ports.append(_SERVICE_PORTS.get(word) or _number(word, _PORTS))
    if operator == "eq" and ports:
        return tuple(range(port, port + 1) for port in ports)
    if operator == "range":
        low, high = ports
        return (range(low, high + 1),)
    (port,) = ports
    below, above = range(port), range(port + 1, _PORTS)
    return {"lt": (below,), "gt": (above,), "neq": (below, above)}[operator]
