"""Ports whose settings are not those of their transport."""

from dataclasses import replace

import numpy as np

from railwright.engine.packet.protocols.base import PS, Protocol, priority_bits
from railwright.fabric.failures.faults import Faults, PortOverride
from railwright.fabric.measures.headroom import PFC_RESERVE_BYTES
from railwright.fabric.network import Network

_PER_LINK = (
    *("mark_from", "mark_all", "most_marked"),
    *("paused_by_frames", "whole_port", "pause_alpha", "watchdog_ps", "headroom"),
)


def misconfigured(protocol: Protocol, network: Network, faults: Faults) -> Protocol:
    own = [each for each in faults.port_overrides if each.network == network.name]
    if not own:
        return protocol
    columns = {name: np.full(network.graph.links, getattr(protocol, name), float) for name in _PER_LINK}
    for override in own:
        for name, value in _values(override, network).items():
            if value is not None:
                columns[name][override.links] = value
    lossless = columns.pop("paused_by_frames").astype(np.int32)
    set_aside = (columns["headroom"] + PFC_RESERVE_BYTES) * np.bitwise_count(lossless)
    return replace(protocol, paused_by_frames=lossless, set_aside=set_aside, **columns)  # type: ignore[arg-type]


def _values(override: PortOverride, network: Network) -> dict[str, float | None]:
    values = {
        "mark_from": override.kmin,
        "mark_all": override.kmax,
        "most_marked": override.pmax,
        "pause_alpha": override.pause_alpha,
        "watchdog_ps": override.watchdog_s and override.watchdog_s * PS,
        "headroom": override.headroom_bytes,
    }
    if override.whole_port:
        return values | {"paused_by_frames": 1, "whole_port": 1}
    if override.lossless is not None:
        return values | {"paused_by_frames": priority_bits(network, override.lossless), "whole_port": 0}
    return values
