"""From settings to a Fabric."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from railwright.arrays import Floats
from railwright.catalog import Server
from railwright.errors import InputError, under
from railwright.fabric.graph import Graph
from railwright.fabric.limits import does_not_fit_error, gpus_when_full
from railwright.fabric.network import Fabric, Network
from railwright.fabric.phases import phase_of
from railwright.fabric.physical.halls import HallsTooSmall
from railwright.fabric.physical.hardware import Hardware
from railwright.fabric.physical.layout import Layout
from railwright.fabric.physical.racking import lay_out
from railwright.fabric.routing.shortest import hops_from
from railwright.fabric.scale_up import scale_up_network
from railwright.fabric.servers import Servers
from railwright.fabric.settings import Cluster, HostNetwork, Link, Networks, NetworkSettings, StorageNetwork
from railwright.fabric.topologies.base import DoesNotFit, Parts, Ranker
from railwright.wording import counted

DELAY_S_PER_M = 5e-9
DEFAULT_LINK_BPS = 400e9
SERVERS_PER_TARGET = 8
MAX_CABLES = 2**25


@dataclass(frozen=True)
class _Wired:
    settings: NetworkSettings
    graph: Graph
    hardware: Hardware


def build_fabric(cluster: Cluster | None, networks: Networks, ranker_for: Callable[[Cluster, Link], Ranker]) -> Fabric:
    """Its final form is built first, and the cluster of today is a part of that."""
    cluster = cluster or Cluster(server=Server.named("bare"))
    server = cluster.server
    gpus = cluster.gpus
    wired: dict[str, _Wired] = {}
    for role, settings in networks.named().items():
        if networks.carrier(role) == role:
            size = _final_gpus(cluster, networks, gpus) if gpus and settings.topology.grows else gpus
            ranker = ranker_for(cluster, settings.link)
            wired[role] = _wire(role, cluster, networks, Servers(size, server) if size else None, ranker)
            gpus = gpus or wired[role].hardware.servers.gpus
    assert gpus is not None
    servers = Servers(_final_gpus(cluster, networks, gpus), server)

    with under("cluster"):
        layout = _lay_out(cluster, servers, wired, grows=bool(cluster.phases or networks.room_for))
    built = {role: _network(role, each, layout, networks.storage) for role, each in wired.items()}
    scale_up = scale_up_network(servers, server.scale_up) if server.scale_up else None
    roles = {role: built[networks.carrier(role)] for role in networks.named()}
    final = Fabric(servers, scale_up, roles, layout, bool(networks.storage and networks.storage.encrypted))
    return phase_of(final, gpus)


def _final_gpus(cluster: Cluster, networks: Networks, gpus: int) -> int:
    """Every phase must be a cluster that could be built alone. `room_for` is rounded up to one."""
    if not cluster.phases and networks.room_for <= gpus:
        return gpus
    servers = Servers(gpus, cluster.server)
    step = servers.domain_size * cluster.sites.count if cluster.sites else 1
    for role, settings in networks.named().items():
        topology = settings.topology
        if cluster.phases and not topology.grows:
            cause = f"the {role} network is a {topology.kind} topology, which cannot be built in phases. Use a clos."
            raise InputError(cause, key=("cluster", "phases"))
        with under("networks", role, "topology"):
            if (own := topology.gpu_step(servers)) > cluster.server.gpus or topology.kind == "rail_only":
                step = math.lcm(step, own)
    for size in (gpus, *cluster.phases):
        if size % step:
            below = size // step * step
            raise InputError(
                f"{size:,} GPUs do not fill each {'site' if cluster.sites else 'rail'} alike, for which they come in "
                f"sets of {step:,}. Use {f'{below:,} or ' if below else ''}{below + step:,} GPUs.",
                key=("cluster", "gpus" if size == gpus else "phases"),
            )
    return max(gpus, *cluster.phases, -(-networks.room_for // step) * step)


def _lay_out(cluster: Cluster, servers: Servers, wired: dict[str, _Wired], grows: bool) -> Layout:
    """With space for the servers that the switches could still take, unless the halls lack it.

    So a smaller cluster on the same switches has the same cables, only fewer, and never costs more.
    """
    as_built = {role: (each.graph, each.hardware) for role, each in wired.items()}
    topologies = [each.settings.topology for each in wired.values()]
    # A lone switch stands amid the servers that there are, since no cables between switches depend on its place.
    if not all(each.grows for each in topologies) or all(each.graph.tier.max() == 1 for each in wired.values()):
        return lay_out(cluster, servers, as_built, grows)
    gpus = min(gpus_when_full(each.settings.topology, each.hardware.parts) for each in wired.values())
    gpus -= gpus % math.lcm(*(each.gpu_step(servers) for each in topologies))
    if gpus <= servers.count * servers.server.gpus:
        return lay_out(cluster, servers, as_built, grows)

    full, nodes = {}, {}
    for role, each in wired.items():
        parts = each.hardware.parts.for_gpus(gpus)
        graph = each.settings.topology.wire(parts)
        full[role] = graph, replace(each.hardware, parts=parts, cable_bps=graph.cable_bps)
        nodes[role] = np.append(each.hardware.parts.hosts_among(parts), np.arange(graph.hosts, graph.nodes))
    larger = replace(servers, gpus=gpus)
    try:
        layout = lay_out(cluster, larger, full, grows)
    except HallsTooSmall:
        return lay_out(cluster, servers, as_built, grows)
    return layout.holding(servers.among(larger, cluster.sites.count if cluster.sites else 1), nodes)


def _wire(role: str, cluster: Cluster, networks: Networks, known: Servers | None, ranker: Ranker) -> _Wired:
    settings = networks.named()[role]
    server = cluster.server
    if isinstance(settings, HostNetwork):
        if settings.nics > server.gpus:
            gpus = counted(server.gpus, "GPU")
            cause = f"{settings.nics} NICs are too many for a server's {gpus}. Set nics: {server.gpus}."
            raise InputError(cause, key=("networks", role, "nics"))
        if not settings.nic and server.nic and server.nic.torus_nodes:
            cause = f"the servers' {server.nic.label} fits no switch. Name a NIC for this network, such as connectx-6."
            raise InputError(cause, key=("networks", role, "nic"))
        server = server.model_copy(
            update={"nics": settings.nics, "nic": settings.nic or server.nic, "nics_per_cage": 1}
        )
    speed = _link_speed_bps(settings, server)
    parts = Parts(known and Servers(known.gpus, server), *settings.switches, speed, ranker, role)
    parts = replace(parts, is_infiniband=settings.protocol == "infiniband")
    if (storage := networks.storage) and networks.carrier("storage") == role:
        default = -(-known.count // SERVERS_PER_TARGET) if known else 1
        parts = replace(parts, targets=storage.targets or default, target_links=storage.target_links)
        parts = replace(parts, servers_per_target=0 if storage.targets else SERVERS_PER_TARGET)
    if cluster.sites:
        parts = replace(parts, sites=cluster.sites.count)
        _check_sites(parts)

    with under("networks", role, "topology"):
        graph = _graph(settings, parts)
    servers = parts.known_servers or Servers(max((graph.hosts - parts.targets) // server.nics, 1) * server.gpus, server)
    if servers.nics + parts.targets > graph.hosts:
        targets = f" and there are {parts.targets:,} storage targets" if parts.targets else ""
        enough = max(graph.hosts - parts.targets, 0) // server.nics * server.gpus
        raise InputError(
            f"{servers.gpus:,} GPUs have {servers.nics:,} NICs{targets}, but the topology has only {graph.hosts:,} "
            f"hosts, enough for {enough:,} GPUs.",
            key=("cluster", "gpus") if role == "backend" else ("networks", role, "topology"),
        )
    return _Wired(
        settings,
        graph,
        Hardware(
            replace(parts, known_servers=servers),
            settings.topology.links_per_nic,
            graph.cable_bps,
            settings.link.trunks,
        ),
    )


def _link_speed_bps(settings: NetworkSettings, server: Server) -> float:
    if settings.link.speed:
        return settings.link.speed
    speed = server.nic.speed / settings.topology.links_per_nic if server.nic else DEFAULT_LINK_BPS
    if server.nic:
        speed = min(speed, server.nic.fastest_link_bps(settings.transport.kind))
    return min(speed, *(switch.port_speed or speed for switch in settings.switches))


def _check_sites(parts: Parts) -> None:
    if parts.known_servers and parts.servers.gpus % (step := parts.servers.domain_size * parts.sites):
        below = parts.servers.gpus // step * step
        raise InputError(
            f"{parts.servers.gpus:,} GPUs do not make {parts.sites} equal sites of whole scale-up domains. "
            f"Use {f'{below:,} or ' if below else ''}{below + step:,} GPUs.",
            key=("cluster", "sites", "count"),
        )


def _graph(settings: NetworkSettings, parts: Parts) -> Graph:
    topology = settings.topology
    if parts.sites > 1 and not topology.spans_sites:
        raise InputError(f"{topology.kind} cannot span sites. Use clos.")
    if parts.targets and not topology.joins_any_hosts:
        raise InputError(f"{topology.kind} cannot carry storage traffic. Give storage a clos of its own.")
    try:
        tiers = topology.tiers_needed(parts)
    except DoesNotFit as error:
        raise does_not_fit_error(error, settings, parts) from None
    if tiers and (cables := parts.servers.nics * topology.links_per_nic * tiers) > MAX_CABLES:
        raise InputError(f"about {cables:,} links are over the limit of {MAX_CABLES:,}. Use fewer planes or GPUs.")
    return topology.wire(parts)


def _network(name: str, wired: _Wired, layout: Layout, storage: StorageNetwork | None) -> Network:
    settings, hardware = wired.settings, wired.hardware
    transport = settings.transport
    servers = hardware.servers
    nic = servers.server.nic
    target_hosts = hardware.target_hosts
    limit_bps = np.full(wired.graph.nodes, np.inf)
    limit_bps[: wired.graph.hosts] = servers.server.nic_bps
    if storage:
        limit_bps[target_hosts] = (storage.target_bandwidth or np.inf) * 8 / transport.payload_share

    if transport.kind == "scheduled":
        _check_schedulable(wired.graph, ("networks", name, "transport"))

    length_m = layout.lengths_m(name, wired.graph)
    graph = replace(wired.graph, cable_bps=_limited(wired.graph, limit_bps), cable_length_m=length_m)
    delay_s = length_m * DELAY_S_PER_M
    if settings.link.delay is not None:
        delay_s = delay_s * layout.between_sites(name, graph) + settings.link.delay
    leaf_s, spine_s = (
        transport.default_switch_latency_s if s.latency is None else s.latency for s in settings.switches
    )
    return Network(
        name=name,
        graph=graph,
        host_of_rank=np.concatenate((servers.nic(np.arange(servers.gpus)), target_hosts)).astype(np.int32),
        cable_delay_s=delay_s,
        tier_latency_s=((nic.latency if nic else 0.0) + transport.stack_latency_s, leaf_s, spine_s),
        payload_share=transport.payload_share,
        transport=transport,
        balancer=settings.load_balancing or transport.default_balancer,
        hardware=hardware,
        reduces=graph.first_forwarder > 0 and all(switch.reduces for switch in settings.switches),
    )


def _limited(graph: Graph, limit_bps: Floats) -> Floats:
    """The speed of each cable, when a host whose links add up to more than its limit slows them all alike."""
    total_bps = graph.node_bps()
    over = np.flatnonzero(total_bps > limit_bps * (1 + 1e-12))
    if not len(over):
        return graph.cable_bps
    kept = np.ones(graph.nodes)
    kept[over] = limit_bps[over] / total_bps[over]
    return np.asarray(graph.cable_bps * kept[graph.cable_ends].min(axis=1))


def _check_schedulable(graph: Graph, key: tuple[str, ...]) -> None:
    """One leaf must grant all credit for a host, and see all its data, in each plane."""
    host, leaf = graph.cable_ends[graph.cable_ends[:, 0] < graph.hosts].T.astype(np.int64)
    if np.any(leaf < graph.hosts):
        raise InputError("scheduled needs switches between all hosts. Use another transport or topology.", key=key)
    host, leaf = np.divmod(np.unique(host * graph.nodes + leaf), graph.nodes)
    between = graph.cable_ends[graph.cable_ends[:, 0] >= graph.hosts]
    unchecked = np.bincount(host)[host] > 1
    while unchecked.any():
        in_plane = hops_from(leaf[unchecked][:1], graph.nodes, between)[leaf] >= 0
        if (leaves := np.bincount(host[in_plane])).max() > 1:
            raise InputError(
                f"scheduled needs one leaf for each host in a plane, but {graph.name(int(np.argmax(leaves)))} has "
                f"{leaves.max()}. Use separate planes, or another transport.",
                key=key,
            )
        unchecked &= ~in_plane
