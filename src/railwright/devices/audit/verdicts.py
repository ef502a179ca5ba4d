"""What a rule can say about a device."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from railwright.analysis.records import Severity
from railwright.devices.audit.inventory import Host, Switch
from railwright.devices.model import Port, Service
from railwright.devices.remedies import Remedy

Topic = Literal["pfc", "watchdog", "headroom", "ecn", "dscp", "mtu", "ports", "balancing", "routing", "management"]
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Objection:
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


@dataclass(frozen=True)
class Unknown:
    device: Switch | Host
    reason: str


Verdict = Objection | Unknown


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
    names = [port.name for port in ports]
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} other ports"


def priorities_text(priorities: Iterable[int]) -> str:
    *others, last = sorted(map(str, priorities)) or [""]
    if not others:
        return f"priority {last}" if last else "no priority"
    return f"priorities {', '.join(others)} and {last}"
