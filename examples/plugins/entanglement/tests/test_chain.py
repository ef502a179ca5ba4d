"""The simulation against closed forms, and the Werner algebra against density matrices."""

from dataclasses import replace
from functools import reduce
from math import comb, exp, inf

import numpy as np
import pytest

from railwright_entanglement.chain import Chain, distribute

PAIRS = 200_000
"""A mean wait then has a standard error of 0.22% or less."""
IDEAL = Chain(
    link_m=20_000,
    link_loss_db=(10,),
    efficiency=0.8,
    preparation_s=150e-6,
    link_fidelity=1,
    swap_fidelity=1,
    coherence_s=inf,
)
FLIGHT_S, ATTEMPT_S = 100e-6, 250e-6
P = 0.5 * 0.8**2 * 0.1


def chain(links, **changes):
    return replace(IDEAL, **{"link_loss_db": (10,) * links} | changes)


def wait_s(chain):
    return distribute(chain, PAIRS, seed=1)[0] / PAIRS


def fidelity(chain):
    return distribute(chain, PAIRS, seed=1)[1]


@pytest.mark.parametrize("loss_db", [0, 10, 30, 250])
def test_one_link_takes_a_geometric_number_of_round_trips(loss_db):
    p = 0.5 * 0.8**2 * 10 ** (-loss_db / 10)
    assert wait_s(chain(1, link_loss_db=(loss_db,))) == pytest.approx(ATTEMPT_S / p, rel=0.007)


def test_two_links_take_the_longer_of_two_waits_and_the_news_of_the_swap():
    attempts = (3 - 2 * P) / (P * (2 - P))
    assert wait_s(chain(2)) == pytest.approx(attempts * ATTEMPT_S + FLIGHT_S, rel=0.005)


def test_two_unequal_links():
    # E[max] = E[a] + E[b] - E[min], and the minimum is geometric too.
    p, q = 10 * P, P
    attempts = 1 / p + 1 / q - 1 / (p + q - p * q)
    assert wait_s(chain(2, link_loss_db=(0, 10))) == pytest.approx(attempts * ATTEMPT_S + FLIGHT_S, rel=0.007)


@pytest.mark.parametrize("links", [3, 8])
def test_many_links_take_the_longest_wait(links):
    attempts = sum((-1) ** (k + 1) * comb(links, k) / (1 - (1 - P) ** k) for k in range(1, links + 1))
    assert wait_s(chain(links, link_m=0)) == pytest.approx(attempts * 150e-6, rel=0.005)


def test_the_news_of_a_swap_must_reach_the_farther_processor():
    # On three links, whichever is last ends at a repeater that is two links from one processor.
    slow, instant = chain(3), chain(3, link_m=0, preparation_s=ATTEMPT_S)
    assert wait_s(slow) - wait_s(instant) == pytest.approx(2 * FLIGHT_S)


BELL = np.array([1, 0, 0, 1]) / np.sqrt(2)


def werner(fidelity):
    pure = np.outer(BELL, BELL)
    return fidelity * pure + (1 - fidelity) / 3 * (np.eye(4) - pure)


def swapped(left, right):
    """The outer qubits, once a Bell measurement has found the inner ones in BELL."""
    measure = np.kron(np.kron(np.eye(2), BELL), np.eye(2))
    state = measure @ np.kron(left, right) @ measure.T
    return state / np.trace(state)


@pytest.mark.parametrize("links", [1, 2, 5])
@pytest.mark.parametrize("link_fidelity", [0.25, 0.6, 0.97])
def test_swapping_agrees_with_density_matrices(links, link_fidelity):
    state = reduce(swapped, [werner(link_fidelity)] * links)
    assert fidelity(chain(links, link_fidelity=link_fidelity)) == pytest.approx(BELL @ state @ BELL)


def test_a_noisy_swap():
    assert fidelity(chain(2, swap_fidelity=0.9)) == pytest.approx(0.9)
    assert fidelity(chain(3, swap_fidelity=0.9)) == pytest.approx(0.9**2 + 0.1**2 / 3)


def test_on_one_link_both_qubits_decay_until_the_herald_arrives():
    expected = 1 / 4 + 3 / 4 * exp(-2 * FLIGHT_S / 1e-3)
    assert fidelity(chain(1, coherence_s=1e-3)) == pytest.approx(expected)


@pytest.mark.parametrize("coherence_s", [2e-3, 20e-3, 200e-3])
def test_on_two_links_the_first_pair_decays_until_the_second_is_made(coherence_s):
    # Both qubits of the first pair wait for d attempts, where P(d) = p / (2 - p) for 0 and twice that times q^d above.
    q, x = 1 - P, exp(-2 * ATTEMPT_S / coherence_s)
    waiting = P / (2 - P) * (1 + q * x) / (1 - q * x)
    # Four qubits wait for their heralds, and two for the news of the swap.
    expected = 1 / 4 + 3 / 4 * waiting * exp(-6 * FLIGHT_S / coherence_s)
    assert fidelity(chain(2, coherence_s=coherence_s)) == pytest.approx(expected, abs=0.0015)
