"""Which hosts' RoCE a filter drops."""

from collections.abc import Hashable, Iterator, Mapping
from ipaddress import IPv4Network
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints
from railwright.devices.audit.reachability.hosts import REST, Host
from railwright.devices.filters import ANYWHERE, UDP, Filter, FilterEntry

ROCE_PORT, VXLAN_PORT = 4791, 4789


class Drop(NamedTuple):
    sources: int
    destinations: int
    entry: int
    """Its place in the filter."""


class Packets:
    """UDP to one port, between hosts that each have a span of addresses."""

    def __init__(self, spans: Mapping[Host, range], port: int, dscp: int) -> None:
        self._spans, self._port, self._dscp = spans, port, dscp
        self._bounds: Ints | None = None
        self._sets: dict[Hashable, int] = {}
        self._known: dict[Hashable, list[Drop]] = {}

    def drops(self, access_list: Filter, speed_bps: float, sources: int, destinations: int) -> list[Drop]:
        """With the entries that are beyond the model, which are taken to let packets pass."""
        entries = [
            (at, entry, _polices(entry, speed_bps))
            for at, entry in enumerate(access_list.entries)
            if entry.covers(UDP, self._port, self._dscp)
        ]
        if not any(entry.action == "deny" or entry.is_unknown or polices for _, entry, polices in entries):
            return []
        key = sources, destinations, *((at, *entry[:-2], polices) for at, entry, polices in entries)
        if key not in self._known:
            self._known[key] = list(self._first_matches(entries, sources, destinations))
        return self._known[key]

    def _first_matches(
        self, entries: list[tuple[int, FilterEntry, bool]], sources: int, destinations: int
    ) -> Iterator[Drop]:
        undecided = {destinations: sources}
        for at, entry, polices in entries:
            stops = entry.action == "deny" or entry.is_unknown or polices
            matched_from, matched_to = (self._set(each, stops) for each in (entry.sources, entry.destinations))
            decides = not (entry.is_unknown and entry.action == "deny")
            left: dict[int, int] = {}
            for to, senders in undecided.items():
                hit = senders & matched_from if to & matched_to else 0
                if hit and stops:
                    yield Drop(hit, to & matched_to, at)
                parts = [(to, senders & ~hit), (to & ~matched_to, hit)] if decides else [(to, senders)]
                for part_to, part_from in parts:
                    if part_to and part_from:
                        left[part_to] = left.get(part_to, 0) | part_from
            undecided = left

    def _set(self, networks: tuple[IPv4Network, ...] | None, partly: bool) -> int:
        """The hosts inside, or `partly` inside. Those beyond the audited switches get the benefit of the doubt."""
        if networks is None or ANYWHERE in networks:
            return -1
        if (networks, partly) not in self._sets:
            if self._bounds is None:
                rows = [(host.bit.bit_length() - 1, span.start, span.stop - 1) for host, span in self._spans.items()]
                self._bounds = np.array(rows, np.int64).reshape(-1, 3).T
            numbers, low, high = self._bounds
            inside = np.zeros(numbers.max(initial=0) + 1, bool)
            for network in networks:
                first, last = int(network.network_address), int(network.broadcast_address)
                inside[numbers[(low <= last) & (high >= first) if partly else (low >= first) & (high <= last)]] = True
            found = int.from_bytes(np.packbits(inside, bitorder="little").tobytes(), "little")
            self._sets[networks, partly] = found if partly else found | REST
        return self._sets[networks, partly]


def _polices(entry: FilterEntry, speed_bps: float) -> bool:
    return entry.police_bps is not None and not entry.police_bps >= speed_bps > 0
