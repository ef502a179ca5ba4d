"""The settings of one network's transport that may be searched."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from railwright.arrays import sum_by
from railwright.errors import InputError
from railwright.fabric.measures.headroom import PFC_RESERVE_BYTES, headroom_bytes
from railwright.fabric.measures.paths import path_properties
from railwright.fabric.network import Network
from railwright.fabric.transports import Ideal
from railwright.fabric.transports.base import PacketTransport
from railwright.fabric.transports.knobs import Knob, TuningBounds

Values = dict[str, float]
"""By the key of a knob."""

_CONTROL = "congestion_control."


@dataclass(frozen=True)
class Space:
    network: Network
    transport: PacketTransport
    """As designed, with its defaults filled in."""

    @classmethod
    def of(cls, network: Network) -> "Space":
        transport = network.transport
        if isinstance(transport, Ideal):
            raise InputError("ideal has no settings to tune. Use a real transport, such as roce.")
        space = cls(network, transport.with_defaults(path_properties(network)))
        if not space.knobs:
            raise InputError("with pfc and congestion_control off, there is nothing to tune. Turn one on.")
        return space

    @cached_property
    def knobs(self) -> list[Knob]:
        return list(self.transport.knobs(self._bounds))

    def designed(self) -> Values:
        """Without the keys of what is off, or has a default that differs from port to port."""
        return self._values_in(self.transport)

    def defaults(self) -> Values:
        """The transport's defaults."""
        kept: dict[str, Any] = {"mtu": self.transport.mtu, "header": self.transport.header}
        if control := getattr(self.transport, "congestion_control", None):
            kept["congestion_control"] = type(control)()
        return self._values_in(type(self.transport)(**kept).with_defaults(path_properties(self.network)))

    def allowed(self, values: Mapping[str, float]) -> Values:
        """The nearest values that devices take, with marks before pauses and the thresholds in order."""
        snapped = {knob.key: knob.snapped(values[knob.key]) for knob in self.knobs}
        if "ecn.kmax" in snapped:
            most = max(self._bounds.max_ecn_kmax(snapped.get("pfc.alpha", 1)) // 1e3, 2) * 1e3
            snapped["ecn.kmax"] = min(max(snapped["ecn.kmax"], snapped["ecn.kmin"] + 1e3), most)
            snapped["ecn.kmin"] = min(snapped["ecn.kmin"], snapped["ecn.kmax"] - 1e3)
        if _CONTROL + "rate_hai" in snapped:
            snapped[_CONTROL + "rate_hai"] = max(snapped[_CONTROL + "rate_hai"], snapped[_CONTROL + "rate_ai"])
        return snapped

    def _values_in(self, transport: PacketTransport) -> Values:
        def child(settings: Any, name: str) -> Any:
            return getattr(settings, name, None)

        found: dict[str, Any] = {knob.key: reduce(child, knob.key.split("."), transport) for knob in self.knobs}
        return {key: float(value) for key, value in found.items() if value is not None}

    @cached_property
    def _bounds(self) -> TuningBounds:
        graph, parts, path = self.network.graph, self.network.equipment.parts, path_properties(self.network)
        packet_bytes, round_trip_s = self.transport.mtu + self.transport.header, self.transport.round_trip_s(path)
        scale, needed = graph.link_bps / parts.link_bps, headroom_bytes(self.network)  # sizes grow with a port's speed
        left = np.where(graph.tier < 2, parts.leaf.buffer, parts.spine.buffer).astype(float)
        if pfc := getattr(self.transport, "pfc", None):
            headroom = np.maximum(needed, (pfc.headroom or 0) * scale)
            classes = 1 if pfc.scope == "port" else len(set(pfc.priorities or ()))
            left -= sum_by(graph.link_src, (headroom + PFC_RESERVE_BYTES) * classes, graph.nodes)
        return TuningBounds(
            packet_bytes=packet_bytes,
            round_trip_s=round_trip_s,
            round_trip_bytes=max(round_trip_s * parts.link_bps / 8, 4 * packet_bytes),
            nic_bps=path.nic_bps,
            pool_bytes=float(max(left[graph.first_forwarder :].min() / scale.max(), 2 * packet_bytes)),
            ports=int(np.bincount(graph.link_src).max()),
            headroom_bytes=float((needed / scale).max()),
        )
