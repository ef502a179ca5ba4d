"""The buffer that a lossless link needs. The packet engine sets it aside, and `plan` reports it."""

import numpy as np

from railwright.arrays import Floats
from railwright.fabric.network import Network
from railwright.fabric.transports import InfiniBand, Roce, Scheduled
from railwright.fabric.transports.base import SMALLEST_FRAME_BYTES

PFC_RESERVE_BYTES = 4096
"""What each lossless priority of a port owns, beside its headroom."""


def in_flight_bytes(network: Network) -> Floats:
    """Per link, there and back."""
    round_trip_s = network.link_transit_s.reshape(-1, 2).sum(axis=1)
    return np.asarray(np.repeat(round_trip_s, 2) * network.graph.link_bps / 8)


def headroom_bytes(network: Network) -> Floats:
    """Per link: a round trip, the packet that set off the pause, one that it waits behind, and one that ignores it.

    InfiniBand's credits must cover as much, or the link idles. A lossy transport needs none.
    """
    transport = network.transport
    if isinstance(transport, InfiniBand | Scheduled) or (isinstance(transport, Roce) and transport.pfc):
        return in_flight_bytes(network) + 3 * (transport.mtu + transport.header) + 8 * SMALLEST_FRAME_BYTES
    return np.zeros(network.graph.links)
