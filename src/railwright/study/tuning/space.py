"""What may be searched in each transport, and how far. docs/search.md gives the sources of the limits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from railwright.arrays import sum_by
from railwright.engine.packet.protocols.roce import PFC_RESERVE_BYTES
from railwright.errors import InputError
from railwright.fabric.headroom import headroom_bytes
from railwright.fabric.network import Network
from railwright.fabric.reach import reach_of
from railwright.fabric.transports import Ideal, InfiniBand, Roce, Scheduled, Srd, Tcp, Ttpoe, Uet
from railwright.fabric.transports.base import LARGEST_QUEUE_BYTES, Ecn, Packetised
from railwright.fabric.transports.roce import Pfc
from railwright.study.tuning.knobs import (
    COUNT,
    KILOBYTES,
    MEGABITS,
    MICROSECONDS,
    NANOSECONDS,
    PERCENT,
    POWER_OF_TWO,
    SWITCH,
    Knob,
)

Values = dict[str, float]
"""By the key of a knob."""

# A ConnectX holds its timers in microseconds and its rates in Mb/s, each in 17 bits, and g in 1,024ths.
NIC_LONGEST_S, NIC_FASTEST_BPS, NIC_LEAST_GAIN = 131_071e-6, 131_071e6, 2**-10

LEAST_ALPHA, MOST_ALPHA = 2**-7, 1
"""Above 1, a single paused port would hold most of the pool."""
MARK_BEFORE = 0.8
"""The share of the depth that pauses or drops by which marks must be certain."""
DEEPEST_ROUND_TRIPS = 32
_CONTROL = "congestion_control."


@dataclass(frozen=True)
class Space:
    network: Network
    transport: Packetised
    """As designed, with its defaults filled in."""

    @classmethod
    def of(cls, network: Network) -> "Space":
        transport = network.transport
        if isinstance(transport, Ideal):
            raise InputError("ideal has no settings to tune. Use a real transport, such as roce.")
        space = cls(network, transport.tuned(reach_of(network)))
        if not space.knobs:
            raise InputError("with pfc and congestion_control off, there is nothing to tune. Turn one on.")
        return space

    @cached_property
    def knobs(self) -> list[Knob]:
        return [*self._marking(), *self._pausing(), *self._sending()]

    def designed(self) -> Values:
        """Without the keys of what is off, or has a default that differs from port to port."""
        return self._values_in(self.transport)

    def usual(self) -> Values:
        """The transport's defaults."""
        kept: dict[str, Any] = {"mtu": self.transport.mtu, "header": self.transport.header}
        if control := getattr(self.transport, "congestion_control", None):
            kept["congestion_control"] = type(control)()
        return self._values_in(type(self.transport)(**kept).tuned(reach_of(self.network)))

    def allowed(self, values: Mapping[str, float]) -> Values:
        """The nearest values that devices take, with marks before pauses and the thresholds in order."""
        snapped = {knob.key: knob.snapped(values[knob.key]) for knob in self.knobs}
        if "ecn.kmax" in snapped:
            most = max(self._marks_by(snapped.get("pfc.alpha", 1)) // 1e3, 2) * 1e3
            snapped["ecn.kmax"] = min(max(snapped["ecn.kmax"], snapped["ecn.kmin"] + 1e3), most)
            snapped["ecn.kmin"] = min(snapped["ecn.kmin"], snapped["ecn.kmax"] - 1e3)
        if _CONTROL + "rate_hai" in snapped:
            snapped[_CONTROL + "rate_hai"] = max(snapped[_CONTROL + "rate_hai"], snapped[_CONTROL + "rate_ai"])
        return snapped

    def _values_in(self, transport: Packetised) -> Values:
        def child(settings: Any, name: str) -> Any:
            return getattr(settings, name, None)

        found: dict[str, Any] = {knob.key: reduce(child, knob.key.split("."), transport) for knob in self.knobs}
        return {key: float(value) for key, value in found.items() if value is not None}

    def _marking(self) -> Iterator[Knob]:
        """DCQCN is idle without marks, so there the search turns them on."""
        marks = isinstance(getattr(self.transport, "ecn", None), Ecn)
        if self._control == "dcqcn" or (marks and (self._control == "nscc" or isinstance(self.transport, Tcp))):
            most = min(self._marks_by(MOST_ALPHA), DEEPEST_ROUND_TRIPS * self._round_trip_bytes)
            yield Knob("ecn.kmin", KILOBYTES, max(self._packet_bytes, self._round_trip_bytes / 16), most / 2)
            yield Knob("ecn.kmax", KILOBYTES, max(2 * self._packet_bytes, self._round_trip_bytes / 4), most)
            yield Knob("ecn.pmax", PERCENT, 0.01, 1)

    def _pausing(self) -> Iterator[Knob]:
        if pfc := self._pfc:
            yield Knob("pfc.alpha", POWER_OF_TWO, LEAST_ALPHA, MOST_ALPHA)
            needed = float((headroom_bytes(self.network) / self._port_scale).max())
            if pfc.headroom is not None and pfc.headroom < needed:
                yield Knob("pfc.headroom", KILOBYTES, needed, needed + 1e3)
        if isinstance(self.transport, InfiniBand):
            ports = np.bincount(self.network.graph.link_src).max()
            most = min(self._pool_bytes / ports, DEEPEST_ROUND_TRIPS * self._round_trip_bytes)
            yield Knob("lane_buffer", KILOBYTES, 2 * self._packet_bytes, most)
        if isinstance(self.transport, Uet):
            most = min(self._pool_bytes / 2, 8 * self._round_trip_bytes, LARGEST_QUEUE_BYTES)
            yield Knob("queue", KILOBYTES, max(self._round_trip_bytes / 4, 4 * self._packet_bytes), most)

    def _sending(self) -> Iterator[Knob]:
        transport, round_trip_s = self.transport, self._round_trip_s

        def delay(key: str, least: float, most: float) -> Knob:
            return Knob(key, NANOSECONDS, max(least * round_trip_s, 1e-8), min(most * round_trip_s, 1e-2))

        if self._control == "dcqcn":
            yield from self._dcqcn()
        if self._control in ("rtt", "nscc"):
            yield delay(_CONTROL + "target_delay", 1 / 8, 8)
        if isinstance(transport, Srd):
            yield delay("reorder_window", 1, 16)
        if isinstance(transport, Scheduled):
            yield delay("credit_window", 1 / 2, 8)
        if isinstance(transport, Tcp):
            yield from [Knob("g", POWER_OF_TWO, 2**-10, 1)] if transport.ecn else []
            yield Knob("initial_window", COUNT, 2, 128)
        if isinstance(transport, Ttpoe):  # The NIC's memory can be used in part, but not enlarged.
            yield Knob("transmit_buffer", KILOBYTES, 4 * transport.mtu, transport.transmit_buffer)

    def _dcqcn(self) -> Iterator[Knob]:
        nic_bps = reach_of(self.network).nic_bps

        def timer(key: str, round_trips: float) -> Knob:
            return Knob(
                _CONTROL + key, MICROSECONDS, 1e-6, min(round_trips * max(self._round_trip_s, 8e-6), NIC_LONGEST_S)
            )

        def rate(key: str, least: float, most: float) -> Knob:
            return Knob(_CONTROL + key, MEGABITS, max(least * nic_bps, 1e6), min(most * nic_bps, NIC_FASTEST_BPS))

        yield Knob(_CONTROL + "g", POWER_OF_TWO, NIC_LEAST_GAIN, 1 / 4)
        yield from (timer("cnp_interval", 8), timer("alpha_timer", 8))
        yield from (timer("decrease_timer", 16), timer("increase_timer", 64))
        yield from (rate("rate_ai", 1e-4, 0.05), rate("rate_hai", 1e-3, 0.2), rate("min_rate", 1e-4, 0.02))
        yield Knob(_CONTROL + "fast_recovery_steps", COUNT, 1, 5)
        yield Knob(_CONTROL + "clamp_target_rate", SWITCH, 0, 1)

    def _marks_by(self, alpha: float) -> float:
        """A lone port is paused, or drops, once it holds alpha times what is left of the pool."""
        return min(MARK_BEFORE * self._pool_bytes * alpha / (1 + alpha), LARGEST_QUEUE_BYTES)

    @property
    def _control(self) -> str | None:
        return self.transport.congestion_control.kind if isinstance(self.transport, Roce | Uet | Srd) else None

    @property
    def _pfc(self) -> Pfc | None:
        return getattr(self.transport, "pfc", None) or None

    @property
    def _packet_bytes(self) -> int:
        return self.transport.mtu + self.transport.header

    @cached_property
    def _round_trip_s(self) -> float:
        return self.transport.round_trip_s(reach_of(self.network))

    @property
    def _round_trip_bytes(self) -> float:
        return max(self._round_trip_s * self.network.bought.parts.link_bps / 8, 4 * self._packet_bytes)

    @property
    def _port_scale(self) -> Any:
        """Per link. Sizes are given for `link.speed`, and grow with a port's."""
        return self.network.graph.link_bps / self.network.bought.parts.link_bps

    @cached_property
    def _pool_bytes(self) -> float:
        """What headroom leaves of the fullest switch's buffer, as a size for `link.speed`."""
        graph, parts = self.network.graph, self.network.bought.parts
        left = np.where(graph.tier < 2, parts.leaf.buffer, parts.spine.buffer).astype(float)
        if pfc := self._pfc:
            headroom = np.maximum(headroom_bytes(self.network), (pfc.headroom or 0) * self._port_scale)
            classes = 1 if pfc.scope == "port" else len(set(pfc.priorities or ()))
            left -= sum_by(graph.link_src, (headroom + PFC_RESERVE_BYTES) * classes, graph.nodes)
        return float(max(left[graph.first_forwarder :].min() / self._port_scale.max(), 2 * self._packet_bytes))
