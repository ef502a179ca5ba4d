"""SNMP, which each community and user guards with an access list of its own, and the notifications that it sends."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from railwright.devices.model import TRAPS, Service
from railwright.devices.systems.drafts import plain
from railwright.devices.systems.ios.grammar import each
from railwright.devices.systems.ios.statements import Statement

TARGET = each(
    r"snmp-server host (\S+(?: vrf \S+)?(?: traps| informs)?(?: version (?:1|2c|3 (?:noauth|auth|priv)))?) \S+"
    r"( udp-port \d+)?"
)
"""The word that it leaves out is a community or a user."""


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
            guarded(Service(kind="snmp", name="SNMP", port=161, default_port=161, encrypted=encrypted, line=line), name)
            for name, line in by_list.items()
        )
        yield max(services, key=_openness)


def _openness(service: Service) -> tuple[bool, bool, bool, int]:
    addresses = sum(network.num_addresses for network in service.allowed)
    return not service.blocked, not service.confined, not service.allowed, addresses


def notifications(root: Statement) -> Iterator[Service]:
    """Those in the clear, as one service whose names hold each target with its port."""
    clear = [one for target, one in root.each("snmp_target").items() if not target.endswith(" version 3 priv")]
    if clear:
        names = {one.arguments[0]: one.arguments[1] for one in clear}
        yield Service(kind="snmp", name=TRAPS, encrypted=False, confined=True, line=clear[0].line, names=names)


def stop_notifications(service: Service) -> Iterator[str]:
    for target, port in service.names.items():
        words = " ".join(plain(word, "name") for word in target.split())
        yield f"no snmp-server host {words} {'<user>' if ' version 3 ' in target else '<community>'}{port}"
