"""What a finding asks to be changed, in no vendor's words. Each system spells it as commands."""

from dataclasses import dataclass
from ipaddress import IPv4Network

from railwright.devices.model import Account, Ecn, Port, Service


@dataclass(frozen=True)
class SetLossless:
    """PFC on just these priorities, and no link-level pause."""

    ports: tuple[Port, ...]
    priorities: frozenset[int]


@dataclass(frozen=True)
class SetWatchdog:
    ports: tuple[Port, ...]
    timeout_s: float


@dataclass(frozen=True)
class SetEcn:
    """Thresholds in bytes, or as the system's own export has them."""

    ports: tuple[Port, ...]
    priority: int
    ecn: Ecn


@dataclass(frozen=True)
class MapDscp:
    """Trust DSCP, and send this one to this priority."""

    ports: tuple[Port, ...]
    dscp: int
    priority: int


@dataclass(frozen=True)
class SetMtu:
    ports: tuple[Port, ...]
    mtu: int


@dataclass(frozen=True)
class SetHeadroom:
    ports: tuple[Port, ...]
    headroom_bytes: int
    cable_m: float


@dataclass(frozen=True)
class EnablePorts:
    ports: tuple[Port, ...]


@dataclass(frozen=True)
class StopService:
    service: Service


@dataclass(frozen=True)
class MoveService:
    service: Service
    port: int
    sources: tuple[IPv4Network, ...] = ()
    """For lists that go by port, who may come to the new one. By default, those who may come to the old one."""


@dataclass(frozen=True)
class UseCertificate:
    """TLS, with a certificate that the site supplies."""

    service: Service


@dataclass(frozen=True)
class ConfineService:
    """To the management VRF, and to these sources if any are known."""

    service: Service
    sources: tuple[IPv4Network, ...]


@dataclass(frozen=True)
class RefusePasswords:
    """Keys for SSH, and the service's `alternative` for an API."""

    service: Service


@dataclass(frozen=True)
class RemoveShell:
    account: Account


ServiceRemedy = StopService | MoveService | UseCertificate | ConfineService | RefusePasswords
PortRemedy = SetLossless | SetWatchdog | SetEcn | MapDscp | SetMtu | SetHeadroom | EnablePorts
Remedy = PortRemedy | ServiceRemedy | RemoveShell
