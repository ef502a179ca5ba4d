"""Where a topology's limits lie, and which designs nearby stay within them."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from railwright.catalog import Switch
from railwright.errors import InputError
from railwright.fabric.settings import NetworkSettings
from railwright.fabric.topologies.base import DoesNotFit, Parts, TopologySettings
from railwright.fabric.topologies.leaves import MAX_PLANES, LeafSettings
from railwright.units import format_speed


def tiers_of(topology: TopologySettings, parts: Parts) -> int | None:
    try:
        return topology.tiers_needed(parts)
    except InputError:
        return None


def has_addresses(topology: TopologySettings, parts: Parts) -> bool:
    """Whether it can be built, and if it is InfiniBand, in subnets that have enough addresses."""
    try:
        size = topology.size(parts)
    except InputError:
        return False
    return size is None or size.has_addresses


def max_gpus(topology: TopologySettings, parts: Parts, tiers: int | None = None) -> int:
    """The largest cluster of whole domains, up to this one, that can be built, and in at most so many tiers."""
    step = parts.servers.domain_size * parts.sites

    def too_large(gpus: int) -> bool:
        needed = tiers_of(topology, parts.for_gpus(gpus))
        return needed is None or needed > (tiers or needed)

    return bisect_left(range(step, parts.servers.gpus + 1, step), True, key=too_large) * step


def gpus_when_full(topology: TopologySettings, parts: Parts) -> int:
    """The largest cluster on the very switches that this one needs. The topology must be one that grows."""
    size = topology.size(parts)
    assert size is not None

    def needs_others(gpus: int) -> bool:
        more = parts.for_gpus(gpus)
        try:
            if topology.leaves_needed(more) != size.switches[0]:
                return True
            larger = topology.size(more)
        except InputError:
            return True
        return larger is None or larger.switches != size.switches

    servers = parts.servers
    step = topology.gpu_step(servers) * parts.sites
    # No more than one unit is partly filled on each site, and a unit has at most a step for each port of a leaf.
    first, most = (servers.count * servers.server.gpus // step + 1) * step, parts.leaf_ports * servers.domain_size
    larger = range(first, first + most * parts.sites, step)
    if needs_others(first):
        return servers.gpus
    return larger[bisect_left(larger, True, key=needs_others) - 1]


def does_not_fit_error(error: DoesNotFit, settings: NetworkSettings, parts: Parts) -> InputError:
    """The limit that the design hits, and the nearest designs that can be built."""
    topology = settings.topology
    most = max_gpus(topology, parts)
    limit = f"can join at most {most:,}" if most else "cannot be built"
    changes = list(_changes(topology, settings, parts))
    advice = f"Set {', or '.join(changes[:3])}." if changes else "Use a switch with more ports."
    return InputError(f"{parts.servers.gpus:,} GPUs do not fit: {error.cause} {limit}. {advice}", key=error.key)


def switches_like(settings: NetworkSettings) -> list[Switch]:
    """The catalog's that have ports for hosts and speak this network's protocol, the cheapest first."""
    protocol = settings.switch.protocol or settings.protocol
    like = [switch for switch in map(Switch.named, Switch.names()) if switch.protocol == protocol]
    spines_only = {switch.spine.base for switch in like if switch.spine}
    return sorted((switch for switch in like if switch.base not in spines_only), key=lambda each: each.price_usd or 0)


def _changes(topology: TopologySettings, settings: NetworkSettings, parts: Parts) -> Iterator[str]:
    keys = type(topology).model_fields

    def tiers_with(on: Parts = parts, **changes: object) -> int | None:
        return tiers_of(topology.model_copy(update=changes), on) if set(changes) <= set(keys) else None

    if tiers := tiers_with(tiers=None):
        yield f"tiers: {tiers}"
    if tiers_with(groups=None):
        yield "groups: null"
    if tiers_with(site_capacity=None):
        yield "a lower site_capacity"
    if isinstance(topology, LeafSettings):
        half, planes = parts.link_bps / 2, 2 * topology.planes
        if planes <= MAX_PLANES and tiers_with(replace(parts, link_bps=half), planes=planes):
            yield f"planes: {planes} with {format_speed(half)} links"
    for switch in switches_like(settings):
        leaf = parts.leaf if settings.spine_switch else switch
        if tiers_with(replace(parts, leaf=leaf, spine=switch.spine or switch)):
            yield f"{'spine_switch' if settings.spine_switch else 'switch'}: {switch.base}"
            break
    if ratio := next((ratio for ratio in (2, 3, 7) if tiers_with(oversubscription=ratio)), None):
        yield f"oversubscription: {ratio}"
    if topology.kind != "clos":
        yield "kind: clos"
