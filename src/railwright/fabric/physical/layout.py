"""Servers and switches in racks and rows, and the cable lengths that follow.

Every device gets a place on a line: a server its number, a switch the mean of what hangs beneath it. Racks are filled
in that order and wind through the hall row by row, so a switch stands amid what it serves.
"""

import math
from dataclasses import dataclass

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, sum_by
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.physical.hardware import Hardware
from railwright.fabric.servers import Servers
from railwright.fabric.settings import Cluster, Racks
from railwright.units import format_watts

RACK_KINDS = ("compute", "network", "storage")
STOCK_LENGTHS_M = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000])

# Estimates of a typical hall.
RACK_POWER_W = {"air": 45e3, "liquid": 140e3}
RACK_WIDTH_M = 0.6
ROW_PITCH_M = 2.4
IN_RACK_M = 2.0
TO_TRAY_AND_BACK_M = 2.0
MIN_RACKS_PER_ROW = 16
OPTICS_W_PER_BPS = 17 / 800e9  # What is set aside for the modules of a full switch.
TARGET_UNITS, TARGET_POWER_W = 2, 1500.0


@dataclass(frozen=True)
class Layout:
    # One value per rack.
    kind: Ints
    """An index into RACK_KINDS."""
    site: Ints
    row: Ints
    column: Ints
    power_w: Floats
    """Budgeted: servers at their maximum, and switches with a module in every port."""
    units: Ints

    rack_of: dict[str, Ints]
    """Per network, the rack of each node."""
    power_limit_w: float
    cooling: str
    site_distance_m: float

    def rack_name(self, rack: int) -> str:
        site = f"site{self.site[rack]}-" if self.site_distance_m else ""
        return f"{site}row{self.row[rack]}-rack{self.column[rack]}"

    def between_sites(self, network: str, graph: Graph) -> Flags:
        """Per cable."""
        one, other = self.site[self.rack_of[network]][graph.cable_ends].T
        return np.asarray(one != other)

    def lengths_m(self, network: str, graph: Graph) -> Floats:
        """Per cable, unless the graph gives it."""
        one, other = self.rack_of[network][graph.cable_ends].T
        columns, rows = (np.abs(place[one] - place[other]) for place in (self.column, self.row))
        # A cable to the next rack passes through the side. Others follow the overhead trays.
        needed_m = IN_RACK_M + columns * RACK_WIDTH_M + rows * ROW_PITCH_M
        needed_m += TO_TRAY_AND_BACK_M * ((columns > 1) | (rows > 0))
        length_m = np.where(self.between_sites(network, graph), self.site_distance_m, stock_length_m(needed_m))
        return np.where(np.isnan(graph.cable_length_m), length_m, graph.cable_length_m)


def stock_length_m(needed_m: Floats) -> Floats:
    """The length that is bought. Past the longest in stock, whole kilometres."""
    stock = np.searchsorted(STOCK_LENGTHS_M, needed_m - 1e-9)
    return np.where(
        stock < len(STOCK_LENGTHS_M), STOCK_LENGTHS_M.take(stock, mode="clip"), np.ceil(needed_m / 1e3) * 1e3
    )


