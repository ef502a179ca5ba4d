"""SRD: delay-based congestion control, and delivery in any order."""

from railwright.engine.packet.protocols.base import Protocol, with_reorder_window, with_rtt_control
from railwright.fabric.network import Network
from railwright.fabric.transports import Srd
from railwright.fabric.transports.base import PathProperties


def configure(protocol: Protocol, srd: Srd, network: Network, path: PathProperties) -> Protocol:
    assert srd.reorder_window is not None
    protocol = with_rtt_control(protocol, srd.congestion_control, srd.round_trip_s(path))
    return with_reorder_window(protocol, srd.reorder_window)
