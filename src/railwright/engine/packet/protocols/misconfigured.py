"""Ports whose settings are not those of their transport."""

from dataclasses import replace

import numpy as np

from railwright.engine.packet.protocols.base import PS, Protocol, priority_bits
from railwright.fabric.failures.faults import Faults, PortOverride
from railwright.fabric.measures.headroom import PFC_RESERVE_BYTES
from railwright.fabric.network import Network

_PER_LINK = (
    "ecn_kmin",
    "ecn_kmax",
    "ecn_pmax",
    "lossless_priorities",
    "link_pause",
    "pause_alpha",
    "watchdog_ps",
    "headroom",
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
    lossless = columns.pop("lossless_priorities").astype(np.int32)
    reserved_bytes = (columns["headroom"] + PFC_RESERVE_BYTES) * np.bitwise_count(lossless)
    return replace(protocol, lossless_priorities=lossless, reserved_bytes=reserved_bytes, **columns)  # type: ignore[arg-type]


def _values(override: PortOverride, network: Network) -> dict[str, float | None]:
    values = {
        "ecn_kmin": override.kmin,
        "ecn_kmax": override.kmax,
        "ecn_pmax": override.pmax,
        "pause_alpha": override.pause_alpha,
        "watchdog_ps": override.watchdog_s and override.watchdog_s * PS,
        "headroom": override.headroom_bytes,
    }
    if override.link_pause:
        return values | {"lossless_priorities": 1, "link_pause": 1}
    if override.lossless is not None:
        return values | {"lossless_priorities": priority_bits(network, override.lossless), "link_pause": 0}
    return values
