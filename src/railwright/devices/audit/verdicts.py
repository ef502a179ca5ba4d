"""What a rule can say about a device."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from railwright.devices.audit.inventory import Host, Switch
from railwright.devices.model import Port, Service
from railwright.devices.remedies import Remedy
from railwright.results.records import Severity
from railwright.wording import inflected, listed

Topic = Literal["pfc", "watchdog", "headroom", "ecn", "dscp", "mtu", "ports", "balancing", "routing", "management"]
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Violation:
    device: Switch | Host
    line: int
    """0 where a default is at fault."""
    severity: Severity
    message: str
    """What is wrong and what follows from it. It does not name the device, so that like ones are shown together."""
    advice: str
    remedy: Remedy | Sequence[str] = ()
    """For a host, the commands themselves."""
    topic: Topic | None = None
    """Which of the simulated differences from the design gives its cost."""
    hosts: tuple[str, ...] = ()
    """Those that it cuts off or slows."""
    subjects: tuple[Hashable, ...] = ()
    """What it is about, to tell whether a baseline had it too. By default its remedy's ports, or else its message."""
    is_new: bool | None = None
    """Where the rule itself can tell whether the change brought it."""
    only_quotes_line: bool = False
    """It says no more than that this one line was added or edited."""


@dataclass(frozen=True)
class Unknown:
    device: Switch | Host
    reason: str


Verdict = Violation | Unknown


def grouped(ports: Iterable[Port], key: Callable[[Port], _Key]) -> dict[_Key, tuple[Port, ...]]:
    groups: dict[_Key, list[Port]] = {}
    for port in ports:
        groups.setdefault(key(port), []).append(port)
    return {value: tuple(group) for value, group in groups.items()}


def line_of(port: Port, setting: str) -> int:
    return port.qos.lines.get(setting) or port.line or port.qos.line


def dscp_line(port: Port, dscp: int) -> int:
    return port.qos.dscp_lines.get(dscp) or line_of(port, "dscp_priority")


def ecn_line(port: Port, priority: int) -> int:
    ecn = port.qos.ecn.get(priority)
    return (ecn and ecn.line_of("kmin")) or port.qos.queue_lines.get(priority) or line_of(port, "ecn")


def service_text(service: Service) -> str:
    return service.name + (f" on port {service.port}" if service.port else "")


def ports_text(ports: Sequence[Port]) -> str:
    return names_text([port.name for port in ports])


def names_text(ports: Sequence[str]) -> str:
    return f"{ports[0]} and {len(ports) - 1} other ports" if len(ports) > 2 else listed(ports)


def priorities_text(priorities: Iterable[int]) -> str:
    numbers = sorted(priorities)
    return f"{inflected(len(numbers), 'priority', 'priorities')} {listed(numbers)}" if numbers else "no priority"
