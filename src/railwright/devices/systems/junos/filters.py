"""Firewall filters and policers in the neutral model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network
from itertools import product

from railwright.devices.filters import BGP_PORT, TCP, Filter, FilterEntry, admitted
from railwright.devices.systems import values
from railwright.devices.systems.junos.matches import PrefixLists
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.junos.words import KINDS, prefix, rate_bps, span
from railwright.devices.systems.limits import Budget

_NEVER_NEW = frozenset(
    {"tcp-established", "is-fragment", "first-fragment", "icmp-type", "icmp-code", "ttl", "ip-options"}
)
_PROTOCOLS = {
    "icmp": 1, "igmp": 2, "ipip": 4, "tcp": 6, "egp": 8, "udp": 17, "ipv6": 41, "rsvp": 46, "gre": 47, "esp": 50,
    "ah": 51, "icmp6": 58, "icmpv6": 58, "ospf": 89, "pim": 103, "vrrp": 112, "sctp": 132,
}  # fmt: skip
_PORTS = {
    "ftp-data": 20, "ftp": 21, "ssh": 22, "telnet": 23, "smtp": 25, "tacacs": 49, "domain": 53, "tacacs-ds": 65,
    "bootps": 67, "dhcp": 67, "bootpc": 68, "tftp": 69, "finger": 79, "http": 80, "kerberos-sec": 88, "pop3": 110,
    "sunrpc": 111, "ident": 113, "nntp": 119, "ntp": 123, "netbios-ns": 137, "netbios-dgm": 138, "netbios-ssn": 139,
    "imap": 143, "snmp": 161, "snmptrap": 162, "xdmcp": 177, "bgp": BGP_PORT, "ldap": 389, "https": 443, "exec": 512,
    "login": 513, "cmd": 514, "syslog": 514, "printer": 515, "rip": 520, "msdp": 639, "ldp": 646, "socks": 1080,
    "pptp": 1723, "radius": 1812, "radacct": 1813, "nfsd": 2049,
}  # fmt: skip

Networks = tuple[IPv4Network, ...] | None
Spans = tuple[range, ...] | None


class Filters:
    def __init__(self, root: Node, survey: Survey, budget: Budget) -> None:
        self._firewall, self._survey, self._budget = root["firewall"], survey, budget
        self._lists = PrefixLists(root, survey, budget)
        self._entries: dict[tuple[str, ...], tuple[FilterEntry, ...]] = {}

    @staticmethod
    def names(binding: Node, direction: str) -> list[str]:
        return [*binding[direction], *binding[f"{direction}-list"]]

    def path(self, name: str, family: str = "inet") -> tuple[str, ...]:
        """Where a filter is defined, below `firewall`."""
        is_bare = family == "inet" and name in self._firewall["filter"]
        return ("filter", name) if is_bare else ("family", family, "filter", name)

    def definition(self, name: str, family: str = "inet") -> Node:
        return self._firewall.below(self.path(name, family))

    def bound(self, binding: Node, direction: str, family: str = "inet") -> tuple[Filter, ...]:
        """A list of filters acts as one, which discards what no term takes."""
        if not (names := self.names(binding, direction)):
            return ()
        line = (binding[direction] or binding[f"{direction}-list"]).value_line
        if (key := (family, *names)) not in self._entries:
            entries = [entry for name in names for entry in self._filter(self.definition(name, family), line)]
            self._entries[key] = (*entries, FilterEntry("deny", line=self.definition(names[-1], family).line))
            self._budget.spend(len(entries))
        return (Filter(" ".join(names), self._entries[key], line),)

    def admitted(self, guard: Filter, protocol: int, port: int) -> tuple[IPv4Network, ...]:
        """As the neutral function, whose time grows with permitted times denied sources."""
        counts = Counter[str]()
        for entry in guard.entries:
            if entry.covers(protocol, port, dscp=0):
                counts[entry.action] += len(entry.sources or ())
        self._budget.spend(len(guard.entries) + counts["permit"] * counts["deny"] // 8)
        return admitted(guard.entries, protocol, port)

    def takes_replies(self, binding: Node) -> bool:
        """Whether a term may let in the answers to a BGP session that the switch opens."""
        terms = (term for name in self.names(binding, "input") for term in self.definition(name)["term"].values())
        return any(
            not (term["then"]["discard"] or term["then"]["reject"])
            and (term["from"]["tcp-established"] or not {"bgp", str(BGP_PORT)}.isdisjoint(term["from"]["source-port"]))
            for term in terms
        )

    def policer_bps(self, name: str) -> float | None:
        """None if it is beyond the model."""
        policer = self._firewall["policer"][name]
        limit = policer.at("if-exceeding bandwidth-limit").value
        return rate_bps(limit) if limit and not self._survey.first_unread(policer) else None

    def _filter(self, definition: Node, used_at: int) -> Iterator[FilterEntry]:
        survey, terms = self._survey, definition["term"]
        if not terms or survey.first_unread(definition) not in (0, survey.first_unread(terms)):
            line = survey.first_unread(definition) or survey.give_up(used_at)
            yield FilterEntry("permit", is_unknown=True, line=line)
        for name, term in terms.items():
            yield from self._term(name, term)

    def _term(self, name: str, term: Node) -> Iterator[FilterEntry]:
        match, then = term["from"], term["then"]
        unread, policer = self._survey.first_unread(term), then["policer"]
        police_bps = self.policer_bps(policer.value) if policer else None
        if policer and (police_bps is None or then["next"]):
            unread = self._survey.give_up(policer.line)
        if not _NEVER_NEW.isdisjoint(match) or (then["next"] and not (policer or self._survey.first_unread(then))):
            return
        stop, conditions = (
            then["discard"] or then["reject"],
            _Conditions(match, self._lists, self._survey, self._budget),
        )
        protocols = conditions.numbers("ip-protocol" if "ip-protocol" in match else "protocol", _PROTOCOLS, 256)
        if match["tcp-initial"] and protocols is None:
            protocols = frozenset({TCP})
        dscps = conditions.numbers("dscp", values.DSCP_NAMES, 64)
        for addresses, ports in product(conditions.addresses(), conditions.ports()):
            yield FilterEntry(
                "deny" if stop else "permit",
                protocols,
                *addresses,
                *ports,
                dscps,
                police_bps,
                is_unknown=bool(unread or conditions.unread),
                line=unread or conditions.unread or stop.line or policer.line or term.line,
                name=name,
            )


class _Conditions:
    """Those of one term. One that is beyond the model matches anything, and leaves its line in `unread`."""

    def __init__(self, match: Node, lists: PrefixLists, survey: Survey, budget: Budget) -> None:
        self._match, self._lists, self._survey, self._budget = match, lists, survey, budget
        self.unread = 0

    def addresses(self) -> list[tuple[Networks, Networks]]:
        """Sources and destinations. A condition on either end makes two pairs."""
        sources, destinations = (
            self._networks(self._match[f"{end}-address"] or self._match[f"ip-{end}-address"], f"{end}-prefix-list")
            for end in ("source", "destination")
        )
        either = self._networks(self._match["address"], "prefix-list")
        if either is not None and sources is None and destinations is None:
            return [(either, None), (None, either)]
        if either is not None:
            self._give_up(self._match["address"] or self._match["prefix-list"])
        return [(sources, destinations)]

    def ports(self) -> list[tuple[Spans, Spans]]:
        """At the source and at the destination. Junos takes `port` only without the other two."""
        if (either := self._spans("port", _PORTS, 65_536)) is not None:
            return [(None, either), (either, None)]
        return [(self._spans("source-port", _PORTS, 65_536), self._spans("destination-port", _PORTS, 65_536))]

    def numbers(self, key: str, names: dict[str, int], count: int) -> frozenset[int] | None:
        spans = self._spans(key, names, count)
        return None if spans is None else frozenset(number for each in set(spans) for number in each)

    def _spans(self, key: str, names: dict[str, int], count: int) -> Spans:
        listed = self._match[key] or self._match[f"{key}-except"]
        spans = []
        for word, node in listed.items():
            number = str(names.get(word, word))
            if not KINDS["SPAN"].fullmatch(number) or span(number).stop > count:
                self._give_up(node)
                return None
            spans.append(span(number))
        if not spans:
            return None
        return tuple(spans if key in self._match else _gaps(spans, count))

    def _networks(self, addresses: Node, key: str) -> Networks:
        """The longest prefix that covers an address decides whether it is excepted."""
        lists = self._match[key]
        if not (addresses or lists) or self._survey.first_unread(addresses):
            return None
        matches = {network: not one["except"] for word, one in addresses.items() if (network := prefix(word))}
        for name, one in lists.items():
            if (listed := self._lists.networks(name)) is None or not len(self._lists.definition(name)):
                self._give_up(one)
                return None
            matches |= dict.fromkeys(listed, not one["except"])
        if all(matches.values()):
            return tuple(matches)
        self._budget.spend(len(matches) * sum(not each for each in matches.values()))
        ordered = sorted(matches, key=lambda network: -network.prefixlen)
        entries = [FilterEntry("permit" if matches[each] else "deny", sources=(each,)) for each in ordered]
        return admitted([*entries, FilterEntry("deny")], TCP, 0)

    def _give_up(self, node: Node) -> None:
        self.unread = self._survey.give_up(node.line)


def _gaps(spans: Iterable[range], count: int) -> Iterator[range]:
    start = 0
    for each in (*sorted(spans, key=lambda each: each.start), range(count, count)):
        if start < each.start:
            yield range(start, each.start)
        start = max(start, each.stop)
