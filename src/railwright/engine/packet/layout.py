"""All the networks of a fabric as one set of devices and ports."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from railwright.arrays import Floats, Ints, offsets, sum_by
from railwright.engine.packet.protocols import PS, Protocol, protocol_for
from railwright.engine.packet.protocols.misconfigured import misconfigured
from railwright.engine.packet.tables import Routings, Tables
from railwright.errors import InputError
from railwright.fabric.failures.damage import impairments_of
from railwright.fabric.failures.faults import Condition
from railwright.fabric.network import Fabric, Network
from railwright.units import format_bytes

LONGEST_WINDOW_PS = 4_000_000  # Operations start, and ports are sampled, only between windows.

_Columns = TypeVar("_Columns", "Devices", "Ports")


@dataclass(frozen=True)
class Devices:
    protocol: Ints
    node: Ints
    address: Ints
    island: Ints
    pool_bytes: Ints
    bytes_per_s: Floats


@dataclass(frozen=True)
class Ports:
    """A device's ports are adjacent."""

    link: Ints
    """The fabric's number for the link that it sends."""
    device: Ints
    peer: Ints
    latency_ps: Ints
    ps_per_byte: Floats
    mark_from: Ints
    mark_all: Ints
    headroom: Ints
    limit: Ints
    credit: Ints
    lossless: Ints
    whole_port: Ints
    pause_alpha: Floats
    most_marked: Floats
    watchdog_ps: Ints


class Layout:
    def __init__(self, fabric: Fabric, networks: list[Network]) -> None:
        self.networks, self._fabric = networks, fabric
        self.first_device = offsets([network.graph.nodes for network in networks])
        first_port = offsets([network.graph.links for network in networks])
        self._routings = Routings(networks, fabric.faults)
        self.protocols = [
            misconfigured(protocol_for(*self._routings.with_all_groups(at), bool(fabric.faults)), each, fabric.faults)
            for at, each in enumerate(networks)
        ]
        self.islands = int(self.island_of(np.array([fabric.endpoints - 1]))[0]) + 1
        self.devices = _joined([self._devices(at) for at in range(len(networks))])
        self.ports = _joined([self._ports(at, int(first_port[at])) for at in range(len(networks))])

    def tables(self, condition: Condition) -> Tables:
        port_of_link = np.zeros(self._fabric.links, np.int32)
        port_of_link[self.ports.link] = np.arange(len(self.ports.link))
        return self._routings.tables(condition, [port_of_link[self._fabric.links_of(each)] for each in self.networks])

    def impairments(self, condition: Condition) -> tuple[Floats, Floats, NDArray[np.uint8]]:
        """What `impair` takes. A link that is down keeps its speed, and loses all that it is given."""
        links = self._fabric.links
        share, loss, storm = np.ones(links), np.zeros(links), np.zeros(links, np.uint8)
        for network, protocol in zip(self.networks, self.protocols, strict=True):
            damage, own, graph = impairments_of(network, condition), self._fabric.links_of(network), network.graph
            share[own] = np.repeat(np.where(damage.speed_share > 0, damage.speed_share, 1), 2)
            loss[own] = np.repeat(np.where(damage.speed_share > 0, damage.loss, 1), 2)
            storm[own] = (np.repeat(damage.storm, 2) & (graph.link_src < graph.hosts)) * protocol.paused_by_frames
        link = self.ports.link
        return self.ports.ps_per_byte / share[link], loss[link], storm[link]

    def island_of(self, endpoint: Ints) -> Ints:
        """A rank's is its scale-up domain. Each storage target has its own."""
        servers = self._fabric.servers
        last_rank = np.minimum(endpoint, servers.gpus - 1)
        return np.asarray(servers.domain(last_rank) + endpoint - last_rank, np.int32)

    def device_name(self, device: int) -> str:
        return self.networks[int(self.devices.protocol[device])].graph.name(int(self.devices.node[device]))

    @property
    def window_ps(self) -> int:
        """The least time in which one island can affect another."""
        smallest = min(min(each.frame_bytes, each.control_bytes, each.header + 1) for each in self.protocols)
        on_wire = np.maximum(np.floor(smallest * self.ports.ps_per_byte), 1)
        return int(min((self.ports.latency_ps + on_wire).min(), LONGEST_WINDOW_PS))

    def _devices(self, at: int) -> Devices:
        network, graph = self.networks[at], self.networks[at].graph
        island = np.full(graph.nodes, -1, np.int32)
        island[network.host_of_rank] = self.island_of(np.arange(len(network.host_of_rank)))
        alone = np.flatnonzero(island < 0)
        island[alone] = self.islands + np.arange(len(alone))
        self.islands += len(alone)
        return Devices(
            protocol=np.full(graph.nodes, at, np.int32),
            node=np.arange(graph.nodes, dtype=np.int32),
            address=np.append(graph.routes.address, np.full(graph.nodes - graph.hosts, -1)).astype(np.int32),
            island=island,
            pool_bytes=_whole(_pool_bytes(network, self.protocols[at]), graph.nodes, np.int64),
            bytes_per_s=graph.node_bps() / 8,
        )

    def _ports(self, at: int, first: int) -> Ports:
        network, graph, protocol = self.networks[at], self.networks[at].graph, self.protocols[at]
        link = np.argsort(graph.link_src, kind="stable")
        port = np.argsort(link)

        def per_port(values: Floats | Ints | float, dtype: type[np.signedinteger[Any]]) -> Ints:
            return _whole(values, graph.links, dtype)[link]

        return Ports(
            link=link + self._fabric.links_of(network).start,
            device=(graph.link_src[link] + self.first_device[at]).astype(np.int32),
            peer=(port[link ^ 1] + first).astype(np.int32),
            latency_ps=per_port(network.link_transit_s * PS, np.int64),
            ps_per_byte=8 * PS / network.link_packet_bps[link],
            mark_from=per_port(protocol.mark_from, np.int32),
            mark_all=per_port(protocol.mark_all, np.int32),
            headroom=per_port(protocol.headroom, np.int32),
            limit=per_port(protocol.limit, np.int64),
            credit=per_port(protocol.credit, np.int64),
            lossless=per_port(protocol.paused_by_frames, np.int32),
            whole_port=per_port(protocol.whole_port * 1, np.int32),
            pause_alpha=np.broadcast_to(protocol.pause_alpha, graph.links)[link].astype(float),
            most_marked=np.broadcast_to(protocol.most_marked, graph.links)[link].astype(float),
            watchdog_ps=per_port(np.where(graph.link_src < graph.hosts, 0.0, protocol.watchdog_ps), np.int64),
        )


