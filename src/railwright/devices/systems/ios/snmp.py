"""SNMP, which each community and user guards with an access list of its own."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from railwright.devices.model import Service


class WayIn(NamedTuple):
    line: int
    encrypted: bool
    access_list: str


def snmp_services(ways: Iterable[WayIn], guarded: Callable[[Service, str], Service]) -> Iterator[Service]:
    """One in the clear and one encrypted, each as open as its most open way in."""
    lines: dict[bool, dict[str, int]] = {}
    for way in ways:
        lines.setdefault(way.encrypted, {}).setdefault(way.access_list, way.line)
    for encrypted, by_list in sorted(lines.items()):
        services = (
            guarded(Service(kind="snmp", name="SNMP", port=161, usual_port=161, encrypted=encrypted, line=line), name)
            for name, line in by_list.items()
        )
        yield max(services, key=_openness)


def _openness(service: Service) -> tuple[bool, bool, int]:
    return not service.confined, not service.allowed, sum(network.num_addresses for network in service.allowed)
