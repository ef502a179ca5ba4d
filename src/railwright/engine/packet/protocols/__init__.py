"""From a network's transport to the compiled parts that run it.

Every transport starts as a lossy network without congestion control. Its function in `TRANSPORTS` adds the rest.
"""

from collections.abc import Callable
from pkgutil import resolve_name

from railwright.engine.packet.balancing import balancer_for
from railwright.engine.packet.buffers._shared import SharedBuffer
from railwright.engine.packet.congestion._base import CongestionControl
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

# By kind, as `module:function` in this package, so that a run loads only the compiled parts that it uses.
TRANSPORTS = {
    "infiniband": "infiniband:configure",
    "roce": "roce:configure",
    "scheduled": "scheduled:configure",
    "srd": "srd:configure",
    "tcp": "tcp:configure",
    "ttpoe": "ttpoe:configure",
    "uet": "uet:configure",
}


def registered_transport(kind: str) -> Callable[..., Protocol]:
    if kind not in TRANSPORTS:
        raise LookupError(f"the transport {kind!r} is not registered. Add it to TRANSPORTS in {__name__}.")
    configure: Callable[..., Protocol] = resolve_name(f"{__name__}.{TRANSPORTS[kind]}")
    return configure


def protocol_for(network: Network, groups: slice, may_fail: bool) -> Protocol:
    """`groups` is the network's part of the merged routes."""
    path = path_properties(network)
    transport = network.transport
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
        congestion=CongestionControl(),
        longest_wait_ps=round((transport.round_trip_s(path) + packet * 8 / path.slowest_bps) * PS),
    )
    return registered_transport(transport.kind)(protocol, transport, network, path)
