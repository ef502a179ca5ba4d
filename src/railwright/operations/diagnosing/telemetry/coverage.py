"""What the counters leave out, so that a lack of findings is not taken for health."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags
from railwright.caller import argument, by_caller
from railwright.formats.counters.base import Capture
from railwright.operations.diagnosing.telemetry.counts import DROPS, LinkCounts, Measure
from railwright.operations.diagnosing.telemetry.links import FINE_S, Links
from railwright.operations.diagnosing.telemetry.matching import Matched
from railwright.results.traffic.ports import ecn_of
from railwright.units import format_seconds
from railwright.wording import counted, listed

GAP_INTERVALS = 4
IMPOSSIBLE_LOAD = 1.2
_NAMES_SHOWN = 4
_METRICS_SHOWN = 12
_OMINOUS = re.compile("err|drop|discard|down|timeout|fail|retr|pause", re.IGNORECASE)
_FAULT_COUNTERS: dict[str, tuple[Measure, ...]] = {
    "errors": ("errors", "corrected_bits"),
    "flaps": ("link_downs",),
    "drops": DROPS,
    "pauses": ("pauses_sent", "pauses_received", "paused_us", "waits"),
    "resends": ("timeouts", "sequence_errors"),
}


class Coverage(NamedTuple):
    known: Flags
    wanted: Flags
    """Both per link."""
    example: str
    """A metric of this kind."""
    hidden: str
    """The faults that go unseen without it."""


def coverage_of(links: Links) -> dict[str, Coverage]:
    """By the kind of counter, for those that the network's transport has."""
    graph = links.graph
    transport = links.network.transport
    every = np.ones(graph.links, bool)
    from_switch = graph.link_src >= graph.first_forwarder
    found = {"bytes": Coverage(links.has("bytes"), every, "out-octets", "hot, uneven and slow links")}
    if getattr(transport, "pfc", False):
        pauses = links.has("pauses_sent", "pauses_received", "paused_us")
        found["pauses"] = Coverage(pauses, every, "in-mac-pause-frames", "pauses and storms")
    if ecn_of(transport):
        hidden = "slow links, the cost of uneven ones and ECN that never marks"
        found["marks"] = Coverage(links.has("marks"), from_switch, "ecn-marked-pkts", hidden)
    if transport.kind == "infiniband":
        found["waits"] = Coverage(links.has("waits"), every, "PortXmitWait", "congestion and slow receivers")
    found["drops"] = Coverage(links.has(*DROPS), from_switch, "dropped-pkts", "drops")
    found["errors"] = Coverage(links.has("errors"), every, "in-errors", "damaged packets")
    return found


def what_is_clean(matched: Matched) -> str | None:
    """Bytes alone cannot show that all is well."""
    every: list[LinkCounts] = [matched.ports] if matched.ports else [*matched.networks]
    cables = {
        what: sum(int(links.has(*measures).reshape(-1, 2).any(axis=1).sum()) for links in every)
        for what, measures in _FAULT_COUNTERS.items()
    }
    known = [f"{what} on {counted(count, 'link')}" for what, count in cables.items() if count]
    return f"the counters of {listed(known)} show no fault" if known else None


def covers_every_cable(matched: Matched, network: str) -> bool:
    """With a counter that could show a fault, at either end."""
    measures = [measure for own in _FAULT_COUNTERS.values() for measure in own]
    own = (links for links in matched.networks if links.network.name == network)
    return any(links.has(*measures).reshape(-1, 2).any(axis=1).all() for links in own)


def unread_metrics(capture: Capture) -> Iterator[str]:
    """Those that sound like faults come first."""
    names = sorted(capture.skipped, key=lambda name: (not _OMINOUS.search(name), name))
    if names:
        short = (name.rpartition("/")[2][-80:] for name in names)
        yield f"Metrics that were not read: {listed(dict.fromkeys(short), most=_METRICS_SHOWN)}."


