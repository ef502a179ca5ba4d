"""How much arrives at a real port after it sends a pause, whatever is at the far end."""

import math
from functools import lru_cache

from railwright.catalog import Switch

FIBRE_M_PER_S = 1.98e8
QUANTUM_BYTES = SMALLEST_PACKET_BYTES = 64
GRAIN_BYTES = 1024
PREAMBLE_AND_GAP_BYTES = 20
PHY_DELAY_BYTES = 819
RESPONSE_QUANTA = {1e9: 2, 10e9: 67, 25e9: 80, 40e9: 118, 50e9: 147, 100e9: 394, 200e9: 453, 400e9: 905, math.inf: 905}
"""By speed, how late a port may obey a pause. From IEEE 802.3 31B.3.7, as SONiC's buffer manager applies it."""


def least_headroom_bytes(speed_bps: float, cable_m: float, mtu: int) -> float:
    """The cable there and back, and the packet that the far end has begun."""
    return mtu + 2 * cable_m / FIBRE_M_PER_S * speed_bps / 8


@lru_cache(maxsize=256)
def worst_headroom_bytes(speed_bps: float, cable_m: float, mtu: int) -> float:
    """Also the packet that the pause waits behind, and the slowest answer. It leaves out waste in the chip's cells."""
    quanta = next(quanta for up_to_bps, quanta in RESPONSE_QUANTA.items() if speed_bps <= up_to_bps)
    return least_headroom_bytes(speed_bps, cable_m, mtu) + mtu + QUANTUM_BYTES * quanta + PHY_DELAY_BYTES


def chip_headroom_bytes(speed_bps: float, cable_m: float, mtu: int, switch: Switch) -> float:
    """If only the smallest packets arrive, and each takes a cell. Both rules follow the tables that SONiC ships."""
    delay_bytes = switch.pause_delay * speed_bps / 8
    worst = worst_headroom_bytes(speed_bps, cable_m, mtu) + delay_bytes
    if switch.cell is None:
        return worst
    if switch.headroom_rule == "broadcom":
        on_the_wire = least_headroom_bytes(speed_bps, cable_m, mtu) + mtu + delay_bytes
        return math.ceil(on_the_wire / (SMALLEST_PACKET_BYTES + PREAMBLE_AND_GAP_BYTES)) * switch.cell
    # A packet just over one cell takes two, which wastes more if cells are small.
    waste = max(switch.cell / SMALLEST_PACKET_BYTES, 2 * switch.cell / (switch.cell + 1))
    return (math.ceil((worst - mtu) * waste / GRAIN_BYTES) + 1) * GRAIN_BYTES
