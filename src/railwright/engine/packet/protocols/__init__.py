"""From a network's transport to the compiled parts that run it.

The common start drops what does not fit, and has no congestion control. A module named after the transport's kind, if
there is one, changes that in its `finish`.
"""

from importlib import import_module
from importlib.util import find_spec

from railwright.engine.packet.balancing import balancer_for
from railwright.engine.packet.buffers._shared import SharedBuffer
from railwright.engine.packet.congestion._base import Congestion
from railwright.engine.packet.protocols.base import (
    LOSSY_ALPHA,
    PS,
    Protocol,
    lane_weights,
    priority_bits,
)
from railwright.engine.packet.protocols.ideal import IDEAL_MTU, ideal_protocol
from railwright.engine.packet.recovery._base import Recovery
from railwright.engine.packet.recovery._selective import SelectiveRepeat
from railwright.fabric.measures.paths import path_properties
from railwright.fabric.network import Network
from railwright.fabric.transports import Ideal

__all__ = ["IDEAL_MTU", "PS", "Protocol", "protocol_for"]


def protocol_for(network: Network, groups: slice, may_fail: bool) -> Protocol:
    """`groups` is the network's part of the merged routes."""
    path, transport = path_properties(network), network.transport
    if isinstance(transport, Ideal):
        return ideal_protocol(network, path, groups, may_fail)
    transport = transport.with_defaults(path)
    assert transport.timeout is not None
    packet = transport.mtu + transport.header
    selective = transport.recovery == "selective"
    protocol = Protocol(
        transport=transport,
        mtu=transport.mtu,
        header=transport.header,
        control_bytes=transport.control_bytes,
        priority=transport.priority,
        strict=priority_bits(network, transport.scheduling.strict),
        quantum=[weight * packet for weight in lane_weights(network, transport)],
        timeout_ps=round(transport.timeout * PS),
        balancer=balancer_for(network, groups),
        recovery=SelectiveRepeat(one_path=not path.reorders) if selective else Recovery(),
        buffer=SharedBuffer(LOSSY_ALPHA),
        congestion=Congestion(),
        longest_wait_ps=round((transport.round_trip_s(path) + packet * 8 / path.slowest_bps) * PS),
    )
    if find_spec(module := f"{__name__}.{transport.kind}"):
        protocol = import_module(module).finish(protocol, transport, network, path)
    return protocol
