"""From the switches to the faults of their fabric."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property

import numpy as np

from railwright.arrays import Ints
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability._paths import Paths
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.forwarding import Barrier, Follower, Target
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import (
    REST,
    Host,
    Numbers,
    Reference,
    evident_hosts,
    find_hosts,
    joined,
    set_peers,
)
from railwright.devices.audit.reachability.outcome import Outcome
from railwright.devices.audit.reachability.overlay import tenant_faults, tunnel_end
from railwright.devices.audit.reachability.packets import ROCE_PORT, VXLAN_PORT, Packets, dropped_by, filters_of
from railwright.devices.audit.reachability.policies import Policies
from railwright.devices.audit.reachability.routes import Destination, Routes, Table
from railwright.devices.audit.reachability.topology import Attachment, Topology
from railwright.devices.model import Port


class Reachability:
    def __init__(
        self,
        topology: Topology,
        roce_ports: Mapping[Switch, Collection[Port]],
        dscp: int,
        reference: Reference | None = None,
        numbers: Numbers | None = None,
    ) -> None:
        self.topology, self.numbers, self._roce_ports, self._dscp = (
            topology,
            Numbers() if numbers is None else numbers,
            roce_ports,
            dscp,
        )
        self.graph = Graph(topology, Policies())
        self.fabric_of = joined(topology.nodes, ((link.near.node, link.far_node) for link in topology.links))
        self.hosts = find_hosts(topology, evident_hosts(topology, roce_ports), reference, self.numbers)
        self.unrouted = self._fragments(reference)
        """The switches of fabrics whose files show no routing."""
        self.hosts = [host for host in self.hosts if host.attachment.switch not in self.unrouted]
        set_peers(topology, self.hosts, self.fabric_of)
        self.hosts_on: Counter[int] = Counter({topology.hub: REST})
        for host in self.hosts:
            self.hosts_on[host.attachment.node] |= 0 if host.fault else host.bit
        self.outcome = Outcome(len(self.graph.head), {host.attachment for host in self.hosts})

        doubts = list(self._doubts())
        self._check_ports()
        self._paths = Paths(self.graph.first, self.graph.head, self._wanted_edges())
        self.routes = Routes(self.graph, [self._span(host) for host in self._whole], doubts)
        self.follower = Follower(self.graph, self._paths, self.hosts_on, self.outcome)
        barriers = list(self._barriers())
        for target, tables in self.targets():
            self.follower.follow(target, tables, barriers)
        self._note_links()
        for cause in doubts:
            self.outcome.note_doubt(cause)

    @cached_property
    def tiers(self) -> Ints:
        """By node, the hops from the nearest switch with hosts, or -1."""
        graph, leaves = self.graph, np.array(list({host.attachment.node for host in self.hosts}), np.int32)
        return Paths(graph.first, graph.head, np.ones(len(graph.head), np.uint8)).distances(leaves)

    def hosts_at(self, switch: Switch, ports: Collection[str] | None = None) -> int:
        own = self._by_switch.get(switch, ())
        return sum(
            host.bit for host in own if ports is None or any(each.name in ports for each in host.attachment.ports)
        )

    def hosts_behind(self, switch: Switch) -> int:
        """Its own or, if it has none, all of its fabric."""
        fabric = self.fabric_of[self.topology.node_named[switch.name.lower()]]
        return self.hosts_at(switch) or self._by_fabric[fabric]

    @cached_property
    def _by_switch(self) -> dict[Switch, list[Host]]:
        found: dict[Switch, list[Host]] = {}
        for host in self.hosts:
            found.setdefault(host.attachment.switch, []).append(host)
        return found

    @cached_property
    def _by_fabric(self) -> Counter[int]:
        found: Counter[int] = Counter()
        for host in self.hosts:
            found[self.fabric_of[host.attachment.node]] |= host.bit
        return found

    def targets(self) -> Iterator[tuple[Target, list[Table]]]:
        gateways: dict[Hashable, list[int]] = {}
        for each in self.topology.hosts:
            if each.address and not isinstance(each.config, Port):  # The hosts of a VLAN may have several gateways.
                gateways.setdefault(each.address.network, []).append(each.node)
        groups: dict[tuple[int, tuple[int, ...], tuple[Destination, ...]], list[Host]] = {}
        for host in self._whole:
            own = host.attachment
            nodes: tuple[int, ...] = (own.node,)
            if own.address and not host.vrf and not isinstance(own.config, Port):
                nodes = tuple(gateways.get(own.address.network, nodes))
            for covering in {self.routes.covering(address) for address in self.routes.probes(self._span(host))}:
                groups.setdefault((id(host.peers), nodes, covering), []).append(host)
        for (_, group_nodes, covering), hosts in groups.items():
            ends = list(dict.fromkeys(map(self._fabric_end, hosts)))
            target = Target(sum(host.bit for host in hosts), hosts[0].peers, ends, group_nodes)
            yield target, [self.routes.table(each) for each in covering if _has_routes(each, self.graph)]
        if lone := sum(host.bit for host in self._whole if host.peers & REST):
            default = [each for each in self.routes.covering(0) if not each.prefix[1]]
            tables = [self.routes.from_beyond(), *map(self.routes.table, default)]
            yield Target(REST, lone, [], (self.topology.hub,)), tables

    @cached_property
    def _whole(self) -> list[Host]:
        """Those that nothing has cut off at their own port or in their tenant."""
        lost = set()
        for cause, host, others in tenant_faults(self.graph, self.hosts):
            lost.add(host)
            if cause.kind == "unknown":
                self.outcome.note_doubt(cause)
            else:
                self._cut_off(cause, others, host.bit)
        return [host for host in self.hosts if not host.fault and host not in lost and self._span(host)]

    def _fabric_end(self, host: Host) -> Attachment:
        return (tunnel_end(self.topology, host.attachment.node) if host.vrf else None) or host.attachment

    def _span(self, host: Host) -> range:
        """Its addresses as the fabric sees them. A tenant's host has that of its tunnel."""
        if not host.vrf:
            return host.addresses
        end = tunnel_end(self.topology, host.attachment.node)
        return range(int(end.address), int(end.address) + 1) if end and end.address else range(0)

    def _cut_off(self, cause: Cause, senders: int, receivers: int) -> None:
        self.outcome.note_loss(cause, senders, receivers)
        self.outcome.note_cut_off(senders, receivers)

    def _fragments(self, reference: Reference | None) -> set[Switch]:
        switches = self.topology.switches
        shown = {
            self.fabric_of[node]
            for node, each in enumerate(switches)
            if each.config.bgp or each.config.static_routes or each.config.doubts or not each.config.forwards
        }
        for earlier in reference.topology.switches if reference else ():
            if earlier.config.bgp and (node := self.topology.node_named.get(earlier.name.lower())) is not None:
                shown.add(self.fabric_of[node])
        return {each for node, each in enumerate(switches) if self.fabric_of[node] not in shown}

    def _check_ports(self) -> None:
        """What happens where the hosts are cabled."""
        packets = Packets(self.hosts, [host.addresses for host in self.hosts], ROCE_PORT, self._dscp)
        for host in self.hosts:
            own = host.attachment
            if host.fault:
                self._cut_off(host.fault, host.peers & ~host.bit or REST, host.bit)
                self.outcome.note_cut_off(host.bit, host.peers)
                continue
            for inbound in (True, False) if own.has_filters else ():
                for access_list in filters_of(own, inbound):
                    others = host.peers & ~host.bit or REST
                    ends = (host.bit, others) if inbound else (others, host.bit)
                    for drop in packets.drops(access_list, own.ports[0].speed_bps or 0 if own.ports else 0, *ends):
                        if (cause := dropped_by(own, access_list, drop)).kind == "unknown":
                            self.outcome.note_doubt(cause)
                        else:
                            self._cut_off(cause, drop.sources, drop.destinations)

    def _barriers(self) -> Iterator[Barrier]:
        """Of the filters between switches, which see a tenant's traffic in its tunnel."""
        filtered = [
            (end, edge, access_list)
            for link, (out, back) in zip(self.topology.links, self.graph.edges_by_link().tolist(), strict=True)
            for end, leaving, arriving in ((link.near, out, back), (link.far, back, out))
            if end and end.has_filters
            for edge, inbound in ((leaving, False), (arriving, True))
            for access_list in filters_of(end, inbound)
        ]
        spans = [self._span(host) for host in self._whole] if filtered else []
        causes: dict[tuple[int, int], dict[int, Cause]] = {}
        with_hosts = {self.fabric_of[host.attachment.node] for host in self.hosts}
        for port, in_tenant in ((ROCE_PORT, False), (VXLAN_PORT, True)) if filtered else ():
            packets = Packets(self._whole, spans, port, self._dscp)
            everyone = sum(host.bit for host in self._whole if bool(host.vrf) == in_tenant)
            everyone |= REST if everyone or not in_tenant else 0
            for end, edge, access_list in filtered if everyone else ():
                for drop in packets.drops(access_list, end.speed_bps, everyone, everyone):
                    cause = dropped_by(end, access_list, drop)
                    if cause.kind == "unknown":
                        self.outcome.note_doubt(cause)
                    elif self.fabric_of[end.node] in with_hosts:
                        causes.setdefault((drop.sources, drop.destinations), {})[edge] = cause
                    elif drop.sources & drop.destinations & REST and end.switch in self._roce_ports:
                        self.outcome.fault(cause)
        return (Barrier(*sets, by_edge) for sets, by_edge in causes.items())

    def _is_idle(self, link: int) -> bool:
        """Neither end runs BGP on it, and that may be meant."""
        own, state = self.topology.links[link], self.graph.states[link]
        if not state.session_faults or any(each.kind != "absent" for each in state.session_faults):
            return False
        ends = [end for end in (own.near, own.far) if end]
        if any(end.neighbours for end in ends):
            return False
        is_across = own.far is not None and self.tiers[own.near.node] == self.tiers[own.far_node]
        return is_across or all(not end.switch.config.bgp or end.switch.config.static_routes for end in ends)

    def _wanted_edges(self) -> np.ndarray:
        wanted = np.ones(len(self.graph.head), np.uint8)
        faulty = [link for link, state in enumerate(self.graph.states) if state.session_faults]
        wanted[self.graph.edges_by_link()[list(filter(self._is_idle, faulty))]] = False
        return wanted

    def _note_links(self) -> None:
        edges = self.graph.edges_by_link()
        for link, (link_faults, session_faults, _, _) in enumerate(self.graph.states):
            if not (link_faults or session_faults):
                continue
            is_idle = self._is_idle(link)
            for cause in link_faults if is_idle else (*link_faults, *session_faults):
                if cause.kind == "mismatch" or not (is_idle or cause.switch in self.unrouted):
                    self.outcome.note_unused(cause, int(edges[link, 0]), for_all=True)

    def _doubts(self) -> Iterator[Cause]:
        """Those of switches that RoCE or hosts' traffic may cross."""
        topology = self.topology
        with_hosts = {self.fabric_of[host.attachment.node] for host in self.hosts}
        loopbacks = {
            int(each.address)
            for own in topology.attachments
            for each in own.values()
            if each.is_loopback and each.address
        }
        for node, switch in enumerate(topology.switches):
            config = switch.config
            if self.fabric_of[node] not in with_hosts and switch not in self._roce_ports:
                continue
            crossed = self._crossed(node) if config.doubts else set()
            for line, what, port in config.doubts:
                if not port:
                    yield Cause(switch, "unknown", f"The config has {what}, which is beyond the model.", "", line)
                elif port in crossed:
                    yield Cause(
                        switch, "unknown", f"There is {what} on {PORTS}, which is beyond the model.", "", line, port
                    )
            for each in config.bgp.neighbours if config.bgp and config.bgp.enabled else ():
                if not each.port and each.ipv4 and each.enabled and int(each.address or 0) in loopbacks:
                    sentence = "IPv4 routes are exchanged between loopbacks, which is beyond the model."
                    yield Cause(switch, "unknown", sentence, "", each.line)
                    break

    def _crossed(self, node: int) -> set[str]:
        """The names of a switch's links, hosts' interfaces, loopbacks and RoCE ports."""
        hosts, switch = self.outcome.host_ports, self.topology.switches[node]
        own = [
            each
            for each in self.topology.attachments[node].values()
            if each.is_linked or each in hosts or each.is_loopback
        ]
        ports = [*self._roce_ports.get(switch, ()), *(port for each in own for port in each.ports)]
        return {each.name for each in own} | {port.name for port in ports}


def _has_routes(destination: Destination, graph: Graph) -> bool:
    own = destination.connected or destination.statics or destination.announcements
    return bool(own) or graph.originates_default
