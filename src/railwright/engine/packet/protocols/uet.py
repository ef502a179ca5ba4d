"""Ultra Ethernet: short queues that trim, and NSCC or RCCC."""

from dataclasses import replace

import numpy as np

from railwright.engine.packet.buffers._trimming import TrimmingBuffer
from railwright.engine.packet.congestion._nscc import Nscc
from railwright.engine.packet.congestion._rccc import Rccc
from railwright.engine.packet.protocols.base import LOSSY_ALPHA, Protocol, with_ecn
from railwright.fabric.measures.paths import scaled_by_speed
from railwright.fabric.network import Network
from railwright.fabric.transports import Uet
from railwright.fabric.transports.base import PathProperties


def configure(protocol: Protocol, uet: Uet, network: Network, path: PathProperties) -> Protocol:
    assert uet.queue is not None
    limit = np.maximum(scaled_by_speed(uet.queue, network, path), uet.mtu + uet.header)
    protocol = replace(with_ecn(protocol, uet.ecn, network, path), limit=limit, acks_are_control=True)
    if uet.trimming:
        protocol = replace(protocol, buffer=TrimmingBuffer(LOSSY_ALPHA))
    control = uet.congestion_control
    round_trip_s = uet.round_trip_s(path)
    if control.kind == "nscc":
        assert control.target_delay is not None
        nscc = Nscc(round_trip_s, control.target_delay, path.nic_bps / 8, uet.mtu, uet.header)
        return replace(protocol, congestion=nscc)
    return replace(protocol, congestion=Rccc(round_trip_s)) if control.kind == "rccc" else protocol
