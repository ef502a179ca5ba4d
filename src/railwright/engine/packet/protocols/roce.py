"""RoCEv2: PFC, ECN and a sender that answers marks or delay."""

from dataclasses import replace

from railwright.engine.packet.buffers._pfc import PfcBuffer
from railwright.engine.packet.congestion._dcqcn import Dcqcn
from railwright.engine.packet.protocols.base import (
    LOSSY_ALPHA,
    PS,
    Protocol,
    marking,
    priority_bits,
    steered_by_delay,
)
from railwright.fabric.measures.headroom import PFC_RESERVE_BYTES, headroom_bytes
from railwright.fabric.measures.paths import scaled_by_speed
from railwright.fabric.network import Network
from railwright.fabric.transports import Roce
from railwright.fabric.transports.base import PathProperties
from railwright.fabric.transports.roce import Pfc


def finish(protocol: Protocol, roce: Roce, network: Network, path: PathProperties) -> Protocol:
    protocol = marking(protocol, roce.ecn, network, path)
    if roce.congestion_control.kind == "dcqcn":
        pace_ps = round((roce.mtu + roce.header) * 8 / (roce.congestion_control.min_rate or 1) * PS)
        wait_ps = max(protocol.longest_wait_ps, pace_ps)
        protocol = replace(protocol, congestion=Dcqcn(roce.congestion_control), longest_wait_ps=wait_ps)
    if roce.congestion_control.kind == "rtt":
        protocol = steered_by_delay(protocol, roce.congestion_control, roce.round_trip_s(path))
    return pausing(protocol, roce.pfc, network, path) if roce.pfc else protocol


def pausing(protocol: Protocol, pfc: Pfc, network: Network, path: PathProperties) -> Protocol:
    whole_port = pfc.scope == "port"
    lossless = 1 if whole_port else priority_bits(network, pfc.priorities or [])
    headroom = headroom_bytes(network) if pfc.headroom is None else scaled_by_speed(pfc.headroom, network, path)
    return replace(
        protocol,
        buffer=PfcBuffer(LOSSY_ALPHA, PFC_RESERVE_BYTES, pfc.resume_offset),
        paused_by_frames=lossless,
        whole_port=whole_port,
        pause_alpha=pfc.alpha,
        watchdog_ps=round(pfc.watchdog * PS),
        headroom=headroom,
        set_aside=(headroom + PFC_RESERVE_BYTES) * lossless.bit_count(),
    )