def blind_spots(matched: Matched, absent: list[str]) -> Iterator[str]:
    """`absent` are the networks of which there is no counter."""
    grid = matched.grid
    for links in matched.networks:
        yield from blind_spots_of_network(links)
    yield from unmatched_names(absent, matched.unmatched_devices, matched.unmatched_ports)
    if matched.ports:
        yield (
            f"Without {argument('design')}, each port is judged alone. Its speed and its far end are not known, so "
            "pauses are not traced, and slow, uneven and unused links go unseen. "
            f"`{by_caller('import_fabric()', 'railwright import')}` writes a design from LLDP or a cabling sheet."
        )
    if matched.miscabled:
        yield (
            f"Links whose ends count very different bytes, so findings may name the wrong neighbour: "
            f"{_some(matched.miscabled)}. Check the cables with "
            f"`{by_caller('import_fabric(design=...)', 'railwright import --design')}`."
        )
    if matched.ambiguous:
        yield (
            f"Counters with several values for one port and time, of which the first was used: "
            f"{_some(matched.ambiguous)}. If they are of different queues, name that label or column `queue`."
        )
    if restarts := sum(increase.restarts > 0 for increase in matched.increases):
        yield f"Counters that were cleared, which loses what they had just counted: {restarts:,}."
    longest_ns = GAP_INTERVALS * grid.interval_s * 1e9
    ends = grid.edges_ns[:1], grid.edges_ns[-1:]
    steps = (np.diff(np.concatenate((ends[0], increase.times_ns, ends[1]))) for increase in matched.increases)
    if gaps := sum(each.max() > longest_ns for each in steps):
        yield f"Series with a gap of over {GAP_INTERVALS} intervals, in which no time can be placed: {gaps:,}."
    means = f"Loads are means over intervals of {format_seconds(grid.interval_s)}."
    if grid.merged > 1:
        means += f" They were merged from {grid.merged:,} of the counters' own."
    if grid.interval_s > FINE_S:
        means += " Bursts and pauses last microseconds, so a link with a low mean may still have been full."
    yield means


def unmatched_names(absent: list[str], devices: list[str], ports: list[str]) -> Iterator[str]:
    yield from (f"There are no counters of the {name} network." for name in absent)
    if devices:
        yield f"Devices that are not in the design: {_some(devices)}. Name them under site.names."
    if ports:
        yield f"Ports that are in use and that the design does not cable: {_some(ports)}."


def blind_spots_of_network(links: Links) -> Iterator[str]:
    name = links.network.name
    kinds = coverage_of(links)
    for kind, coverage in kinds.items():
        lacking = np.flatnonzero(coverage.wanted & ~coverage.known)
        if not coverage.known.any():
            yield (
                f"The {name} network has no counters of {kind}, such as {coverage.example}: "
                f"{coverage.hidden} go unseen."
            )
        elif len(lacking):
            where = links.graph.link_name(int(lacking[0]))
            wanted = coverage.wanted.sum()
            yield f"{len(lacking):,} of {wanted:,} {name} links have no counter of {kind}, such as {where}."
    if links.paused.any() and not links.has("paused_us").any():
        yield "No counter gives the time paused, so pauses are reported only where they stopped a link altogether."
    if "pauses" in kinds and kinds["pauses"].known.any() and not links.paused.any():
        yield "No pause was counted. Some switches leave PFC frames out of their counter of MAC pause frames."
    if "marks" in kinds and kinds["marks"].known.any() and not links["marks"].any():
        yield "No port marked a packet. Where no queue builds up, ECN that is off looks the same as ECN that is on."
    if not links.has("link_downs", "corrected_bits").any():
        yield f"The {name} network has no counters of flaps or of FEC, so a link that is about to fail goes unseen."
    if links.network.transport.kind == "scheduled":
        yield "A scheduled fabric's grants are not read, so its switches' pauses are not traced to their cause."
    if len(over := np.flatnonzero((links.load > IMPOSSIBLE_LOAD).any(axis=1))):
        yield (
            f"Links that seem faster than the design allows: {len(over):,}, such as "
            f"{links.graph.link_name(int(over[0]))}. Its speed is wrong, or counters were read more often than the "
            "device updates them."
        )


def _some(names: list[str]) -> str:
    return listed((name[:60] for name in names), most=_NAMES_SHOWN)
