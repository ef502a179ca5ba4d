"""Packet filters in no vendor's words: the IPv4 access lists of ports and of the control plane."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address, IPv4Network, collapse_addresses, summarize_address_range
from itertools import pairwise
from typing import Literal, NamedTuple

ANYWHERE = IPv4Network("0.0.0.0/0")
TCP, UDP = 6, 17
BGP_PORT, BGP_DSCP = 179, 48
CLIENT_PORTS = range(49_152, 65_536)
"""RoCE takes its source ports from these, and so do most clients."""


class FilterEntry(NamedTuple):
    """None matches anything. A reader leaves out entries that match no first packet of an IPv4 flow."""

    action: Literal["permit", "deny"]
    protocols: frozenset[int] | None = None
    sources: tuple[IPv4Network, ...] | None = None
    destinations: tuple[IPv4Network, ...] | None = None
    source_ports: tuple[range, ...] | None = None
    ports: tuple[range, ...] | None = None
    """At the destination."""
    dscps: frozenset[int] | None = None
    police_bps: float | None = None
    """A permit drops what exceeds this rate."""
    is_unknown: bool = False
    """It has a further condition, or an action such as a redirect, that is beyond the model."""
    line: int = 0
    name: str = ""
    """What a command calls it, such as its sequence number."""

    def covers(self, protocol: int, port: int, dscp: int) -> bool:
        """Whatever the addresses. A deny counts if it stops some source ports, and a permit if it passes all."""
        return (
            (self.protocols is None or protocol in self.protocols)
            and (self.ports is None or any(port in each for each in self.ports))
            and (self.dscps is None or dscp in self.dscps)
            and (self.source_ports is None or self._covers_clients(self.source_ports))
        )

    def _covers_clients(self, spans: tuple[range, ...]) -> bool:
        if self.action == "deny":
            return any(span.start <= CLIENT_PORTS[-1] and span.stop > CLIENT_PORTS[0] for span in spans)
        return any(CLIENT_PORTS[0] in span and CLIENT_PORTS[-1] in span for span in spans)


class Filter(NamedTuple):
    """The first entry that matches decides. What none matches passes, so a reader adds its system's implicit deny."""

    name: str
    entries: tuple[FilterEntry, ...]
    line: int = 0
    """Where it is bound."""


def admitted(entries: Iterable[FilterEntry], protocol: int, port: int) -> tuple[IPv4Network, ...]:
    """The sources from which a new connection to a port of the switch itself may pass. ANYWHERE if all may.

    In doubt a source counts as let in: a deny that is unknown, or names a destination, stops nobody.
    """
    passed: list[IPv4Network] = []
    seen: set[IPv4Network] = set()
    denied: list[int] = []
    for entry in entries:
        if not entry.covers(protocol, port, dscp=0):
            continue
        for source in (ANYWHERE,) if entry.sources is None else entry.sources:
            if entry.action == "permit" and source not in seen:
                seen.add(source)
                passed += _outside(source, denied)
            elif entry.action == "deny" and not entry.is_unknown and entry.destinations in (None, (ANYWHERE,)):
                _include(denied, source)
    passed += _outside(ANYWHERE, denied)
    return (ANYWHERE,) if list(collapse_addresses(passed)) == [ANYWHERE] else tuple(dict.fromkeys(passed))


def _include(bounds: list[int], network: IPv4Network) -> None:
    """`bounds` rise, and are by turns the start of a span of addresses and the address after its end."""
    start, stop = int(network.network_address), int(network.broadcast_address) + 1
    left, right = bisect_left(bounds, start), bisect_right(bounds, stop)
    bounds[left:right] = [bound for bound, place in ((start, left), (stop, right)) if place % 2 == 0]


def _outside(network: IPv4Network, bounds: list[int]) -> Iterator[IPv4Network]:
    start, stop = int(network.network_address), int(network.broadcast_address) + 1
    left = bisect_right(bounds, start)
    pieces = pairwise([start, *bounds[left : bisect_left(bounds, stop)], stop])
    for place, (first, end) in enumerate(pieces, left):
        if place % 2 == 0:
            yield from summarize_address_range(IPv4Address(first), IPv4Address(end - 1))
