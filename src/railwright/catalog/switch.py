"""Switches, and how their ports break out."""

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from railwright.catalog.part import Part, Protocol
from railwright.errors import InputError
from railwright.units import BitsPerSecond, Bytes, Seconds

_LANES = 8
_DEFAULT_PORT_BPS = 400e9


class Switch(Part):
    """A switch."""

    section = "switch"

    ports: int = Field(ge=2, le=65536)
    """Ports at the link's speed or, if `port_speed` is given beside it, at that speed."""
    port_speed: BitsPerSecond | None = Field(default=None, gt=0)
    """The speed of a whole port. Slower links break a port out, and faster ones gang ports."""
    breakout: int | None = Field(default=None, ge=1, le=_LANES)
    """The most links that one port of `port_speed` splits into. By default 8, the lanes of an OSFP port."""
    latency: Seconds | None = None
    """From port to port, unloaded. By default, a typical figure for the transport."""
    buffer: Bytes = Field(default=32_000_000, gt=0)
    """Packet memory, shared among the ports. The flow engine has no queues, so its results do not depend on it."""
    cell: Bytes | None = Field(default=None, ge=64, le=4096)
    """The unit of its buffer, of which the smallest packet takes a whole one. Only exported headroom depends on it."""
    pause_delay: Seconds = Field(default=0, le=1e-3)
    """How long a pause takes to cross the chip. Only exported headroom depends on it."""
    headroom_rule: Literal["nvidia", "broadcom"] = "nvidia"
    """Whose way of working out exported headroom applies. In Broadcom's, `pause_delay` includes the far end's."""
    protocol: Protocol | None = None
    """Without one, it is taken to speak whatever the transport needs."""
    ports_per_cage: int = Field(default=1, ge=1, le=_LANES)
    """2 where one twin-port module serves two ports."""
    host_ports: int | None = Field(default=None, ge=1)
    """If only so many of `ports` can serve hosts, and the others only spines."""
    spine: "Switch | None" = None
    """The switch that it needs above it, if that is another."""
    rack_units: int = Field(default=1, ge=1)
    """Its height."""
    schedules: bool = False
    """Whether it can be part of a scheduled fabric. One without a `protocol` always can."""
    reduces: bool = False
    """Whether it sums an all-reduce's data on the way (SHARP)."""
    chips: int = Field(default=1, ge=1, le=256)
    """How many switches an InfiniBand subnet sees in it. Each takes addresses of its own."""
    subnets: int = Field(default=1, ge=1, le=64)
    """How many InfiniBand subnets it can route between. With 1 it is no router."""
    routing_latency: Seconds = Field(default=0, le=1e-3)
    """What it adds to `latency` as an InfiniBand router."""

    @model_validator(mode="after")
    def _check_breakout(self) -> Self:
        if self.breakout and self.port_speed is None:
            raise InputError("needs port_speed, the speed of the port that is split", key=("breakout",))
        if self.host_ports and self.host_ports >= self.ports:
            raise InputError(f"must be below the {self.ports} ports, to leave some for spines", key=("host_ports",))
        return self

    def ports_at(self, speed_bps: float) -> int:
        """How many links of this speed the switch takes."""
        if self.port_speed is None:
            return self.ports
        if speed_bps > self.port_speed:
            return self.ports // math.ceil(speed_bps / self.port_speed)
        # A port's lanes are divided by halving, so an 800G port gives two links of 300G and still two of 250G.
        links = min(self.port_speed / speed_bps, self.breakout or _LANES)
        return self.ports << math.floor(math.log2(links))

    def host_ports_at(self, speed_bps: float) -> int | None:
        return self.host_ports and self.host_ports * self.ports_at(speed_bps) // self.ports

    def capacity_bps(self, link_bps: float) -> float:
        return self.ports * (self.port_speed or link_bps)

    def size(self, link_bps: float) -> float:
        """Its capacity over that of its catalog entry."""
        return self.capacity_bps(link_bps) / self.named(self.base).capacity_bps(_DEFAULT_PORT_BPS) if self.base else 1

    def power_w(self, link_bps: float) -> float:
        """The catalog's figure scales with capacity."""
        is_listed = self.base and self.power == self.named(self.base).power
        return self.power * (self.size(link_bps) if is_listed else 1)

    @classmethod
    def _override(cls, figures: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        if "ports" in given and given.get("port_speed") is None:
            figures = figures | {"port_speed": None, "breakout": None, "host_ports": None}
        return super()._override(figures, given)
