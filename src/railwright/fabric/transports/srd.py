"""AWS's Scalable Reliable Datagram."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import Field

from railwright.fabric.balancers import Balancer, Multipath
from railwright.fabric.transports.base import PacketTransport, PathProperties, Rtt, fill_defaults
from railwright.fabric.transports.knobs import Knob, TuningBounds
from railwright.units import Bytes, Seconds


class Srd(PacketTransport):
    """AWS's Scalable Reliable Datagram: lossy Ethernet, many paths, delivery in any order, and delay-based control."""

    kind: Literal["srd"] = "srd"
    mtu: Bytes = Field(8192, ge=64, le=32768)
    """Payload bytes per packet."""
    header: Bytes = Field(110, le=4096)
    """All other bytes on the wire: Ethernet with preamble and gap 38, IPv4 20, UDP 8, and an estimated 44."""
    recovery: Literal["go_back_n", "selective"] = "selective"
    """What is sent again after a gap."""
    timeout: Seconds | None = Field(None, ge=1e-6, le=100)
    """How long a sender waits for an acknowledgement. By default 32 round trips, or longer if some links are slow."""
    congestion_control: Rtt = Rtt()
    """How senders react to delay."""
    reorder_window: Seconds | None = Field(None, ge=1e-8, le=1)
    """A packet is sent again once one that left this much later has arrived. By default four round trips."""

    is_mainstream: ClassVar[bool] = False
    default_balancer: ClassVar[Balancer] = Multipath()
    default_switch_latency_s: ClassVar[float] = 700e-9

    def with_defaults(self, path: PathProperties) -> Self:
        round_trip_s = self.round_trip_s(path)
        resolved = self.model_copy(
            update={"congestion_control": self.congestion_control.with_defaults(path, round_trip_s)}
        )
        timeout = min(self._lossy_timeout_s(path), 32 * round_trip_s * path.nic_bps / path.slowest_bps)
        return fill_defaults(resolved, reorder_window=4 * round_trip_s, timeout=timeout)

    def knobs(self, bounds: TuningBounds) -> Iterator[Knob]:
        yield bounds.target_delay()
        yield bounds.delay("reorder_window", 1, 16)
