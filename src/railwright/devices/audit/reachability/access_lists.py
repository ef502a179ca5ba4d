"""What the ports' access lists do to RoCE: at the hosts, and between switches."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import REST, Host
from railwright.devices.audit.reachability.outcome import Outcome
from railwright.devices.audit.reachability.packets import ROCE_PORT, VXLAN_PORT, Drop, Packets
from railwright.devices.audit.reachability.topology import Attachment
from railwright.devices.filters import Filter
from railwright.units import format_speed


class Barrier(NamedTuple):
    """The edges on which filters drop the traffic between two sets of hosts."""

    sources: int
    destinations: int
    edges: Ints
    alike: Ints
    """For each of them, the first edge whose cause differs from its own only in the port."""
    causes: dict[int, list[Cause]]
    """By such a first edge."""


def _barrier(sources: int, destinations: int, by_edge: dict[int, Cause]) -> Barrier:
    firsts: dict[Hashable, int] = {}
    alike = [firsts.setdefault(cause.key, edge) for edge, cause in by_edge.items()]
    causes: dict[int, list[Cause]] = {}
    for first, cause in zip(alike, by_edge.values(), strict=True):
        causes.setdefault(first, []).append(cause)
    return Barrier(sources, destinations, np.array(list(by_edge)), np.array(alike), causes)


def check_host_ports(hosts: Sequence[Host], dscp: int, outcome: Outcome) -> None:
    packets = Packets({host: host.addresses for host in hosts}, ROCE_PORT, dscp)
    for host in hosts:
        own = host.attachment
        if not (host.fault or own.has_filters):
            continue
        others = host.peers & ~host.bit or REST
        if host.fault:
            outcome.note_total_loss(host.fault, others, host.bit)
            outcome.note_cut_off(host.bit, others)
            continue
        speed_bps = max((port.speed_bps or 0 for port in own.ports), default=0)
        for inbound, ends in ((True, (host.bit, others)), (False, (others, host.bit))):
            for access_list in _filters_of(own, inbound):
                for drop in packets.drops(access_list, speed_bps, *ends):
                    if (cause := _dropped_by(own, access_list, drop)).kind == "unknown":
                        outcome.note_doubt(cause)
                    else:
                        outcome.note_total_loss(cause, drop.sources, drop.destinations)


def find_barriers(
    graph: Graph,
    spans: Mapping[Host, range],
    dscp: int,
    serving: Collection[Switch],
    carrying_roce: Collection[Switch],
    outcome: Outcome,
) -> list[Barrier]:
    """Between switches, a tenant's traffic is in its tunnel.

    `serving` are the switches of fabrics with hosts. On any other, only a list that drops all RoCE is a fault.
    """
    if not (filtered := list(_between_switches(graph))):
        return []
    causes: dict[tuple[int, int], dict[int, Cause]] = {}
    senders = {ROCE_PORT: REST | sum(host.bit for host in spans if not host.vrf)}
    if tenants := sum(host.bit for host in spans if host.vrf):
        senders[VXLAN_PORT] = REST | tenants
    for port, everyone in senders.items():
        packets = Packets(spans, port, dscp)
        for end, edge, access_list in filtered:
            for drop in packets.drops(access_list, end.speed_bps, everyone, everyone):
                cause = _dropped_by(end, access_list, drop)
                if end.switch not in serving and end.switch not in carrying_roce:
                    continue
                if cause.kind == "unknown":
                    outcome.note_doubt(cause)
                elif end.switch in serving:
                    causes.setdefault((drop.sources, drop.destinations), {})[edge] = cause
                elif drop.sources & drop.destinations & REST:
                    outcome.fault(cause)
    return [_barrier(*sets, by_edge) for sets, by_edge in causes.items()]


def _between_switches(graph: Graph) -> Iterator[tuple[Attachment, int, Filter]]:
    """Each list, with its interface and the edge that it stands on."""
    for link, (out, back) in zip(graph.topology.links, graph.edges_by_link.tolist(), strict=True):
        for end, leaving, arriving in ((link.near, out, back), (link.far, back, out)):
            if end and end.has_filters:
                yield from ((end, leaving, each) for each in _filters_of(end, inbound=False))
                yield from ((end, arriving, each) for each in _filters_of(end, inbound=True))


def _filters_of(attachment: Attachment, inbound: bool) -> tuple[Filter, ...]:
    """A packet meets those of a VLAN or a subinterface, and those of its port."""
    own = attachment.config.inbound if inbound else attachment.config.outbound
    for port in attachment.ports:
        if port is not attachment.config and (more := port.inbound if inbound else port.outbound):
            own += tuple(each for each in more if each not in own)
    return own


def _dropped_by(attachment: Attachment, access_list: Filter, drop: Drop) -> Cause:
    entry, name = access_list.entries[drop.entry], f"The access list {access_list.name} on {PORTS}"
    place = entry.line or access_list.line, attachment.name
    if entry.is_unknown:
        return Cause(attachment.switch, "unknown", f"{name} has an entry that is beyond the model.", "", *place)
    if entry.action == "permit":
        sentence = f"{name} drops RoCE above {format_speed(entry.police_bps or 0)}."
        return Cause(attachment.switch, "filter", sentence, "Do not police RoCE.", *place)
    advice = f"Permit UDP port {ROCE_PORT} between the hosts, in front of this entry."
    return Cause(attachment.switch, "filter", f"{name} drops RoCE.", advice, *place)
