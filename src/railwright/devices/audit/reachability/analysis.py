"""From the switches to the faults of their fabric."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import numpy as np

from railwright.arrays import Bytes, Ints, components
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability._paths import Paths
from railwright.devices.audit.reachability.access_lists import check_host_ports, find_barriers
from railwright.devices.audit.reachability.doubts import doubts_on_the_way
from railwright.devices.audit.reachability.forwarding import Target
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import (
    REST,
    Host,
    Numbers,
    Reference,
    evident_hosts,
    find_hosts,
    set_peers,
)
from railwright.devices.audit.reachability.outcome import Outcome
from railwright.devices.audit.reachability.overlay import needed_loopbacks, tenant_faults
from railwright.devices.audit.reachability.policies import Policies
from railwright.devices.audit.reachability.routes import Destination, Routes, Table
from railwright.devices.audit.reachability.topology import Attachment, Topology
from railwright.devices.audit.reachability.traffic import Follower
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
        self.topology = topology
        self.numbers = Numbers() if numbers is None else numbers
        self.graph = Graph(topology, Policies())
        ends = np.array([(link.near.node, link.far_node) for link in topology.links], np.int64).reshape(-1, 2)
        self.fabric_of: list[int] = components(topology.nodes, ends).tolist()
        self.hosts = find_hosts(topology, evident_hosts(topology, roce_ports), reference, self.numbers)
        self.unrouted = self._fragments(reference)
        """The switches of fabrics whose files show no routing."""
        self.hosts = [host for host in self.hosts if host.attachment.switch not in self.unrouted]
        set_peers(topology, self.hosts, self.fabric_of)
        self.hosts_on: Counter[int] = Counter({topology.hub: REST})
        for host in self.hosts:
            self.hosts_on[host.attachment.node] |= 0 if host.fault else host.bit
        self.outcome = Outcome(len(self.graph.head))

        with_hosts = {self.fabric_of[host.attachment.node] for host in self.hosts}
        serving = {switch for node, switch in enumerate(topology.switches) if self.fabric_of[node] in with_hosts}
        doubts = list(doubts_on_the_way(topology, self.hosts, serving, roce_ports))
        check_host_ports(self.hosts, dscp, self.outcome)
        paths = Paths(self.graph.first, self.graph.head, self._wanted_edges())
        self.routes = Routes(self.graph, [span for ends in self._ends.values() for span in ends.values()], doubts)
        follower = Follower(self.graph, paths, self.hosts_on, self.outcome)
        spans = {host: next(iter(ends.values())) for host, ends in self._ends.items()}
        barriers = find_barriers(self.graph, spans, dscp, serving, roce_ports, self.outcome)
        for target, tables in self.targets():
            follower.follow(target, tables, barriers)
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
        # A VLAN may have a gateway on several switches, and a pair of them may share a tunnel's end.
        owners: dict[tuple[int, int], list[int]] = {}
        for each in self.topology.all_attachments():
            if not (isinstance(each.config, Port) or each.config.vrf):
                owners.setdefault(each.prefix, []).append(each.node)
        groups: dict[tuple[int, tuple[int, ...], tuple[Destination, ...]], dict[Host, Attachment]] = {}
        for host, ends in self._ends.items():
            for end, span in ends.items():
                nodes = (end.node,) if isinstance(end.config, Port) else tuple(owners.get(end.prefix, [end.node]))
                for covering in dict.fromkeys(map(self.routes.covering, self.routes.probes(span))):
                    groups.setdefault((id(host.peers), nodes, covering), {})[host] = end
        for (_, nodes, covering), hosts in groups.items():
            attachments = list(dict.fromkeys(hosts.values()))
            target = Target(sum(host.bit for host in hosts), next(iter(hosts)).peers, attachments, nodes)
            yield target, [self.routes.table(each) for each in covering if _has_routes(each, self.graph)]
        if lone := sum(host.bit for host in self._ends if host.peers & REST):
            default = [each for each in self.routes.covering(0) if not each.prefix[1]]
            tables = [self.routes.from_beyond(), *map(self.routes.table, default)]
            yield Target(REST, lone, [], (self.topology.hub,)), tables

    @cached_property
    def _ends(self) -> dict[Host, dict[Attachment, range]]:
        """The addresses that the fabric must reach for each host, with that of its packets first.

        Hosts that are cut off at their own port, or in their tenant, are left out.
        """
        lost = set()
        for cause, host, others in tenant_faults(self.graph, self.hosts):
            lost.add(host)
            if cause.kind == "unknown":
                self.outcome.note_doubt(cause)
            else:
                self.outcome.note_total_loss(cause, others, host.bit)
        return {host: ends for host in self.hosts if not (host.fault or host in lost) and (ends := self._ends_of(host))}

    def _ends_of(self, host: Host) -> dict[Attachment, range]:
        if host.vrf:
            loopbacks = needed_loopbacks(self.topology, host.attachment.node, host.vrf)
            return {each: range(each.ip, each.ip + 1) for each in loopbacks}
        return {host.attachment: span} if (span := host.addresses) else {}

    def _fragments(self, reference: Reference | None) -> set[Switch]:
        switches = self.topology.switches
        shown = {
            self.fabric_of[node]
            for node, each in enumerate(switches)
            if each.config.bgp or each.config.static_routes or each.config.doubts or not each.config.forwards
        }
        if reference:
            routed = {each.name.lower() for each in reference.topology.switches if each.config.bgp}
            shown |= {self.fabric_of[node] for name, node in self.topology.node_named.items() if name in routed}
        return {each for node, each in enumerate(switches) if self.fabric_of[node] not in shown}

    def _is_idle(self, link: int) -> bool:
        """Neither end runs BGP on it, and that may be meant."""
        own, state = self.topology.links[link], self.graph.states[link]
        if not state.session_faults or any(each.kind != "absent" for each in state.session_faults):
            return False
        ends = [end for end in (own.near, own.far) if end]
        if any(end.config.vrf for end in ends):
            return True
        if any(end.neighbours for end in ends):
            return False
        is_across = own.far is not None and self.tiers[own.near.node] == self.tiers[own.far_node]
        return is_across or all(not end.switch.config.bgp or end.switch.config.static_routes for end in ends)

    def _wanted_edges(self) -> Bytes:
        wanted = np.ones(len(self.graph.head), np.uint8)
        faulty = [link for link, state in enumerate(self.graph.states) if state.session_faults]
        wanted[self.graph.edges_by_link[list(filter(self._is_idle, faulty))]] = False
        return wanted

    def _note_links(self) -> None:
        edges = self.graph.edges_by_link
        for link, (link_faults, session_faults, _, _) in enumerate(self.graph.states):
            if not (link_faults or session_faults):
                continue
            is_idle = self._is_idle(link)
            for cause in link_faults if is_idle else (*link_faults, *session_faults):
                if cause.kind == "mismatch" or not (is_idle or cause.switch in self.unrouted):
                    self.outcome.note_unused(cause, int(edges[link, 0]), for_all=True)


def _has_routes(destination: Destination, graph: Graph) -> bool:
    own = destination.connected or destination.statics or destination.announcements
    return bool(own) or graph.originates_default