class _Hall:
    """The racks so far, in the order in which they were filled."""

    def __init__(self, racks: Racks, power_w: float, sites: int, servers: int) -> None:
        self.height = racks.units
        self.limit_w = power_w
        self.servers_per_site = servers / sites
        self.kind, self.site, self.units = (np.zeros(0, np.int32) for _ in range(3))
        self.place, self.power_w = np.zeros(0), np.zeros(0)

    def room_for(self, what: str, units: int, power_w: float) -> int:
        if units > self.height:
            raise InputError(f"{what} is {units} units high. Use at least that.", key=("racks", "units"))
        if power_w > self.limit_w:
            cause = f"{what} draws {format_watts(power_w)}, and a rack has {format_watts(self.limit_w)}. Raise it."
            raise InputError(cause, key=("racks", "power"))
        return min(self.height // units, int(self.limit_w / power_w) if power_w else self.height)

    def fill(self, kind: str, place: Floats, per_rack: int, units: int, power_w: float) -> Ints:
        """Puts devices into new racks, and returns the rack of each."""
        order = np.argsort(place, kind="stable")
        site, position = expand(np.bincount((place // self.servers_per_site).astype(np.int64)))
        opens = position % per_rack == 0
        new, first = np.cumsum(opens) - 1, len(self.kind)
        count = np.bincount(new)
        self.kind = np.append(self.kind, np.full(len(count), RACK_KINDS.index(kind)))
        self.site = np.append(self.site, site[opens])
        self.place = np.append(self.place, sum_by(new, place[order]) / count)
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


def lay_out(cluster: Cluster, servers: Servers, networks: dict[str, tuple[Graph, Hardware]]) -> Layout:
    racks = cluster.racks
    server = servers.server
    sites = cluster.sites.count if cluster.sites else 1
    cooling = racks.cooling or server.cooling
    if cooling == "air" and server.cooling == "liquid":
        raise InputError("this server is cooled by liquid. Set cooling: liquid.", key=("racks", "cooling"))
    # A link table may hold more hosts than the cluster uses.
    count = max(-(-(graph.hosts - part.parts.targets) // part.servers.server.nics) for graph, part in networks.values())
    hall = _Hall(racks, racks.power or RACK_POWER_W[cooling], sites, count)
    per_rack, per_domain = (
        hall.room_for("a server", server.rack_units, server.power),
        servers.domain_size // server.gpus,
    )
    per_rack = per_domain if per_domain > 1 and per_rack >= per_domain else per_rack
    server_rack = hall.fill("compute", np.arange(count, dtype=float) + 0.5, per_rack, server.rack_units, server.power)
    rack_of = {name: _rack_nodes(hall, server_rack, sites, *network) for name, network in networks.items()}

    order = np.lexsort((hall.place, hall.site))
    site, position = expand(np.bincount(hall.site))
    per_row = racks.per_row or max(
        math.ceil(math.sqrt((position.max() + 1) * ROW_PITCH_M / RACK_WIDTH_M)), MIN_RACKS_PER_ROW
    )
    row, column = np.divmod(position.astype(np.int32), min(per_row, len(position)))
    number = np.argsort(order).astype(np.int32)
    return Layout(
        kind=hall.kind[order],
        site=site.astype(np.int8),
        row=row,
        column=np.where(row % 2, min(per_row, len(position)) - 1 - column, column),
        power_w=hall.power_w[order],
        units=hall.units[order],
        rack_of={name: number[rack] for name, rack in rack_of.items()},
        power_limit_w=hall.limit_w,
        cooling=cooling,
        site_distance_m=cluster.sites.distance if cluster.sites else 0.0,
    )


def _rack_nodes(hall: _Hall, server_rack: Ints, sites: int, graph: Graph, hardware: Hardware) -> Ints:
    servers = hardware.servers
    place = np.zeros(graph.nodes)
    rack = np.zeros(graph.nodes, np.int64)
    host = np.arange(graph.hosts)
    targets = hardware.target_hosts
    server = np.minimum(host // servers.server.nics, len(server_rack) - 1)
    place[host] = server + 0.5
    rack[host] = server_rack[server]
    if len(targets):
        place[targets] = (np.arange(len(targets)) % sites + 1) * hall.servers_per_site - 0.25
        per_rack = hall.room_for("a storage target", TARGET_UNITS, TARGET_POWER_W)
        rack[targets] = hall.fill("storage", place[targets], per_rack, TARGET_UNITS, TARGET_POWER_W)

    lower, upper = graph.cable_ends.T
    climbs_to = np.where(graph.tier[lower] < graph.tier[upper], graph.tier[upper], 0)
    for tier in range(1, int(graph.tier.max()) + 1):
        nodes = np.flatnonzero(graph.tier == tier)
        cables = np.flatnonzero(climbs_to == tier)
        below, above = lower[cables], upper[cables] - nodes[0]
        links = np.bincount(above, minlength=len(nodes))
        # A switch with nothing beneath it stands beside the one before.
        like = np.maximum.accumulate(np.where(links > 0, np.arange(len(nodes)), 0))
        place[nodes] = (sum_by(above, place[below], len(nodes)) / np.maximum(links, 1))[like]

        switch = hardware.switch_of(tier)
        link_bps = hardware.parts.link_bps
        power_w = switch.power_w(link_bps) + switch.capacity_bps(link_bps) * OPTICS_W_PER_BPS
        # A switch of made-up size may outgrow any rack. It stands alone, so that it can still be simulated.
        asked_w = power_w if switch.port_speed else min(power_w, hall.limit_w)
        per_rack = hall.room_for(f"a {graph.role(tier)} switch", switch.rack_units, asked_w)
        if tier == 1:
            near, beside = _top_of_rack(len(nodes), above, rack[below], hall.kind)
            fits = hall.add_if_room(beside, switch.rack_units, power_w)
            rack[nodes[near[fits]]] = beside[fits]
            nodes = np.delete(nodes, near[fits])
        if len(nodes):
            rack[nodes] = hall.fill("network", place[nodes], per_rack, switch.rack_units, power_w)
    return rack


def _top_of_rack(leaves: int, leaf: Ints, host_rack: Ints, kind: Ints) -> tuple[Ints, Ints]:
    """The leaves whose hosts all stand within a rack of one rack, and that rack."""
    first = np.full(leaves, host_rack.max())
    last = np.full(leaves, -1)
    np.minimum.at(first, leaf, host_rack)
    np.maximum.at(last, leaf, host_rack)
    near = np.flatnonzero((last >= first) & (last - first <= 2) & (kind[first] == kind[last]))
    return near, (first[near] + last[near]) // 2
