"""A network's counters by link and interval, and the plain facts that several rules use."""

from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from railwright.arrays import Flags, Floats, Ints, expand
from railwright.fabric.network import Network
from railwright.fabric.transports.roce import Pfc
from railwright.operations.diagnosing.telemetry.clock import Clock
from railwright.operations.diagnosing.telemetry.episodes import raised
from railwright.operations.diagnosing.telemetry.naming import Named
from railwright.operations.diagnosing.telemetry.result import Event
from railwright.results.records import Severity
from railwright.results.traffic.packet_hops import USUAL_MTU

Measure = Literal[
    "bytes",
    "pauses_sent",
    "pauses_received",
    "paused_us",
    "marks",
    "lossless_drops",
    "lossless_drops_in",
    "lossy_drops",
    "discards_in",
    "discards_out",
    "errors",
]
"""Pauses are those that stop a link: sent by its far end, and received by its own port."""
DROPS: tuple[Measure, ...] = ("lossless_drops_in", "lossless_drops", "lossy_drops", "discards_in", "discards_out")

LONGEST_PAUSE_BITS = 65_535 * 512
"""What one frame can ask for (IEEE 802.1Qbb), in bit times."""
FULL, STOPPED = 0.9, 0.05
"""Loads."""
LASTING = 3
"""Intervals."""
FINE_S = 100e-6
"""In a longer interval, bursts at full speed can pass for a steady lower one."""
CHECK_SPEED = "Check the speed and lanes that both ends agreed on, and any shaper on the port."

_Value = TypeVar("_Value", np.bool_, np.float64)


def lossless_priorities(network: Network) -> set[int]:
    transport = network.transport
    pfc, usual = getattr(transport, "pfc", False), getattr(transport, "priority", 0)
    if transport.kind == "infiniband" or (isinstance(pfc, Pfc) and pfc.scope == "port"):
        return set(range(8))
    return set(getattr(pfc, "priorities", None) or [usual]) if pfc else set()


def nearby(values: NDArray[_Value] | _Value, intervals: int = 1) -> NDArray[_Value]:
    """The largest within so many intervals, as devices are not read at the same moment. A flag spreads to them."""
    widest = np.asarray(values)
    for _ in range(intervals):
        wider = widest.copy()
        wider[..., 1:] = np.maximum(wider[..., 1:], widest[..., :-1])
        wider[..., :-1] = np.maximum(wider[..., :-1], widest[..., 1:])
        widest = wider
    return widest


class Links:
    """Arrays have a row per link and a column per interval."""

    def __init__(
        self, named: Named, clock: Clock, rows: dict[Measure, dict[int, Floats]], port_names: dict[int, str]
    ) -> None:
        self.network, self.graph, self.clock = named.network, named.graph, clock
        self._named, self._rows, self._port_names = named, rows, port_names
        self._grown: dict[Measure, Floats] = {}

    def __getitem__(self, measure: Measure) -> Floats:
        """What it grew by. 0 where it is not known."""
        if measure not in self._grown:
            grown = self._grown[measure] = np.zeros((self.graph.links, len(self.clock.lengths_s)))
            if rows := self._rows.get(measure):
                grown[list(rows)] = np.nan_to_num(list(rows.values()))
        return self._grown[measure]

    def has(self, *measures: Measure) -> Flags:
        """Per link, whether any of them is known."""
        known = np.zeros(self.graph.links, bool)
        known[[link for measure in measures for link in self._rows.get(measure, ())]] = True
        return known

    @cached_property
    def load(self) -> Floats:
        """The share of its speed. NaN where it is not known, so that no comparison holds."""
        load = np.full((self.graph.links, len(self.clock.lengths_s)), np.nan)
        if rows := self._rows.get("bytes"):
            load[list(rows)] = list(rows.values())
        return np.asarray(8 * load / self.network.link_packet_bps[:, None] / self.clock.lengths_s)

    @cached_property
    def packets(self) -> Floats:
        """As if all were full."""
        return np.asarray(self["bytes"] / getattr(self.network.transport, "mtu", USUAL_MTU))

    def raised(self, counts: Floats) -> Flags:
        return raised(counts, self.clock.lengths_s)

    @cached_property
    def pause_frames(self) -> Floats:
        return np.maximum(self["pauses_sent"], self["pauses_received"])

    @cached_property
    def drops(self) -> Floats:
        by_queue = self["lossless_drops"] + self["lossless_drops_in"] + self["lossy_drops"]
        return np.maximum(by_queue, self["discards_out"] + self["discards_in"])

    @cached_property
    def paused(self) -> Flags:
        return (self.pause_frames > 0) | (self["paused_us"] > 0) | (self.paused_share > 0)

    @cached_property
    def paused_share(self) -> Floats:
        """Measured, or else known only where frames came often enough to stop a link, and it did stop."""
        share = np.minimum(self["paused_us"] / 1e6 / self.clock.lengths_s, 1)
        edges_s, frames = self.clock.edges_s, self.pause_frames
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
        return np.where(
            self.has("paused_us")[:, None], self.paused_share, np.minimum(asked_s / self.clock.lengths_s, 1)
        )

    @cached_property
    def between_switches(self) -> Flags:
        return np.repeat(self.graph.cable_ends[:, 0] >= self.graph.first_forwarder, 2)

    @cached_property
    def siblings(self) -> list[Ints]:
        """Sets of links that share traffic: a switch's equal-cost links, or those that come back the same ways."""
        groups = self.network.graph.routes.groups
        group = expand(groups.lengths)[0]
        link, label = np.append(groups.values, groups.values ^ 1), np.append(group, group + len(groups))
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
        """That it leaves by: as the counters call it, or else the cable list."""
        return self._port_names.get(link) or self._named.panels.names[link]

    def label(self, link: int) -> str:
        at_switch = self.graph.link_src[link] >= self.graph.first_forwarder
        return self.graph.link_name(link) + f" (port {self.port(link)})" * bool(at_switch)

    def event(
        self, rule: str, severity: Severity, links: list[int], first: int, message: str, fix: str, far: bool = False
    ) -> Event:
        """About the first link, at its own port or its `far` one. `first` is the interval in which it showed."""
        link, clock = links[0], self.clock
        return Event(
            rule=rule,
            severity=severity,
            message=f"{message} It began {clock.since(first)}.",
            fix=fix,
            network=self.network.name,
            device=self.device(link ^ far),
            port=self.port(link ^ far),
            link=self.graph.link_name(link),
            began_s=clock.edges_s[first],
            seen_s=clock.edges_s[first + 1],
            began=clock.date(first),
            links=list(dict.fromkeys(links)),
        )


def first_of(flags: Flags) -> int:
    return int(np.argmax(flags))


def worst_first(scores: Floats) -> list[int]:
    """The indices of those above 0."""
    chosen = np.flatnonzero(scores > 0)
    return list(chosen[np.argsort(-scores[chosen], kind="stable")].tolist())
