"""Ultra Ethernet Transport. Its defaults are those of the consortium's reference simulator."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from railwright.fabric.balancers import Balancer, Spray
from railwright.fabric.transports.base import (
    Ecn,
    NoCongestionControl,
    PacketTransport,
    PathProperties,
    QueueBytes,
    fill_defaults,
)
from railwright.fabric.transports.knobs import KILOBYTES, LARGEST_QUEUE_BYTES, Knob, TuningBounds
from railwright.settings import ByKind, OnMeansDefaults, Settings
from railwright.units import Bytes, Seconds


class Nscc(Settings):
    """Senders steer a window by ECN marks and round-trip times."""

    kind: Literal["nscc"] = "nscc"
    target_delay: Seconds | None = Field(None, ge=1e-8, le=1)
    """The queueing delay to aim for. By default ¾ of a round trip, or a whole one without trimming."""


class Rccc(Settings):
    """Receivers hand out credit at their line rate. It guards the last link, and nothing before it."""

    kind: Literal["rccc"] = "rccc"


class Uet(PacketTransport):
    """Ultra Ethernet Transport: sprayed, lossy, with selective acknowledgement."""

    kind: Literal["uet"] = "uet"
    header: Bytes = Field(126, le=4096)
    """All other bytes on the wire: Ethernet with preamble and gap 38, IPv4 20, UDP 8, and an estimated 60 for
    the delivery and semantic headers and the CRC."""
    trimming: bool = True
    """Whether a packet that does not fit is cut to its header instead of dropped."""
    queue: QueueBytes | None = Field(None, ge=1)
    """The most data that a port queues, scaled by its speed. By default one bandwidth-delay product of the longest
    path, or five without trimming."""
    ecn: Annotated[Ecn | Literal[False], OnMeansDefaults] = Ecn()
    """By default marks begin at 20% of that product and are certain at 80%."""
    congestion_control: Annotated[Nscc | Rccc | NoCongestionControl, ByKind] = Nscc()
    """Who decides when a sender may send."""

    default_balancer: ClassVar[Balancer] = Spray()
    default_switch_latency_s: ClassVar[float] = 700e-9

    def with_defaults(self, path: PathProperties) -> Self:
        round_trip_s = self.round_trip_s(path)
        packet = self.mtu + self.header
        control = self.congestion_control
        packets = max(math.ceil(round_trip_s * path.speed_bps / 8 / packet), 4)
        queue = self.queue or min(packets * packet * (1 if self.trimming else 5), LARGEST_QUEUE_BYTES)
        packets = min(packets, max(queue // packet, 1))
        if isinstance(control, Nscc):
            control = fill_defaults(control, target_delay=round_trip_s * (0.75 if self.trimming else 1))
        ecn = self.ecn and self.ecn.with_defaults(
            math.ceil(0.2 * packets) * packet, math.ceil(0.8 * packets) * packet, 1.0
        )
        queue_s = max(queue / path.speed_bps, 3 * packet / path.slowest_bps) * 8
        timeout = max(15e-6, 2 * round_trip_s) + max(path.hops, 6) * queue_s
        resolved = self.model_copy(update={"ecn": ecn, "congestion_control": control})
        return fill_defaults(resolved, queue=queue, recovery="selective", timeout=timeout)

    def knobs(self, bounds: TuningBounds) -> Iterator[Knob]:
        uses_nscc = isinstance(self.congestion_control, Nscc)
        if uses_nscc and self.ecn:
            yield from bounds.ecn_knobs()
        most = min(bounds.pool_bytes / 2, 8 * bounds.round_trip_bytes, LARGEST_QUEUE_BYTES)
        yield Knob("queue", KILOBYTES, max(bounds.round_trip_bytes / 4, 4 * bounds.packet_bytes), most)
        if uses_nscc:
            yield bounds.target_delay()
