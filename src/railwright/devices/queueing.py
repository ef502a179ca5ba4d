"""A network's transport as switch settings: the figures that the packet engine runs, and headroom for a real chip."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from railwright.arrays import Flags, Floats, sum_by
from railwright.design.site import Dscp
from railwright.devices.model import PRIORITIES, Ecn, Qos
from railwright.devices.pause_delay import chip_headroom_bytes, worst_headroom_bytes
from railwright.fabric.measures.headroom import PFC_RESERVE_BYTES, headroom_bytes
from railwright.fabric.measures.paths import path_properties, scaled_by_speed
from railwright.fabric.network import Network
from railwright.fabric.transports import Ideal, Roce, Tcp, Uet
from railwright.fabric.transports.base import CONTROL_PRIORITY

ETHERNET_BYTES = 38
DEFAULT_MTU, JUMBO_MTU = 1500, 9216
ROCE_HEADROOM_BYTES = 96  # Linux takes this from an interface's MTU before it picks RoCE's.
_ECN_CAPABLE = 2


def traffic_class(dscp: int) -> int:
    """The whole byte of the IP header, with the bit that allows ECN."""
    return 4 * dscp + _ECN_CAPABLE


def host_mtu(network: Network) -> int:
    """The largest IP packet that a host must be able to send."""
    transport = network.transport
    if isinstance(transport, Ideal):
        return 9000
    if isinstance(transport, Roce):
        return max(math.ceil((transport.mtu + ROCE_HEADROOM_BYTES) / 100) * 100, DEFAULT_MTU)
    return max(transport.mtu + transport.header - ETHERNET_BYTES, DEFAULT_MTU)


class Queueing:
    def __init__(self, network: Network, dscp: Dscp) -> None:
        graph, parts, path = network.graph, network.equipment.parts, path_properties(network)
        transport = Roce(pfc=False, ecn=False) if isinstance(network.transport, Ideal) else network.transport
        self.transport = transport = transport.with_defaults(path)
        self._pfc = pfc = transport.pfc if isinstance(transport, Roce) else False
        self._ecn = transport.ecn if isinstance(transport, Roce | Uet | Tcp) else False
        strict = frozenset(transport.scheduling.strict)
        self._common = Qos(
            lossless=frozenset(pfc.priorities or ()) if pfc and pfc.scope == "priority" else frozenset(),
            global_pause=bool(pfc and pfc.scope == "port"),
            watchdog_s=(pfc and pfc.watchdog) or 0,
            trust="dscp",
            dscp_priority={dscp.roce: transport.priority, dscp.cnp: CONTROL_PRIORITY},
            pause_alpha=pfc.alpha if pfc else None,
            strict=strict,
            weights={priority: transport.scheduling.weights[priority] for priority in sorted(PRIORITIES - strict)},
        )
        self._accounts = len(self._common.lossless) + self._common.global_pause
        self._network, self._buffer_bytes = network, np.where(graph.tier < 2, parts.leaf.buffer, parts.spine.buffer)
        self.cramped: Flags = np.zeros(graph.nodes, bool)
        """Per node, whether its headroom leaves out the waste in its cells, for lack of room."""
        if pfc and pfc.headroom is None:
            headroom = self._real_headroom()
        else:
            headroom = np.ceil(scaled_by_speed((pfc and pfc.headroom) or 0, network, path))
        self.pool_bytes = self._pool_bytes(headroom)
        """Per node."""
        columns = scaled_by_speed(1, network, path), headroom, self.pool_bytes[graph.link_src]
        kinds, kind = np.unique(np.stack(columns, axis=1), axis=0, return_inverse=True)
        made = [self._qos(*row) for row in kinds.tolist()]
        self.of_link = [made[at] for at in kind.reshape(-1).tolist()]

    def _pool_bytes(self, headroom: Floats) -> Floats:
        graph = self._network.graph
        set_aside = sum_by(graph.link_src, (headroom + PFC_RESERVE_BYTES) * self._accounts, graph.nodes)
        return np.asarray(self._buffer_bytes - set_aside)

    def _real_headroom(self) -> Floats:
        """Per link. The engine's ports obey a pause at once and store bytes. Real ones are late, and store cells."""
        graph, switch_of = self._network.graph, self._network.equipment.switch_of

        @cache
        def needs(speed_bps: float, cable_m: float, tier: int) -> tuple[float, float]:
            link = speed_bps, cable_m, JUMBO_MTU
            return worst_headroom_bytes(*link), chip_headroom_bytes(*link, switch_of(max(tier, 1)))

        links = graph.link_bps, np.repeat(graph.cable_length_m, 2), graph.tier[graph.link_src]
        needed = np.array(list(map(needs, *(column.tolist() for column in links)))).T
        in_bytes, in_cells = np.ceil(np.maximum(needed, headroom_bytes(self._network)))
        pool_bytes = self._pool_bytes(in_cells)
        self.cramped = (pool_bytes < self._buffer_bytes / 2) & (pool_bytes < self._pool_bytes(in_bytes))
        return np.asarray(np.where(self.cramped[graph.link_src], in_bytes, in_cells))

    def _qos(self, scale: float, headroom: float, pool_bytes: float) -> Qos:
        qos, ecn, pfc = self._common, self._ecn, self._pfc
        if ecn:
            marks = Ecn(kmin=round((ecn.kmin or 0) * scale), kmax=round((ecn.kmax or 0) * scale), pmax=ecn.pmax)
            marked = sorted((qos.lossless - {CONTROL_PRIORITY}) | {self.transport.priority})
            qos = replace(qos, ecn=dict.fromkeys(marked, marks))
        if pfc:
            # It holds alpha times what it leaves free.
            pause_bytes = PFC_RESERVE_BYTES + max(pool_bytes, 0) * pfc.alpha / (1 + pfc.alpha)
            qos = replace(qos, headroom_bytes=int(headroom), pause_bytes=round(pause_bytes))
        return qos
