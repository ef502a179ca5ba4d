"""TTPoE: a transmit buffer as the only window."""

from dataclasses import replace

from railwright.engine.packet.congestion._fixed import FixedWindow
from railwright.engine.packet.protocols.base import Protocol
from railwright.fabric.network import Network
from railwright.fabric.transports import Ttpoe
from railwright.fabric.transports.base import PathProperties


def configure(protocol: Protocol, ttpoe: Ttpoe, network: Network, path: PathProperties) -> Protocol:
    return replace(protocol, congestion=FixedWindow(ttpoe.buffered_packets, network.graph.hosts))
