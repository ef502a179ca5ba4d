"""SRD: a window steered by delay, and delivery in any order."""

from railwright.engine.packet.protocols.base import Protocol, bearing_reordering, steered_by_delay
from railwright.fabric.network import Network
from railwright.fabric.transports import Srd
from railwright.fabric.transports.base import PathProperties


def finish(protocol: Protocol, srd: Srd, network: Network, path: PathProperties) -> Protocol:
    assert srd.reorder_window is not None
    protocol = steered_by_delay(protocol, srd.congestion_control, srd.round_trip_s(path))
    return bearing_reordering(protocol, srd.reorder_window)
