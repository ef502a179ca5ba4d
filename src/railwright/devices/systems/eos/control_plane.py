"""EOS's control-plane list, which drops a connection to any port that it does not name.

The factory's is read-only. Its entries are from Arista's "Securing Management Services", and the last few from
`show ip access-lists` on later releases.
"""

from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address

from railwright.devices.filters import BGP_DSCP, BGP_PORT, TCP, UDP, Filter, FilterEntry
from railwright.devices.model import Neighbour
from railwright.devices.systems.ios import access_lists
from railwright.devices.systems.ios.guards import numbered
from railwright.devices.systems.ios.parser import Parsed

MANAGEMENT_ENTRIES = (
    "permit icmp any any",
    "permit ip any any tracked",
    "permit tcp any any eq ssh telnet www snmp bgp https msdp ldp netconf-ssh gnmi",
    "permit udp any any eq bootps bootpc snmp rip ntp ldp",
)
"""The factory's entries that a management port needs."""
FACTORY_ENTRIES = (
    *MANAGEMENT_ENTRIES,
    "permit udp any any eq bfd ttl eq 255",
    "permit udp any any eq bfd-echo ttl eq 254",
    "permit udp any any eq multihop-bfd micro-bfd sbfd",
    "permit udp any eq sbfd any eq sbfd-initiator",
    "permit ospf any any",
    "permit tcp any any eq mlag ttl eq 255",
    "permit udp any any eq mlag ttl eq 255",
    "permit vrrp any any",
    "permit ahp any any",
    "permit pim any any",
    "permit igmp any any",
    "permit tcp any any range 5900 5910",
    "permit tcp any any range 50000 50100",
    "permit udp any any range 51000 51100",
    "permit tcp any any eq nat ttl eq 255",
    "permit tcp any eq bgp any",
    "permit rsvp any any",
    "permit tcp any any eq 5541 5542 ttl eq 255",
    "permit tcp any any eq 3333 6040 9340 9559",
    "permit udp any any eq ptp-event ptp-general",
    "permit udp any any eq 8503 lsp-ping",
    "permit udp any eq lsp-ping any",
)
_TCP_PORTS = (22, 23, 80, 161, 179, 443, 639, 646, 830, 3333, 6030, 6040, 9340, 9559)
_TCP_SPANS = (*(range(port, port + 1) for port in _TCP_PORTS), range(5900, 5911), range(50_000, 50_101))
FACTORY = Filter(
    "default-control-plane-acl",
    (
        FilterEntry("permit", frozenset({TCP}), ports=_TCP_SPANS),
        FilterEntry("permit", frozenset({UDP}), ports=(range(161, 162),)),
        FilterEntry("deny"),
    ),
)
"""As far as it bears on management services."""


def factory_passes(port: int) -> bool:
    return any(port in span for span in _TCP_SPANS)


def guarded(parsed: Parsed, neighbours: Iterable[Neighbour]) -> Iterator[Neighbour]:
    """A session is down if the site's list lets in neither the neighbour's connection nor its answers."""
    name = parsed.root["control_plane"]["access"].value
    guard = access_lists.AccessLists(parsed).get(name) if name and not _takes_replies(parsed, name) else None
    for neighbour in neighbours:
        line = 0
        if guard and neighbour.enabled and neighbour.address:
            parsed.budget.spend(1 + len(guard.entries) // 16)
            line = _refusal(guard, neighbour.address)
        yield neighbour.changed(enabled=False, lines={**neighbour.lines, "enabled": line}) if line else neighbour


def _takes_replies(parsed: Parsed, name: str) -> bool:
    entries = access_lists.entries(parsed.root.named("access_list", name), parsed.budget)
    return any(words[:1] == ["permit"] and ("tracked" in words or "established" in words) for words in entries)


def _refusal(guard: Filter, peer: IPv4Address) -> int:
    """The line that stops BGP both ways, or 0. An entry with further conditions is taken to let it pass."""
    entries = [
        entry
        for entry in guard.entries
        if (entry.sources is None or any(peer in network for network in entry.sources))
        and (entry.action == "permit" or not (entry.is_unknown or entry.destinations))
    ]
    answers = [entry._replace(ports=entry.source_ports, source_ports=entry.ports) for entry in entries]
    opening, answering = (
        next(entry for entry in way if entry.covers(TCP, BGP_PORT, BGP_DSCP)) for way in (entries, answers)
    )
    return opening.line if opening.action == answering.action == "deny" else 0


def own_list(name: str, entries: Iterable[str], ports: Iterable[int], vrfs: Iterable[str]) -> list[str]:
    """It takes the factory's place in these VRFs. An entry is numbered by its port, so that several fixes add up."""
    lines = [*numbered(entries), *(f"{1000 + port} permit tcp any any eq {port}" for port in ports)]
    bindings = (f"   ip access-group {name}{in_vrf(vrf)} in" for vrf in vrfs)
    return [f"ip access-list {name}", *(f"   {line}" for line in lines), "system control-plane", *bindings]


def in_vrf(vrf: str) -> str:
    return "" if vrf == "default" else f" vrf {vrf}"
