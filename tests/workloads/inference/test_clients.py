import numpy as np
import pytest

from railwright.formats.request_trace import RequestTrace
from railwright.workloads.inference.clients import Clients

RTT_S = 0.1
PAYLOAD, FRAME = 1448, 1538


def delays(packets=1, answer=2, count=1, **keys):
    """For prompts of so many full packets without a tunnel."""
    trace = RequestTrace(np.zeros(count), np.full(count, packets), np.full(count, answer))
    clients = Clients(**{"rtt": RTT_S, "speed": "1000T", "prompt_token": PAYLOAD} | keys)
    return clients.delays(trace, np.random.default_rng(1))


def test_a_prompt_takes_half_a_round_trip_and_its_time_on_the_wire():
    assert delays(1000, speed="10M").upload_s == pytest.approx(RTT_S / 2 + 1000 * FRAME * 8 / 1e7)


def test_a_tunnel_takes_its_overhead_from_every_packet():
    plain, tunnelled = (delays(10**5, speed="10M", rtt=0, tunnel=tunnel).upload_s for tunnel in (None, "wireguard"))
    assert tunnelled / plain == pytest.approx(PAYLOAD / (PAYLOAD - 60), rel=1e-4)


@pytest.mark.parametrize(("packets", "windows"), [(10, 1), (11, 2), (30, 2), (31, 3), (71, 4)])
def test_a_new_connection_shakes_hands_twice_and_starts_slowly(packets, windows):
    assert delays(packets, connection="new").upload_s == pytest.approx((2 + windows - 0.5) * RTT_S)


def test_jitter_has_an_exponential_tail():
    late_s = delays(count=100_000, jitter="10ms").first_token_s - RTT_S / 2
    assert (late_s.mean(), np.quantile(late_s, 0.99)) == pytest.approx((0.01, 0.01 * np.log(100)), rel=0.03)


def test_a_lost_packet_costs_one_round_trip_if_others_follow_and_else_two():
    lossy = delays(count=200_000, loss=0.1)
    assert lossy.first_token_s.mean() - RTT_S / 2 == pytest.approx(RTT_S * 0.1 / 0.9, rel=0.03)
    assert lossy.upload_s.mean() - RTT_S / 2 == pytest.approx(2 * RTT_S * 0.1 / 0.9, rel=0.03)


def test_loss_holds_a_large_upload_to_the_rate_of_mathis():
    assert 10**5 / delays(10**5, loss=0.01).upload_s == pytest.approx(1.22 / RTT_S / np.sqrt(0.01), rel=0.01)


def test_a_slow_link_paces_the_answer():
    assert delays(answer=101, answer_token=PAYLOAD, speed="1M").stream_s == pytest.approx(100 * FRAME * 8 / 1e6)
