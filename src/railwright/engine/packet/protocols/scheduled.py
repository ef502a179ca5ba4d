"""A scheduled fabric: RoCE at its edge, requests and grants within."""

from dataclasses import replace

from railwright.engine.packet.buffers._pfc import PfcBuffer
from railwright.engine.packet.protocols import roce
from railwright.engine.packet.protocols.base import PS, Protocol, priority_bits
from railwright.engine.packet.recovery._base import Recovery
from railwright.engine.packet.recovery._selective import SelectiveRepeat
from railwright.engine.packet.scheduled._egress import Egress
from railwright.engine.packet.scheduled._ingress import Ingress
from railwright.fabric.network import Network
from railwright.fabric.transports import Scheduled
from railwright.fabric.transports.base import PathProperties

CONTROL_CELL_BYTES = 16


def configure(protocol: Protocol, scheduled: Scheduled, network: Network, path: PathProperties) -> Protocol:
    assert scheduled.reassembly_timeout is not None
    assert scheduled.credit_window is not None
    nodes = network.graph.nodes
    timeout_ps = round(scheduled.reassembly_timeout * PS)
    protocol = roce.configure(protocol, scheduled.at_hosts, network, path)
    assert isinstance(protocol.buffer, PfcBuffer)
    protocol.buffer.shallow = True
    lossless = priority_bits(network, scheduled.pfc.priorities or [])
    return replace(
        protocol,
        recovery=SelectiveRepeat(one_path=path.nic_links == 1) if scheduled.recovery == "selective" else Recovery(),
        frame_bytes=CONTROL_CELL_BYTES,
        ingress=Ingress(nodes, timeout_ps, lossless),
        egress=Egress(nodes, timeout_ps, scheduled.credit, round(scheduled.credit_window * PS)),
    )
