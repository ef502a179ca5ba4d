"""The ideal transport as packets."""

from railwright.engine.packet.balancing import balancer_for
from railwright.engine.packet.buffers._shared import SharedBuffer
from railwright.engine.packet.congestion._base import CongestionControl
from railwright.engine.packet.protocols.base import LOSSY_ALPHA, PS, Protocol, priority_bits
from railwright.engine.packet.recovery._selective import SelectiveRepeat
from railwright.fabric.network import Network
from railwright.fabric.transports import InfiniBand
from railwright.fabric.transports.base import CONTROL_PRIORITY, PathProperties

IDEAL_MTU = 4096


def ideal_protocol(network: Network, path: PathProperties, groups: slice, may_fail: bool) -> Protocol:
    """Packets without headers, in unlimited buffers. Only failures lose any, and the timeout is then InfiniBand's."""
    return Protocol(
        transport=network.transport,
        mtu=IDEAL_MTU,
        header=0,
        control_bytes=1,
        priority=0,
        strict=priority_bits(network, [CONTROL_PRIORITY]),
        quantum=[IDEAL_MTU] * 8,
        timeout_ps=round((InfiniBand().with_defaults(path).timeout or 0) * PS) if may_fail else 2**58,
        balancer=balancer_for(network, groups),
        recovery=SelectiveRepeat(one_path=False),
        buffer=SharedBuffer(LOSSY_ALPHA),
        congestion=CongestionControl(),
        acks_are_control=True,
        unlimited_buffer=True,
    )
