"""How each release of Cumulus Linux 5 spells NVUE's keys, as its schema has them."""

from dataclasses import dataclass
from typing import Self

OLDEST = 4
SINCE = {
    "the PFC watchdog": 6,
    "SSH and API settings": 6,
    "access lists by TCP port": 7,
    "API certificates": 7,
    "client certificates": 11,
    "key-only SSH": 12,
    "the gNMI server": 13,
}


@dataclass(frozen=True)
class Release:
    minor: int

    @classmethod
    def of(cls, version: str) -> Self:
        return cls(int(version.split(".")[1]))

    @property
    def on(self) -> str:
        return "state enabled" if self.minor >= 15 else "enable on"

    @property
    def ip(self) -> str:
        return "ipv4" if self.minor >= 15 else "ip"

    @property
    def vrf(self) -> str:
        return "vrf" if self.minor >= 15 else "ip vrf"

    @property
    def snmp(self) -> str:
        return "system snmp-server" if self.minor >= 11 else "service snmp-server"

    @property
    def has_firewall(self) -> bool:
        """Whether the factory's rules drop what is sent to any port but the default ones."""
        return self.minor >= 9

    def lacks(self, feature: str) -> list[str]:
        """A sentence that says so, if it does."""
        since = SINCE[feature]
        return [f"NVUE has {feature} only from Cumulus Linux 5.{since} on."] if self.minor < since else []