def _pool_bytes(network: Network, protocol: Protocol) -> Floats | float:
    """What is left of each switch's buffer to share. A host that forwards has a leaf's."""
    if protocol.unlimited_buffer:
        return np.inf
    graph, hardware = network.graph, network.equipment
    buffer = np.where(graph.tier < 2, hardware.parts.leaf.buffer, hardware.parts.spine.buffer)
    set_aside = sum_by(graph.link_src, np.broadcast_to(protocol.set_aside, graph.links), graph.nodes)
    short = set_aside + 2 * (protocol.mtu + protocol.header) - buffer
    worst = graph.first_forwarder + int(np.argmax(short[graph.first_forwarder :]))
    if short[worst] > 0:
        raise InputError(
            f"the buffer of {graph.name(worst)}, {format_bytes(buffer[worst])}, has no room for packets after "
            f"{format_bytes(set_aside[worst])} of PFC headroom. Raise networks.{network.name}.switch.buffer, or lower "
            "the transport's pfc.headroom."
        )
    return np.asarray(buffer - set_aside)


def _whole(values: Floats | Ints | float, count: int, dtype: type[np.signedinteger[Any]]) -> Ints:
    """Infinity becomes half the type's range, which leaves room to add to it."""
    return np.asarray(np.clip(np.round(np.broadcast_to(values, count)), 0, np.iinfo(dtype).max // 2 + 1), dtype)


def _joined(parts: list[_Columns]) -> _Columns:
    columns = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(parts[0]))
    return type(parts[0])(*columns)
