"""Servers and switches in racks, rows and halls, and the cable lengths that follow."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from railwright.arrays import Flags, Floats, Ints, run_starts, sum_by
from railwright.fabric.graph import Graph
from railwright.fabric.settings import Hall

RACK_KINDS = ("compute", "network", "storage")
STOCK_LENGTHS_M = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000])

# Estimates of a typical hall.
RACK_WIDTH_M = 0.6
ROW_PITCH_M = 2.4
IN_RACK_M = 2.0
TO_TRAY_AND_BACK_M = 2.0


class Devices(NamedTuple):
    """One value for each."""

    rack: Ints
    units: Ints
    power_w: Floats
    """Budgeted: a server at its maximum, and a switch with a module in every port."""

    def taking(self, which: Ints) -> "Devices":
        return Devices(self.rack[which], self.units[which], self.power_w[which])


@dataclass(frozen=True)
class Layout:
    # One value per rack.
    kind: Ints
    """An index into RACK_KINDS."""
    site: Ints
    hall: Ints
    """An index into `halls`, or 0 if there are none."""
    row: Ints
    column: Ints

    servers: Devices
    nodes: dict[str, Devices]
    """Per network. A NIC takes neither space nor power beside its server's."""
    halls: dict[str, Hall]
    """Of each site, by name."""
    power_limit_w: float
    cooling: str
    site_distance_m: float

    @cached_property
    def rack_of(self) -> dict[str, Ints]:
        """Per network, the rack of each node."""
        return {name: nodes.rack for name, nodes in self.nodes.items()}

    @cached_property
    def power_w(self) -> Floats:
        """Per rack, as budgeted."""
        return sum_by(self._devices.rack, self._devices.power_w)

    @cached_property
    def units(self) -> Ints:
        """Per rack."""
        return np.bincount(self._devices.rack, self._devices.units).astype(np.int64)

    @property
    def _devices(self) -> Devices:
        return Devices(*map(np.concatenate, zip(self.servers, *self.nodes.values(), strict=True)))

    @cached_property
    def room(self) -> Ints:
        """Per rack, its hall, numbered over all sites."""
        return self.site.astype(np.int32) * max(len(self.halls), 1) + self.hall

    def room_name(self, room: int) -> str:
        """Empty if there is only the one."""
        site, hall = divmod(room, max(len(self.halls), 1))
        names = [f"site{site}"] if self.site_distance_m else []
        return "-".join(names + list(self.halls)[hall : hall + 1])

    def rack_name(self, rack: int) -> str:
        place = f"row{self.row[rack]}-rack{self.column[rack]}"
        return f"{room}-{place}" if (room := self.room_name(int(self.room[rack]))) else place

    def holding(self, servers: Ints, nodes: dict[str, Ints]) -> Self:
        """With only these devices. The places of racks that are then empty stay free."""
        kept = self.servers.taking(servers)
        kept_nodes = {name: devices.taking(nodes[name]) for name, devices in self.nodes.items()}
        is_used = np.zeros(len(self.kind), bool)
        for devices in (kept, *kept_nodes.values()):
            is_used[devices.rack] = True
        number = np.cumsum(is_used, dtype=np.int32) - 1
        return replace(
            self,
            **{key: getattr(self, key)[is_used] for key in ("kind", "site", "hall", "row", "column")},
            servers=kept._replace(rack=number[kept.rack]),
            nodes={name: devices._replace(rack=number[devices.rack]) for name, devices in kept_nodes.items()},
        )

    def between_sites(self, network: str, graph: Graph) -> Flags:
        """Per cable."""
        if not self.site_distance_m:
            return np.zeros(len(graph.cable_ends), bool)
        one, other = self.site[self.rack_of[network]][graph.cable_ends].T
        return np.asarray(one != other)

    def lengths_m(self, network: str, graph: Graph) -> Floats:
        """Per cable, unless the graph gives it."""
        racks = self.rack_of[network].take(graph.cable_ends)
        # Neighbouring cables often join the same two racks.
        starts = run_starts(racks[:, 0].astype(np.int64) * len(self.kind) + racks[:, 1])
        length_m = np.repeat(self._between_m(*racks[starts].T), np.diff(starts, append=len(racks)))
        return np.where(np.isnan(graph.cable_length_m), length_m, graph.cable_length_m)

    def _between_m(self, one: Ints, other: Ints) -> Floats:
        """The cable that is bought for each pair of racks."""
        columns, rows = (np.abs(place[one] - place[other]) for place in (self.column, self.row))
        needed_m = in_hall_m(columns, rows)
        if len(self.halls) > 1:
            # A cable leaves its hall above the first rack, for the place where the trays of all halls meet.
            out_m = np.array([hall.distance for hall in self.halls.values()])[self.hall]
            out_m = out_m + self.column * RACK_WIDTH_M + self.row * ROW_PITCH_M
            leaves = np.flatnonzero(self.hall[one] != self.hall[other])
            needed_m[leaves] = IN_RACK_M + TO_TRAY_AND_BACK_M + out_m[one[leaves]] + out_m[other[leaves]]
        return np.where(self.site[one] != self.site[other], self.site_distance_m, stock_length_m(needed_m))


def in_hall_m(columns: Ints, rows: Ints) -> Floats:
    """The cable between racks so far apart. To the next rack it passes through the side, and otherwise overhead."""
    along_m = IN_RACK_M + columns * RACK_WIDTH_M + rows * ROW_PITCH_M
    return np.asarray(along_m + TO_TRAY_AND_BACK_M * ((columns > 1) | (rows > 0)))


def stock_length_m(needed_m: Floats) -> Floats:
    """The length that is bought. Past the longest in stock, whole kilometres."""
    stock = np.searchsorted(STOCK_LENGTHS_M, needed_m - 1e-9)
    return np.where(
        stock < len(STOCK_LENGTHS_M), STOCK_LENGTHS_M.take(stock, mode="clip"), np.ceil(needed_m / 1e3) * 1e3
    )
