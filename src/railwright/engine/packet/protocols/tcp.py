"""TCP with DCTCP."""

from dataclasses import replace

from railwright.engine.packet.congestion._dctcp import Dctcp
from railwright.engine.packet.protocols.base import Protocol, with_ecn, with_reorder_window
from railwright.fabric.network import Network
from railwright.fabric.transports import Tcp
from railwright.fabric.transports.base import PathProperties

TCP_REORDER_RTTS = 0.25


def configure(protocol: Protocol, tcp: Tcp, network: Network, path: PathProperties) -> Protocol:
    protocol = replace(with_ecn(protocol, tcp.ecn, network, path), congestion=Dctcp(tcp))
    return with_reorder_window(protocol, TCP_REORDER_RTTS * tcp.round_trip_s(path))
