"""TCP in the hosts' kernels, as the baseline that RDMA is measured against."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from railwright.fabric.balancers import Balancer, Ecmp
from railwright.fabric.transports.base import Ecn, PacketTransport, PathProperties, fill_defaults
from railwright.fabric.transports.knobs import COUNT, POWER_OF_TWO, Knob, TuningBounds
from railwright.settings import OnMeansDefaults
from railwright.units import BitsPerSecond, Bytes, Seconds

MIN_TIMEOUT_S = 5e-3


class Tcp(PacketTransport):
    """DCTCP in the hosts' kernels, with selective acknowledgement, over lossy Ethernet."""

    kind: Literal["tcp"] = "tcp"
    mtu: Bytes = Field(8948, ge=64, le=32768)
    """Payload bytes per packet. The default fills a jumbo frame of 9,000."""
    header: Bytes = Field(90, le=4096)
    """All other bytes on the wire: Ethernet with preamble and gap 38, IPv4 20, TCP with timestamps 32."""
    recovery: Literal["go_back_n", "selective"] = "selective"
    """What is sent again after a gap."""
    core_rate: BitsPerSecond = Field(42e9, ge=1e6)
    """The payload that one core moves through the stack. Each connection or queue pair has a core of its own."""
    stack_latency: Seconds = Field(5e-6, le=1e-2)
    """One way through one host's stack, on top of its NIC's latency."""
    ecn: Annotated[Ecn | Literal[False], OnMeansDefaults] = Ecn()
    """By default every packet is marked above a quarter of the bandwidth-delay product. Without marks this is Reno."""
    g: float = Field(1 / 16, gt=0, le=1)
    """The gain of alpha, the share of bytes that are marked. A cut takes alpha / 2 of the window."""
    initial_window: int = Field(10, ge=1, le=100_000)
    """In packets."""

    is_mainstream: ClassVar[bool] = False
    default_balancer: ClassVar[Balancer] = Ecmp()
    default_switch_latency_s: ClassVar[float] = 700e-9

    @property
    def stack_latency_s(self) -> float:
        return self.stack_latency

    @property
    def connection_bytes_per_s(self) -> float:
        return self.core_rate / 8

    def with_defaults(self, path: PathProperties) -> Self:
        step = min(max(self.round_trip_s(path) * path.speed_bps / 8 / 4, 4 * self.mtu), path.buffer_bytes / 8)
        resolved = self.model_copy(update={"ecn": self.ecn and self.ecn.with_defaults(step, step, 1.0)})
        return fill_defaults(resolved, timeout=max(self._lossy_timeout_s(path), MIN_TIMEOUT_S))

    def knobs(self, bounds: TuningBounds) -> Iterator[Knob]:
        if self.ecn:
            yield from bounds.ecn_knobs()
            yield Knob("g", POWER_OF_TWO, 2**-10, 1)
        yield Knob("initial_window", COUNT, 2, 128)
