"""Whether a tenant's switches exchange its routes by EVPN. The tunnels' own paths are followed like hosts' traffic."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np

from railwright.arrays import components
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.hosts import REST, Host
from railwright.devices.audit.reachability.sessions import accepts, bgp_fault, passwords_match, presented_asn
from railwright.devices.audit.reachability.topology import Attachment, Topology
from railwright.devices.model import Neighbour, Port, Tenant
from railwright.wording import listed


def needed_loopbacks(topology: Topology, node: int, vrf: str | None) -> list[Attachment]:
    """The end of a tenant's tunnels, and then that of the switch's EVPN sessions if they span several links."""
    switch = topology.switches[node]
    config, tenant = switch.config, _tenant(switch, vrf)
    loopbacks = [each for each in topology.attachments[node].values() if each.is_loopback and not each.config.vrf]
    wanted = [(tenant and tenant.tunnel_source) or config.loopback]
    if config.bgp and any(each.evpn and not each.port for each in config.bgp.neighbours):
        wanted.append(config.loopback)
    by_address = {each.ip: each for each in loopbacks}
    found = (by_address.get(int(address)) for address in wanted if address)
    return list(dict.fromkeys(filter(None, found))) or loopbacks[:1]


def tenant_faults(graph: Graph, hosts: Sequence[Host]) -> Iterator[tuple[Cause, Host, int]]:
    """Each with a host, and those that cannot reach it. A VRF that no switch puts in EVPN is beyond the model."""
    topology = graph.topology
    domains: dict[int, list[Host]] = {}
    for host in hosts:
        if host.vrf:
            domains.setdefault(host.peers, []).append(host)
    if not domains:
        return
    sessions = np.array(list(_sessions(graph)), np.int64).reshape(-1, 2)
    speaking = components(topology.nodes, sessions).tolist()
    sizes = Counter(speaking)
    for peers, alike in domains.items():
        on_node: Counter[int] = Counter()
        for host in alike:
            on_node[host.attachment.node] |= host.bit
        tenants = {node: _tenant(topology.switches[node], alike[0].vrf) for node in on_node}
        vnis = Counter(each.vni for each in tenants.values() if each)
        here = Counter(map(speaking.__getitem__, on_node))
        group = speaking[topology.hub] if peers & REST else max(here, key=lambda each: (here[each], sizes[each]))
        agreed = vnis.most_common()[0][0] if vnis else None
        compared = {node: each for node, each in tenants.items() if each and each.enabled and each.vni == agreed}
        mismatches = dict(_target_faults(topology, compared, on_node, has_unseen=bool(peers & REST)))
        for host in alike:
            node, switch = host.attachment.node, host.attachment.switch
            others = peers & ~on_node[node]
            if host.fault or not (others or (not vnis and graph.first[node] < graph.first[node + 1])):
                continue
            if not vnis:
                sentence = f"Routing in the VRF {host.vrf} without EVPN is beyond the model."
                yield Cause(switch, "unknown", sentence, "", host.attachment.config.line_of("vrf")), host, others
            elif cause := bgp_fault(switch) or _fault(topology, host, tenants[node], vnis, speaking[node] == group):
                yield cause, host, others
            elif node in mismatches:
                cause, cut_off = mismatches[node]
                yield cause, host, cut_off


def _target_faults(
    topology: Topology, tenants: Mapping[int, Tenant], on_node: Mapping[int, int], has_unseen: bool
) -> Iterator[tuple[int, tuple[Cause, int]]]:
    """By node, a route target that cuts it off, and from which hosts. Of two nodes, the more isolated is at fault."""
    known = {node: each for node, each in tenants.items() if each.imports and each.exports}
    importers: Counter[str] = Counter()
    exporters: Counter[str] = Counter()
    every = 0
    for node, tenant in known.items():
        every |= on_node[node]
        for target in tenant.imports:
            importers[target] |= on_node[node]
        for target in _matching(tenant):
            exporters[target] |= on_node[node]
    heard = {node: reduce(or_, (exporters[each] for each in known[node].imports), on_node[node]) for node in known}
    heard_by = {
        node: reduce(or_, (importers[each] for each in _matching(known[node])), on_node[node]) for node in known
    }
    order = sorted(known, key=lambda node: (heard[node] & heard_by[node]).bit_count())
    for node in order:
        tenant, switch = known[node], topology.switches[node]
        is_uneven = tenant.imports.isdisjoint(_matching(tenant))
        if cut_off := every & ~(heard[node] & heard_by[node]):
            every &= ~on_node[node]
            far = next(other for other in reversed(order) if on_node[other] & cut_off)
            yield node, (_mismatch(switch, tenant, topology.switches[far], known[far]), cut_off)
        elif has_unseen and is_uneven:
            sentence = f"The VRF {tenant.vrf} does not import what it exports, and other switches' configs are missing."
            yield node, (Cause(switch, "unknown", sentence, "", tenant.line_of("imports")), REST)


def _matching(tenant: Tenant) -> set[str]:
    """The imports that take its routes."""
    return {*tenant.exports, *(f"*:{target.partition(':')[2]}" for target in tenant.exports)}


def _mismatch(switch: Switch, own: Tenant, far_switch: Switch, far: Tenant) -> Cause:
    if own.imports.isdisjoint(_matching(far)):
        way, targets, far_way, far_targets = "imports", own.imports, "exports", far.exports
    else:
        way, targets, far_way, far_targets = "exports", own.exports, "imports", far.imports
    sentence = (
        f"The VRF {own.vrf} {way} the route target {listed(sorted(targets), most=3)}, "
        f"and {far_switch.name} {far_way} {listed(sorted(far_targets), most=3)}."
    )
    return Cause(switch, "mismatch", sentence, "Import and export one route target on all switches.", own.line_of(way))


def _tenant(switch: Switch, vrf: str | None) -> Tenant | None:
    return next((each for each in switch.config.tenants if each.vrf == vrf), None)


def _fault(topology: Topology, host: Host, tenant: Tenant | None, vnis: Counter[int], speaks: bool) -> Cause | None:
    own, switch, agreed = host.attachment, host.attachment.switch, vnis.most_common()[0][0]
    if tenant is None:
        return Cause(switch, "routing", f"The VRF {host.vrf} has no VNI.", f"Use {agreed}.", own.config.line_of("vrf"))
    if tenant.vni != agreed:
        sentence = f"The VRF {tenant.vrf} has the VNI {tenant.vni}, and {agreed} on other switches."
        return Cause(switch, "mismatch", sentence, f"Use {agreed}.", tenant.line_of("vni"))
    if not tenant.enabled or not needed_loopbacks(topology, own.node, host.vrf):
        sentence = f"The VRF {tenant.vrf} has no tunnel, or its routes are not given to EVPN."
        return Cause(switch, "routing", sentence, "Restore them.", tenant.line_of("enabled"))
    if not speaks:
        line = switch.config.bgp.line if switch.config.bgp else 0
        sentence = "No EVPN sessions lead from this switch to the others of its tenants."
        advice = "Activate EVPN at both ends of each session, and check their AS numbers and passwords."
        return Cause(switch, "absent", sentence, advice, line)
    # The hosts of a VLAN are announced one by one.
    needs_statement = isinstance(own.config, Port) and not tenant.redistributes
    if needs_statement and own.address and own.address.network not in tenant.networks:
        sentence = f"The VRF {tenant.vrf} does not announce the network of {PORTS}."
        return Cause(switch, "routing", sentence, "Announce it.", tenant.line, own.name)
    return None


def _sessions(graph: Graph) -> Iterator[tuple[int, int]]:
    """The pairs of nodes that exchange EVPN routes."""
    topology = graph.topology
    yield from ((node, topology.hub) for node in topology.stand_ins.values())
    for link, (link_faults, session_faults, one, other) in zip(topology.links, graph.states, strict=True):
        if not (link_faults or session_faults) and one and one.evpn and (other is None or other.evpn):
            yield link.near.node, link.far_node
    owners = {int(each.address): each.node for each in topology.all_attachments() if each.is_loopback and each.address}
    for node, switch in enumerate(topology.switches):
        if (bgp := switch.config.bgp) is None or not bgp.enabled:
            continue
        if bgp.evpn and not any(each.evpn for each in bgp.neighbours):  # Its overlay runs over IPv6.
            yield node, topology.hub
        for own in bgp.neighbours:
            if own.evpn and own.enabled and own.address and not own.port:
                far = owners.get(int(own.address), topology.hub)
                if far == topology.hub or _answers(topology.switches[far], switch, own, owners, node):
                    yield node, far


def _answers(far: Switch, switch: Switch, own: Neighbour, owners: dict[int, int], node: int) -> bool:
    bgp, asn = far.config.bgp, presented_asn(switch, own)
    if not (bgp and bgp.enabled):
        return False
    for other in bgp.neighbours:
        if other.evpn and other.enabled and (other.listens or owners.get(int(other.address or 0)) == node):
            far_asn = presented_asn(far, other)
            if accepts(own, asn, far_asn) and accepts(other, far_asn, asn) and passwords_match(own, other) is not False:
                return True
    return False
