"""A network's counters on its graph, and the derived figures that several rules use."""

from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from railwright.arrays import Flags, Floats, Ints, expand
from railwright.fabric.network import Network
from railwright.fabric.transports.roce import Pfc
from railwright.operations.diagnosing.naming import NamedNetwork
from railwright.operations.diagnosing.telemetry.counts import LinkCounts, Rows
from railwright.operations.diagnosing.telemetry.time_grid import TimeGrid
from railwright.results.traffic.packet_hops import DEFAULT_MTU

LONGEST_PAUSE_BITS = 65_535 * 512
"""What one frame can ask for (IEEE 802.1Qbb), in bit times."""
FULL = 0.9
"""The load from which a link counts as saturated."""
STOPPED = 0.05
"""The load below which it counts as stopped."""
LASTING = 3
"""The intervals for which a condition must hold to be more than transient."""
FINE_S = 100e-6
"""In a longer interval, bursts at line rate look like a steady lower rate."""
CHECK_SPEED = "Check the speed and lanes that both ends agreed on, and any shaper on the port."

_Value = TypeVar("_Value", np.bool_, np.float64)


def lossless_priorities(network: Network) -> set[int]:
    transport = network.transport
    pfc = getattr(transport, "pfc", False)
    priority = getattr(transport, "priority", 0)
    if transport.kind == "infiniband" or (isinstance(pfc, Pfc) and pfc.scope == "port"):
        return set(range(8))
    return set(getattr(pfc, "priorities", None) or [priority]) if pfc else set()


def nearby(values: NDArray[_Value] | _Value, intervals: int = 1) -> NDArray[_Value]:
    """A moving maximum over `intervals` to either side, as devices are not polled at the same moment."""
    widest = np.asarray(values)
    for _ in range(intervals):
        wider = widest.copy()
        wider[..., 1:] = np.maximum(wider[..., 1:], widest[..., :-1])
        wider[..., :-1] = np.maximum(wider[..., :-1], widest[..., 1:])
        widest = wider
    return widest


class Links(LinkCounts):
    """The counts of one network of the design."""

    def __init__(self, named: NamedNetwork, grid: TimeGrid, rows: Rows, port_names: dict[int, str]) -> None:
        network, graph = named.network, named.graph
        servers = network.equipment.servers
        src = graph.link_src
        machine = np.where(src < servers.nics, src // servers.server.nics, src)
        mtu = getattr(network.transport, "mtu", DEFAULT_MTU)
        super().__init__(grid, rows, np.where(src < graph.hosts, machine, -1), graph.link_bps, mtu, network.name)
        self.network = network
        self.graph = graph
        self.far_switch = np.where(graph.link_dst >= graph.hosts, graph.link_dst, -1)
        self.uses_rdma = network.transport.kind != "tcp"
        self.resends_by_design = network.balancer.kind != "ecmp" or not lossless_priorities(network)
        self._named = named
        self._port_names = port_names

    @cached_property
    def load(self) -> Floats:
        """The share of its speed. NaN where it is not known, so that no comparison holds."""
        load = np.full((self.graph.links, len(self.grid.lengths_s)), np.nan)
        if rows := self._rows.get("bytes"):
            load[list(rows)] = list(rows.values())
        return np.asarray(8 * load / self.network.link_packet_bps[:, None] / self.grid.lengths_s)

    @cached_property
    def paused(self) -> Flags:
        return (self.pause_frames > 0) | (self["paused_us"] > 0) | (self.paused_share > 0)

    @cached_property
    def paused_share(self) -> Floats:
        """The share of the time paused. Without such a counter: 1 where pause frames kept a link idle, else 0."""
        share = np.minimum(self["paused_us"] / 1e6 / self.grid.lengths_s, 1)
        edges_s = self.grid.edges_s
        frames = self.pause_frames
        for link in np.flatnonzero(~self.has("paused_us") & frames.any(axis=1)):
            hold_s = LONGEST_PAUSE_BITS / self.graph.link_bps[link]
            back = np.minimum(np.searchsorted(edges_s, edges_s[1:] - hold_s), np.arange(len(edges_s) - 1))
            total = np.append(0, np.cumsum(frames[link]))
            held = (total[1:] - total[back]) * hold_s >= FULL * (edges_s[1:] - edges_s[back])
            share[link] = held & (self.load[link] < STOPPED)
        return share

    @cached_property
    def paused_at_most(self) -> Floats:
        """The share of the time. Where it is not measured, as if each frame asked for the longest pause."""
        asked_s = self.pause_frames * LONGEST_PAUSE_BITS / self.graph.link_bps[:, None]
        return np.where(self.has("paused_us")[:, None], self.paused_share, np.minimum(asked_s / self.grid.lengths_s, 1))

    @cached_property
    def between_switches(self) -> Flags:
        return self.graph.between_switches

    @cached_property
    def ecmp_groups(self) -> list[Ints]:
        """Sets of links that share traffic: a switch's ECMP group, or the same cables in the other direction."""
        groups = self.network.graph.routes.groups
        group = expand(groups.lengths)[0]
        link = np.append(groups.values, groups.values ^ 1)
        label = np.append(group, group + len(groups))
        order = np.argsort(np.tile(groups.lengths, 2)[label] * 2 + (label < len(groups)), kind="stable")
        largest = np.full(self.graph.links, -1)
        largest[link[order]] = label[order]
        largest[~(self.between_switches & self.has("bytes"))] = -1
        order = np.argsort(largest, kind="stable")
        sets = np.split(order, np.flatnonzero(np.diff(largest[order])) + 1)
        return [each for each in sets if len(each) > 1 and largest[each[0]] >= 0]

    @cached_property
    def _by_source(self) -> list[Ints]:
        order = np.argsort(self.graph.link_src, kind="stable")
        return np.split(order, np.searchsorted(self.graph.link_src[order], np.arange(1, self.graph.nodes)))

    def leaving(self, node: int) -> Ints:
        return self._by_source[node]

    def device(self, link: int) -> str:
        return self.graph.name(int(self.graph.link_src[link]))

    def port(self, link: int) -> str:
        """The link's egress port, as the counters name it, or else as the cable list does."""
        return self._port_names.get(link) or self._named.panels.names[link]

    def has_counters_at(self, links: Ints) -> Flags:
        """Whether the egress port of each counts anything itself."""
        return np.isin(links, list(self._port_names))

    def link_name(self, link: int) -> str:
        return self.graph.link_name(link)

    def label(self, link: int) -> str:
        name = self.graph.link_name(link)
        at_switch = self.graph.link_src[link] >= self.graph.first_forwarder
        return f"{name} (port {self.port(link)})" if at_switch else name
