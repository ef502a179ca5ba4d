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
from railwright.fabric.measures.reach import reach_of
from railwright.fabric.network import Network
from railwright.fabric.transports import Ideal

__all__ = ["IDEAL_MTU", "PS", "Protocol", "protocol_for"]


def protocol_for(network: Network, groups: slice, may_fail: bool) -> Protocol:
    """`groups` is the network's part of the merged routes."""
    reach, transport = reach_of(network), network.transport
    if isinstance(transport, Ideal):
        return ideal_protocol(network, reach, groups, may_fail)
    transport = transport.tuned(reach)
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
        recovery=SelectiveRepeat(one_path=not reach.reorders) if selective else Recovery(),
        buffer=SharedBuffer(LOSSY_ALPHA),
        congestion=Congestion(),
        longest_wait_ps=round((transport.round_trip_s(reach) + packet * 8 / reach.slowest_bps) * PS),
    )
    if find_spec(module := f"{__name__}.{transport.kind}"):
        protocol = import_module(module).finish(protocol, transport, network, reach)
    return protocol
