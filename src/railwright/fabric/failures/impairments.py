"""What a fault state does to each cable of a network."""

from dataclasses import dataclass

import numpy as np

from railwright.arrays import Flags, Floats
from railwright.fabric.failures.faults import CableFault, FaultState
from railwright.fabric.failures.reroute import routes_around
from railwright.fabric.network import Network
from railwright.fabric.routing.routes import Routes


@dataclass(frozen=True)
class Impairments:
    """One value per cable."""

    speed_share: Floats
    """0 if it is down."""
    loss: Floats
    storm: Flags


def impairments_of(network: Network, fault_state: FaultState) -> Impairments:
    cables = len(network.graph.cable_bps)
    speed_share = np.ones(cables)
    kept = np.ones(cables)
    storm = np.zeros(cables, bool)
    for fault in fault_state.active:
        if fault.network == network.name:
            speed_share[fault.cables] *= fault.speed_share
            kept[fault.cables] *= 1 - fault.loss
            storm[fault.cables] |= fault.storm
    return Impairments(speed_share, 1 - kept, storm)


class Rerouter:
    """Works out each set of routes once, however often a link flaps."""

    def __init__(self) -> None:
        self._known: dict[tuple[Network, bytes], Routes] = {}

    def routes(self, network: Network, avoided: tuple[CableFault, ...]) -> Routes:
        down = np.zeros(len(network.graph.cable_bps), bool)
        for fault in avoided:
            if fault.network == network.name:
                down[fault.cables] = True
        if not down.any():
            return network.graph.routes
        key = network, np.flatnonzero(down).tobytes()
        if key not in self._known:
            self._known[key] = routes_around(network.graph, down)
        return self._known[key]
