"""The access lists before a management service: whom they let in, and how to open them for another port."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from ipaddress import IPv4Network

from railwright.devices.filters import ANYWHERE, TCP, UDP, Filter, FilterEntry, admitted
from railwright.devices.model import Management, Service
from railwright.devices.systems.drafts import unused_name
from railwright.devices.systems.limits import Budget

_EVERYONE = (ANYWHERE,)
_admitted = lru_cache(256)(admitted)
"""The switches of a site have the same lists."""


def guarded(
    service: Service, by_vrf: Mapping[str, Iterable[Filter | None]], data_vrfs: Collection[str], budget: Budget
) -> Service:
    """`by_vrf` has each VRF that the service listens in, with the lists that a connection must pass there."""
    protocol = UDP if service.kind == "snmp" else TCP
    filters: dict[str, Filter] = {}
    passing: dict[str, Sequence[IPv4Network]] = {}
    reach: dict[str, Sequence[IPv4Network]] = {}
    for vrf, lists in by_vrf.items():
        sources: Sequence[IPv4Network] = _EVERYONE
        for one in filter(None, lists):
            if one.name not in filters:
                budget.spend(len(one.entries))
                filters[one.name], passing[one.name] = one, _admitted(one.entries, protocol, service.port or 0)
            budget.spend(len(sources) * len(passing[one.name]))
            sources = _in_both(sources, passing[one.name])
        if sources:
            reach[vrf] = sources
    confined = not any(sources == _EVERYONE and vrf in data_vrfs for vrf, sources in reach.items())
    allowed = dict.fromkeys(source for sources in reach.values() if sources != _EVERYONE for source in sources)
    return replace(
        service,
        confined=confined,
        allowed=tuple(allowed) if confined else (),
        vrfs=frozenset(reach),
        filters=tuple(filters.values()),
        blocked=not reach,
    )


def _in_both(some: Sequence[IPv4Network], others: Sequence[IPv4Network]) -> Sequence[IPv4Network]:
    if _EVERYONE in (some, others):
        return others if some == _EVERYONE else some
    return tuple(one if one.subnet_of(other) else other for one in some for other in others if one.overlaps(other))


def permits_for_move(plane: Management, service: Service, guard: Filter, port: int) -> list[str]:
    """The entries that let those who reach a service reach it on another port.

    Where the list stops everyone, they let in those who reach SSH.
    """
    if all(entry.ports is None for entry in guard.entries):
        return []
    sources = admitted(guard.entries, TCP, service.port or 0)
    if sources and _deciding(guard, port) == _deciding(guard, service.port or 0):
        return []
    if not sources and service.blocked:
        ssh_port = next((each.port for each in plane.services if each.kind == "ssh"), None)
        sources = admitted(guard.entries, TCP, ssh_port or 22)
    return [f"permit tcp {source if source.prefixlen else 'any'} any eq {port}" for source in sources]


def room_before_denies(guard: Filter, port: int, permits: Sequence[str]) -> int:
    """The number from which the list must be renumbered for the permits to go first. 0 if they can go last."""
    denies = any(entry.action == "deny" for entry in _deciding(guard, port) if entry is not guard.entries[-1])
    return 10 * (len(permits) // 10 + 1) if denies else 0


def _deciding(guard: Filter, port: int) -> list[FilterEntry]:
    return [entry for entry in guard.entries if entry.covers(TCP, port, dscp=0)]


def numbered(entries: Iterable[str], step: int = 10) -> Iterator[str]:
    return (f"{step * number} {entry}" for number, entry in enumerate(entries, 1))


def new_list(plane: Management, stem: str) -> str:
    return unused_name(stem, plane.names.get("access_lists", "").split())
