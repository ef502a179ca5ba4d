"""Putting servers and switches into racks, and racks into rows and halls.

Every device gets a place on a line: a server its number, a switch the mean of what hangs beneath it. Racks are filled
in that order and wind through each hall row by row, so a switch stands amid what it serves.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, sum_by
from railwright.catalog import Medium, Server, Switch
from railwright.catalog.medium import CONNECTORS_PER_MODULE
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.physical.halls import Load, hall_starts, holds
from railwright.fabric.physical.hardware import Hardware
from railwright.fabric.physical.layout import RACK_KINDS, RACK_WIDTH_M, ROW_PITCH_M, Devices, Layout
from railwright.fabric.servers import Servers
from railwright.fabric.settings import Cluster, Hall, Racks
from railwright.units import format_watts

# Estimates of a typical hall.
RACK_POWER_W = {"air": 45e3, "liquid": 140e3}
MIN_RACKS_PER_ROW = 16
OPTICS_W_PER_BPS = 17 / 800e9  # What is set aside for the modules of a full switch.
TARGET_UNITS, TARGET_POWER_W = 2, 1500.0
PANEL_FILL = 0.8  # Trunks are not all full.
TOP_OF_RACK_SPAN = 3
"""A leaf whose hosts fill at most so many racks stands in the middle one, if there is room."""

END_GAP = 0.25
"""Servers lie at the middles of whole steps of the line. This much at each end of a site is left for other things."""


@dataclass
class _Switches:
    """Those of one tier that need network racks."""

    network: str
    tier: int
    nodes: Ints
    place: Floats
    per_rack: int
    units: int
    power_w: float
    is_central: bool
    """Whether each serves its whole site."""
    serves_targets: Flags
    """Per switch, whether a storage target hangs beneath it."""


class _Racks:
    """The racks so far, in the order in which they were filled."""

    def __init__(self, racks: Racks, power_w: float, sites: int, servers: int) -> None:
        self.height = racks.units
        self.limit_w = power_w
        self.servers_per_site = servers / sites
        self.site_starts: Floats = np.arange(sites, dtype=np.float64) * self.servers_per_site
        self.room_starts = self.site_starts
        """Where on the line each hall of each site begins."""
        self.kind, self.units = (np.zeros(0, np.int32) for _ in range(2))
        self.place, self.power_w = np.zeros(0), np.zeros(0)

    def room_at(self, place: Floats) -> Ints:
        return np.searchsorted(self.room_starts, place, side="right") - 1

    def per_rack(self, what: str, units: int, power_w: float) -> int:
        if units > self.height:
            raise InputError(f"{what} is {units} units high. Use at least that.", key=("racks", "units"))
        if power_w > self.limit_w:
            cause = f"{what} draws {format_watts(power_w)}, and a rack has {format_watts(self.limit_w)}. Raise it."
            raise InputError(cause, key=("racks", "power"))
        return min(self.height // units, int(self.limit_w / power_w) if power_w else self.height)

    def fill(self, kind: str, place: Floats, per_rack: int, units: int, power_w: float) -> Ints:
        """Puts devices into new racks, and returns the rack of each."""
        order = np.argsort(place, kind="stable")
        _, position = expand(np.bincount(self.room_at(place)))
        opens = position % per_rack == 0
        new, first = np.cumsum(opens) - 1, len(self.kind)
        count, place = np.bincount(new), place[order]
        self.kind = np.append(self.kind, np.full(len(count), RACK_KINDS.index(kind)))
        # Rounding must not carry the mean across the start of a hall.
        self.place = np.append(
            self.place, np.maximum(sum_by(new, place) / count, self.room_starts[self.room_at(place[opens])])
        )
        self.units = np.append(self.units, count * units)
        self.power_w = np.append(self.power_w, count * power_w)
        return np.asarray(first + new[np.argsort(order)])

    def add_if_room(self, rack: Ints, units: int, power_w: float) -> Flags:
        """Adds devices to the given racks, and says for which there was room."""
        order = np.argsort(rack, kind="stable")
        count = (expand(np.bincount(rack))[1] + 1)[np.argsort(order)]
        fits = (self.units[rack] + count * units <= self.height) & (
            self.power_w[rack] + count * power_w <= self.limit_w
        )
        added = np.bincount(rack[fits], minlength=len(self.kind))
        self.units = self.units + added * units
        self.power_w = self.power_w + added * power_w
        return np.asarray(fits)


def lay_out(cluster: Cluster, servers: Servers, networks: dict[str, tuple[Graph, Hardware]], grows: bool) -> Layout:
    """`grows` says whether the floor is filled in phases."""
    server = servers.server
    sites = cluster.sites.count if cluster.sites else 1
    cooling = cluster.racks.cooling or server.cooling
    if cooling == "air" and server.cooling == "liquid":
        raise InputError("this server is cooled by liquid. Set cooling: liquid.", key=("racks", "cooling"))
    # A link table may hold more hosts than the cluster uses.
    count = max(-(-(graph.hosts - part.parts.targets) // part.servers.server.nics) for graph, part in networks.values())
    racks = _Racks(cluster.racks, rack_limit_w(cluster), sites, count)
    per_rack = racks.per_rack("a server", server.rack_units, server.power)
    if 1 < (per_domain := servers.domain_size // server.gpus) <= per_rack:
        per_rack = per_domain
    server_rack = racks.fill("compute", np.arange(count, dtype=float) + 0.5, per_rack, server.rack_units, server.power)

    nodes: dict[str, Devices] = {}
    switches: list[_Switches] = []
    for name, (graph, hardware) in networks.items():
        nodes[name] = Devices(np.zeros(graph.nodes, np.int32), np.zeros(graph.nodes, np.int32), np.zeros(graph.nodes))
        switches += _rack_nodes(racks, server_rack, name, graph, hardware, nodes[name])
    halls = cluster.named_halls()
    if halls:
        _divide(racks, switches, list(halls.values()), list(_blocks(switches, *networks["backend"], per_rack)), grows)
    for each in switches:
        rack = racks.fill("network", each.place, each.per_rack, each.units, each.power_w)
        nodes[each.network].rack[each.nodes] = rack

    order = np.argsort(racks.place, kind="stable")
    number = np.argsort(order).astype(np.int32)
    room, row, column = in_rows(np.bincount(racks.room_at(racks.place)), cluster.racks.per_row, bool(halls))
    site, hall = np.divmod(room, max(len(halls), 1))
    return Layout(
        kind=racks.kind[order],
        site=site.astype(np.int8),
        hall=hall.astype(np.int16),
        row=row,
        column=column,
        servers=Devices(number[server_rack], np.full(count, server.rack_units), np.full(count, server.power)),
        nodes={name: devices._replace(rack=number[devices.rack]) for name, devices in nodes.items()},
        halls=halls,
        power_limit_w=racks.limit_w,
        cooling=cooling,
        site_distance_m=cluster.sites.distance if cluster.sites else 0.0,
    )


def rack_limit_w(cluster: Cluster) -> float:
    server = cluster.server
    return cluster.racks.power or max(RACK_POWER_W[cluster.racks.cooling or server.cooling], _as_sold_w(server))


def budgeted_w(switch: Switch, link_bps: float) -> float:
    """With a module in every port."""
    return switch.power_w(link_bps) + switch.capacity_bps(link_bps) * OPTICS_W_PER_BPS


def panel_units(switch: Switch, link_bps: float) -> float:
    """What is set aside for the patch panels of a full switch, or for shuffle boxes if links share a connector."""
    links = switch.ports_at(link_bps)
    connectors = -(-switch.ports // switch.ports_per_cage) * CONNECTORS_PER_MODULE
    panel = Medium.named("shuffle-box" if links > connectors else "patch-panel")
    return min(links, connectors) / (panel.connectors or 1) / PANEL_FILL


def _as_sold_w(server: Server) -> float:
    """What a rack draws that is sold whole, as one scale-up domain. 0 for other servers."""
    sold = Server.named(server.base) if server.base else None
    return sold.domain // sold.gpus * sold.power if sold and sold.domain else 0.0


def in_rows(racks: Ints, given: int | None, halls_differ: bool) -> tuple[Ints, Ints, Ints]:
    """From the racks in each room: the room, row and column of each."""
    room, position = expand(racks)
    square = np.ceil(np.sqrt((racks if halls_differ else racks.max()) * ROW_PITCH_M / RACK_WIDTH_M))
    per_row = np.minimum(min(given, len(room)) if given else np.maximum(square, MIN_RACKS_PER_ROW), len(room))
    per_row = np.broadcast_to(per_row, racks.shape).astype(np.int32)[room]
    row, column = np.divmod(position.astype(np.int32), per_row)
    return room, row, np.where(row % 2, per_row - 1 - column, column)


def _rack_nodes(
    racks: _Racks, server_rack: Ints, network: str, graph: Graph, hardware: Hardware, devices: Devices
) -> Iterator[_Switches]:
    """Fills in `devices`, but for the racks of the switches that it yields."""
    place = np.zeros(graph.nodes)
    rack = devices.rack
    host = np.arange(graph.hosts)
    targets = hardware.target_hosts
    server = np.minimum(host // hardware.servers.server.nics, len(server_rack) - 1)
    place[host] = server + 0.5
    rack[host] = server_rack[server]
    serves_targets = np.zeros(graph.nodes, bool)
    serves_targets[targets] = True
    if len(targets):
        place[targets] = (np.arange(len(targets)) % len(racks.site_starts) + 1) * racks.servers_per_site - END_GAP
        per_rack = racks.per_rack("a storage target", TARGET_UNITS, TARGET_POWER_W)
        rack[targets] = racks.fill("storage", place[targets], per_rack, TARGET_UNITS, TARGET_POWER_W)
        devices.units[targets], devices.power_w[targets] = TARGET_UNITS, TARGET_POWER_W

    lower, upper = graph.cable_ends.T
    lower_tier, upper_tier = graph.tier[lower], graph.tier[upper]
    climbs_to = np.where(lower_tier < upper_tier, upper_tier, 0)
    top = int(graph.tier.max())
    # Top switches that are joined to each other serve only their own group, unless they lead to another site.
    first_central = max(top - 1 if "border" in graph.roles else top + bool(np.any(lower_tier == top)), 2)
    for tier in range(1, top + 1):
        nodes = np.flatnonzero(graph.tier == tier)
        cables = np.flatnonzero(climbs_to == tier)
        below, above = lower[cables], upper[cables] - nodes[0]
        links = np.bincount(above, minlength=len(nodes))
        # A switch with nothing beneath it stands beside the one before.
        like = np.maximum.accumulate(np.where(links > 0, np.arange(len(nodes)), 0))
        place[nodes] = (sum_by(above, place[below], len(nodes)) / np.maximum(links, 1))[like]
        serves_targets[nodes[above[serves_targets[below]]]] = True

        switch = hardware.switch_of(tier)
        units, power_w = switch.rack_units, budgeted_w(switch, hardware.parts.link_bps)
        devices.units[nodes], devices.power_w[nodes] = units, power_w
        # A switch of made-up size may outgrow any rack. It stands alone, so that it can still be simulated.
        asked_w = power_w if switch.port_speed else min(power_w, racks.limit_w)
        per_rack = racks.per_rack(f"a {graph.role(tier)} switch", units, asked_w)
        if hardware.has_panels:
            with_panels = units + panel_units(switch, hardware.parts.link_bps)
            per_rack = min(per_rack, max(int(racks.height / with_panels), 1))
        if tier == 1:
            near, beside = _top_of_rack(len(nodes), above, rack[below], racks.kind)
            fits = racks.add_if_room(beside, units, power_w)
            rack[nodes[near[fits]]] = beside[fits]
            nodes = np.delete(nodes, near[fits])
        if len(nodes):
            is_central = tier >= first_central
            yield _Switches(
                network, tier, nodes, place[nodes], per_rack, units, power_w, is_central, serves_targets[nodes]
            )


def _top_of_rack(leaves: int, leaf: Ints, host_rack: Ints, kind: Ints) -> tuple[Ints, Ints]:
    """The leaves whose hosts all stand within a rack of one rack, and that rack."""
    first = np.full(leaves, host_rack.max())
    last = np.full(leaves, -1)
    np.minimum.at(first, leaf, host_rack)
    np.maximum.at(last, leaf, host_rack)
    near = np.flatnonzero((last >= first) & (last - first < TOP_OF_RACK_SPAN) & (kind[first] == kind[last]))
    return near, (first[near] + last[near]) // 2


def _blocks(switches: list[_Switches], graph: Graph, hardware: Hardware, per_rack: int) -> Iterator[int]:
    """The numbers of servers that a hall should hold a multiple of, best first: the backend's pods, then its units."""
    period = max(graph.rail_period // hardware.servers.server.nics, 1)
    for each in reversed(switches):
        if each.network == "backend" and not each.is_central:
            # The first switch of a tier stands at the middle of the first block.
            servers = max(math.ceil(2 * each.place.min() / period - 1e-6), 1) * period
            yield from dict.fromkeys((math.lcm(servers, per_rack), servers))


def _divide(racks: _Racks, switches: list[_Switches], halls: list[Hall], blocks: list[int], grows: bool) -> None:
    """Sets where each hall begins. Switches that serve a whole site go into its first hall, which opens first.

    So does the storage of a floor that grows, with the switches above it, since the first phase needs them.
    """

    def loads() -> list[Load]:
        waiting = (Load.of(each.place, each.per_rack, each.power_w) for each in switches)
        return [Load.of(racks.place, 1, racks.power_w), *waiting]

    ends = np.append(racks.site_starts[1:], np.inf)
    sites = list(zip(racks.site_starts.tolist(), ends.tolist(), strict=True))
    if all(holds(halls[0], loads(), *site) for site in sites):
        racks.room_starts = np.concatenate([[start, *[end] * (len(halls) - 1)] for start, end in sites])
        return

    is_storage = racks.kind == RACK_KINDS.index("storage")
    # Each is an array of places, and which of them move to the start of their site.
    moving = [(each.place, each.is_central | (each.serves_targets & grows)) for each in switches]
    if grows:
        moving.append((racks.place, is_storage))
    else:
        racks.place[is_storage] += np.arange(1, is_storage.sum() + 1) / (is_storage.sum() + 1) * END_GAP
    moving = [(place, moves) for place, moves in moving if moves.any()]
    for at, (place, moves) in enumerate(moving):
        spread = (at + np.arange(moves.sum()) / moves.sum()) / len(moving)
        place[moves] = racks.site_starts[racks.room_at(place[moves])] + spread * END_GAP
    moved = (place[moves] for place, moves in moving)
    in_gaps = np.concatenate([racks.place[is_storage], racks.site_starts + END_GAP, *moved])

    line = loads()
    starts = []
    for start, end in sites:
        cuts = [np.append(in_gaps, start + np.arange(0, racks.servers_per_site, block)) for block in blocks]
        cuts.append(np.concatenate([load.place for load in line]))
        cuts = [np.append(np.unique(each[(each > start) & (each < end)]), end) for each in cuts]
        starts.append(hall_starts(halls, line, start, cuts))
    racks.room_starts = np.concatenate(starts)
