"""Structured cabling: the fibres between two racks share trunks, which end on a panel in each.

A module has up to two connectors. Where one of them carries several links, those are packed as densely into the trunk,
and shuffle boxes take the place of plain panels to sort their fibres.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints, expand, offsets
from railwright.catalog import Medium
from railwright.catalog.medium import CONNECTORS_PER_MODULE
from railwright.fabric.network import Network
from railwright.fabric.physical.ports import Ports

LEAST_LINKS = 6
"""Fewer between two racks keep their own cords."""
DIRECT = -1


class TrunkParts(NamedTuple):
    trunk: Medium
    panel: Medium
    shuffle: Medium

    @classmethod
    def among(cls, offered: list[Medium]) -> "TrunkParts":
        return cls(*(next(each for each in offered if each.technology == kind) for kind in cls._fields))


@dataclass(frozen=True)
class Trunking:
    parts: TrunkParts

    # One value per cable.
    trunk: Ints
    """Numbered over the network, or `DIRECT`."""
    connector: Ints
    """Of its trunk, from 0."""
    cords: Ints
    """Two per cable: the patch cord at each end, numbered over the network. Links that share a connector share one."""

    # One value per trunk.
    racks: Ints
    """Two, on the final floor."""
    length_m: Floats
    is_shuffled: Flags
    first_port: Ints
    """Two: where its connectors begin among those of each rack's panels, or of its shuffle boxes."""

    def of_cables(self, cables: Ints) -> "Trunking":
        """A phase buys a trunk with its first link, and a panel with its first trunk."""
        return replace(self, trunk=self.trunk[cables], connector=self.connector[cables], cords=self.cords[cables])

    @property
    def is_trunked(self) -> Flags:
        return np.asarray(self.trunk != DIRECT)

    def panel_racks(self, is_shuffled: bool) -> Ints:
        """The rack of each panel, or of each shuffle box, that is needed."""
        used = np.unique(self.trunk[self.is_trunked])
        trunks = used[self.is_shuffled[used] == is_shuffled]
        ports = self.first_port[trunks, :, None] + np.arange(self.parts.trunk.connectors or 0)
        panel = ports // ((self.parts.shuffle if is_shuffled else self.parts.panel).connectors or 1)
        racks = np.broadcast_to(self.racks[trunks, :, None], panel.shape)
        return np.asarray(np.unique(np.stack([racks.ravel(), panel.ravel()]), axis=1)[0])


def lay_trunks(network: Network, ports: Ports, racks: Ints, fibre: Ints, parts: TrunkParts) -> Trunking:
    """`racks` has the two of each cable. `fibre` numbers its kind of fibre, and is negative if no trunk may take it."""
    cages = ports.cage.reshape(-1, 2)
    lanes = np.rint(ports.speed_bps[cages] / network.equipment.cable_bps[:, None]).astype(np.int64)
    sharing = -(-np.maximum(lanes, 1) // CONNECTORS_PER_MODULE)
    packing = sharing.max(axis=1)
    lane = np.maximum(ports.lane.reshape(-1, 2) - 1, 0)
    cords = cages.astype(np.int64) * CONNECTORS_PER_MODULE + lane // sharing

    eligible = np.flatnonzero((fibre >= 0) & (racks[:, 0] != racks[:, 1]) & (ports.gang[cages] == 1).all(axis=1))
    routes = np.column_stack([np.sort(racks, axis=1), fibre, packing])[eligible]
    distinct, route, counts = np.unique(routes, axis=0, return_inverse=True, return_counts=True)
    route, size = route.ravel(), parts.trunk.connectors or 1
    trunks = np.where(counts >= LEAST_LINKS, -(-counts // (size * distinct[:, 3])), 0)
    slot = _places_in(route) // packing[eligible]

    trunk, connector = np.full(len(cages), DIRECT), np.zeros(len(cages), np.int64)
    trunk[eligible] = np.where(trunks[route] > 0, offsets(trunks)[route] + slot // size, DIRECT)
    connector[eligible] = slot % size
    length_m = np.zeros(trunks.sum())
    np.maximum.at(length_m, trunk[trunk != DIRECT], network.graph.cable_length_m[trunk != DIRECT])
    own = np.repeat(distinct, trunks, axis=0)
    ends, is_shuffled = own[:, :2], own[:, 3] > 1
    first_port = size * _places_in((2 * ends + is_shuffled[:, None]).ravel()).reshape(-1, 2)
    return Trunking(parts, trunk, connector, cords, ends, length_m, is_shuffled, first_port)


def _places_in(groups: Ints) -> Ints:
    """For each item, how many of its group come before it."""
    places = np.empty(len(groups), np.int64)
    places[np.argsort(groups, kind="stable")] = expand(np.bincount(groups))[1]
    return places
