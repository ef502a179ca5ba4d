"""A chain of quantum repeaters, simulated pair by pair. Nothing here knows of Railwright.

Every pair is a Werner state: a Bell state with weight w, and white noise otherwise. Swapping multiplies the weights of
two pairs, and a qubit that waits in a memory for t multiplies that of its pair by exp(-t / coherence time).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LIGHT_M_PER_S = 2e8
"""In fibre."""
BELL_MEASUREMENT_SUCCESS = 0.5
"""Linear optics tell two of the four Bell states apart."""


@dataclass(frozen=True)
class Chain:
    """Links of equal length between two processors, with a repeater between each two."""

    link_m: float
    link_loss_db: tuple[float, ...]
    """Of each link, from end to end."""
    efficiency: float
    preparation_s: float
    link_fidelity: float
    swap_fidelity: float
    coherence_s: float

    @property
    def repeaters(self) -> int:
        return len(self.link_loss_db) - 1

    @property
    def flight_s(self) -> float:
        """A photon to the middle of a link, and the herald back. Also a message over the whole link."""
        return self.link_m / LIGHT_M_PER_S

    @property
    def attempt_s(self) -> float:
        return self.preparation_s + self.flight_s

    @property
    def success(self) -> Floats:
        """Of one attempt on each link. Both photons must arrive, and each crosses half of it."""
        transmission: Floats = 10 ** (-np.array(self.link_loss_db) / 10)
        return BELL_MEASUREMENT_SUCCESS * self.efficiency**2 * transmission

    @property
    def fresh_weight(self) -> float:
        """Of a pair between the processors, if no memory decohered."""
        return weight_of(self.link_fidelity) ** (self.repeaters + 1) * weight_of(self.swap_fidelity) ** self.repeaters


def weight_of(fidelity: float) -> float:
    return (4 * fidelity - 1) / 3


def fidelity_of(weight: float) -> float:
    return (3 * weight + 1) / 4


def distribute(chain: Chain, pairs: int, seed: int) -> tuple[float, float]:
    """The time in seconds to deliver so many pairs, one after the other, and their mean fidelity.

    For each pair, all links start together and try until they succeed. A repeater swaps as soon as both of its links
    have, and the pair is delivered when both processors have heard of every swap.
    """
    links = chain.repeaters + 1
    # Geometric, but in floats: NumPy's own draws overflow on a long link.
    draws = np.random.default_rng(seed).standard_exponential((links, pairs))
    attempts = np.floor(draws / -np.log1p(-chain.success)[:, None]) + 1
    heralded_s = attempts * chain.attempt_s

    swapped_s = np.maximum(heralded_s[:-1], heralded_s[1:])
    repeater = np.arange(1, links)
    to_far_end_s = np.maximum(repeater, links - repeater) * chain.flight_s
    delivered_s = np.vstack((heralded_s, swapped_s + to_far_end_s[:, None])).max(axis=0)

    # A qubit decoheres from when it emits its photon until it is swapped or delivered.
    in_flight_s = 2 * links * chain.flight_s
    in_repeaters_s = np.abs(np.diff(heralded_s, axis=0)).sum(axis=0)
    in_processors_s = (delivered_s - heralded_s[0]) + (delivered_s - heralded_s[-1])
    kept = np.exp(-(in_flight_s + in_repeaters_s + in_processors_s) / chain.coherence_s)
    return float(delivered_s.sum()), fidelity_of(chain.fresh_weight * float(kept.mean()))
