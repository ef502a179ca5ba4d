"""Tesla Transport Protocol over Ethernet."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import Field

from railwright.fabric.balancers import Balancer, Ecmp
from railwright.fabric.transports.base import PacketTransport, PathProperties, QueueBytes, fill_defaults
from railwright.fabric.transports.knobs import KILOBYTES, Knob, TuningBounds
from railwright.units import Bytes


class Ttpoe(PacketTransport):
    """Tesla's protocol: lossy Ethernet, where the NIC's transmit buffer is the only congestion control."""

    kind: Literal["ttpoe"] = "ttpoe"
    mtu: Bytes = Field(1008, ge=64, le=32768)
    """Payload bytes per packet."""
    header: Bytes = Field(100, le=4096)
    """All other bytes on the wire: Ethernet with preamble and gap 38, type 20, shim 8, transport 18, extension 16."""
    recovery: Literal["go_back_n", "selective"] = "go_back_n"
    """What is sent again after a gap."""
    transmit_buffer: QueueBytes = Field(1_000_000, ge=1)
    """The payload that a NIC keeps until it is acknowledged, for all its flows together. It holds at least a packet."""

    is_mainstream: ClassVar[bool] = False
    default_balancer: ClassVar[Balancer] = Ecmp()
    default_switch_latency_s: ClassVar[float] = 700e-9

    @property
    def buffered_packets(self) -> int:
        return max(self.transmit_buffer // self.mtu, 1)

    @property
    def nic_window_bytes(self) -> float:
        return self.buffered_packets * self.mtu

    def with_defaults(self, path: PathProperties) -> Self:
        return fill_defaults(self, timeout=self._lossy_timeout_s(path))

    def knobs(self, bounds: TuningBounds) -> Iterator[Knob]:
        """The NIC's memory can be used in part, but not enlarged."""
        yield Knob("transmit_buffer", KILOBYTES, 4 * self.mtu, self.transmit_buffer)
