"""SONiC's ACLs as filters. orchagent adds no deny of its own: acl-loader writes one, as the rule DEFAULT_RULE."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from ipaddress import IPv4Network
from typing import TypeVar

from railwright.devices.filters import TCP, Filter, FilterEntry
from railwright.devices.systems import values
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.sonic.schema import SCHEMAS
from railwright.devices.systems.sonic.tables import Row, Tables

T = TypeVar("T")
ICMP, IPV4_ETHER_TYPE = 1, 0x0800
_PASSES = {"forward": True, "accept": True, "copy": True, "do_not_nat": True, "disable_trim": True, "drop": False}
_TAKES_IPV4 = dict.fromkeys(("any", "ip", "ipv4", "ipv4any", "non_ipv6"), True) | dict.fromkeys(
    ("non_ip", "non_ipv4", "ipv6", "ipv6any", "arp", "arp_request", "arp_reply"), False
)
_IPV6_ONLY = frozenset(("SRC_IPV6", "DST_IPV6", "NEXT_HEADER", "ICMPV6_TYPE", "ICMPV6_CODE"))
_LEAVES_DATA_ALONE = ("CTRLPLANE", "L3V6", "MIRROR", "MIRRORV6", "MIRROR_DSCP", "DTEL_FLOW_WATCHLIST")
_KNOWN = SCHEMAS["ACL_RULE"].modelled | SCHEMAS["ACL_RULE"].harmless
_SYN = 0x02


def rules_by_acl(tables: Tables) -> dict[str, list[tuple[Row, FilterEntry]]]:
    """The rules that can decide on a new IPv4 flow, highest priority first. Of equals, the one that drops is first."""
    found = defaultdict(list)
    for key, row in tables["ACL_RULE"].items():
        if entry := _entry(row, tables):
            found[key.partition("|")[0]].append((row, entry))
    for rules in found.values():
        rules.sort(key=lambda rule: (-(rule[0].parsed("PRIORITY", _integer) or 0), rule[1].action != "deny"))
    return dict(found)


class Bindings:
    """The filters of each port and VLAN, by its name."""

    def __init__(self, tables: Tables, members: Mapping[str, Sequence[str]], budget: Budget) -> None:
        """`members` has the ports of each bundle."""
        self.inbound: dict[str, list[Filter]] = defaultdict(list)
        self.outbound: dict[str, list[Filter]] = defaultdict(list)
        acls = [row for row in tables["ACL_TABLE"].values() if row.text("type").upper() not in _LEAVES_DATA_ALONE]
        rules = rules_by_acl(tables) if acls else {}
        for acl in acls:
            is_egress = acl.choice("stage", {"ingress": False, "egress": True})
            ports = dict.fromkeys(port for name in acl.items("ports") for port in members.get(name, (name,)))
            if listed := rules.get(acl.key):
                bound = self.outbound if is_egress else self.inbound
                for port, entries in _by_port(listed, list(ports), bool(is_egress), budget):
                    bound[port].append(Filter(acl.key, entries, acl.line_of("ports")))


def _by_port(
    rules: list[tuple[Row, FilterEntry]], ports: list[str], is_egress: bool, budget: Budget
) -> Iterator[tuple[str, tuple[FilterEntry, ...]]]:
    """A rule may name the ports that it is for. One that names those at the packet's other end is beyond the model."""
    limited = []
    for row, entry in rules:
        arriving, leaving = row.items("IN_PORTS"), row.items("OUT_PORTS") + row.items("OUT_PORT")
        here, there = (leaving, arriving) if is_egress else (arriving, leaving)
        limited.append((set(here), entry._replace(is_unknown=True) if there else entry))
    if any(here for here, _ in limited):
        budget.spend(len(ports) * len(limited))
        return ((port, tuple(entry for here, entry in limited if not here or port in here)) for port in ports)
    entries = tuple(entry for _, entry in limited)
    return ((port, entries) for port in ports)


def _entry(row: Row, tables: Tables) -> FilterEntry | None:
    is_unknown = not _KNOWN.issuperset(row.fields)

    def read(field: str, parse: Callable[[str], T]) -> T | None:
        nonlocal is_unknown
        value = row.parsed(field, parse)
        is_unknown |= value is None and field in row.fields
        return value

    def ports(field: str) -> tuple[range, ...] | None:
        return read(field, _span) or read(f"{field}_RANGE", _span)

    if not _IPV6_ONLY.isdisjoint(row.fields) or read("ETHER_TYPE", _integer) not in (None, IPV4_ETHER_TYPE):
        return None
    if read("IP_TYPE", lambda word: _TAKES_IPV4[word.lower()]) is False:
        return None
    if not is_unknown and not ({"PACKET_ACTION", "POLICER_ACTION"} & row.fields.keys()):
        return None
    protocol = read("IP_PROTOCOL", _integer)
    if flags := read("TCP_FLAGS", _masked):
        if _SYN & flags[1] != flags[0] & flags[1]:
            return None
        protocol = TCP
    if "ICMP_TYPE" in row.fields or "ICMP_CODE" in row.fields:
        protocol = ICMP
    passes = read("PACKET_ACTION", lambda word: _PASSES[word.lower()])
    police_bps = read("POLICER_ACTION", lambda name: _policed_bps(tables["POLICER"][name]))
    read("PRIORITY", _integer)
    return FilterEntry(
        action="deny" if passes is False or police_bps == 0 else "permit",
        protocols=None if protocol is None else frozenset({protocol}),
        sources=read("SRC_IP", _network),
        destinations=read("DST_IP", _network),
        source_ports=ports("L4_SRC_PORT"),
        ports=ports("L4_DST_PORT"),
        dscps=read("DSCP", _dscps),
        police_bps=police_bps if police_bps and police_bps < float("inf") else None,
        is_unknown=is_unknown,
        line=row.line,
        name=row.key.partition("|")[2],
    )


def _policed_bps(policer: Row) -> float:
    """The rate above which it drops. Infinite if it only counts."""
    green, yellow, red = (policer.text(f"{colour}_packet_action").lower() for colour in ("green", "yellow", "red"))
    if not policer or not {green, yellow, red} <= {"", "forward", "drop"}:
        raise ValueError("no policer that forwards or drops")
    if green == "drop":
        return 0
    if "drop" not in (yellow, red):
        return float("inf")
    rate = policer.number("pir" if yellow != "drop" and policer.text("mode").lower() == "tr_tcm" else "cir")
    if rate is None or policer.text("meter_type").lower() != "bytes":
        raise ValueError("no rate in bytes")
    return 8.0 * rate


def _integer(text: str) -> int:
    if not 0 <= (number := int(text, 16 if text.lower().startswith("0x") else 10)) < 2**32:
        raise ValueError("out of range")
    return number


def _masked(text: str) -> tuple[int, int]:
    value, _, mask = text.partition("/")
    return _integer(value), _integer(mask or "0x3f")


def _dscps(text: str) -> frozenset[int]:
    value, mask = _masked(text)
    return frozenset(dscp for dscp in range(64) if dscp & mask == value & mask)


def _span(text: str) -> tuple[range]:
    first, _, last = text.partition("-")
    return (range(_integer(first), _integer(last or first) + 1),)


def _network(text: str) -> tuple[IPv4Network, ...]:
    if not (found := values.ipv4_networks([text])):
        raise ValueError("no IPv4 prefix")
    return found
