import numpy as np
import pytest
from support import HOP_S, LINE, leaf_spine
from support.packets import (
    HEADER,
    MTU,
    PACKET_S,
    SIZED,
    UNCONTROLLED,
    incast,
    network,
    run_packets,
    star,
    with_priorities,
)

from railwright.errors import InputError

WIRE = MTU + HEADER
PLAIN = UNCONTROLLED | SIZED


@pytest.mark.parametrize("kind", ["roce", "uet", "infiniband"])
def test_a_lone_flow_is_stored_and_forwarded(tmp_path, kind):
    built = network(tmp_path, leaf_spine(2, 1, 1), {"kind": kind} | SIZED, switch={"latency": "500ns"})
    trace, one_way_s = run_packets(built, [(0, 1, 100 * MTU, 1.0)]), 4 * HOP_S + 3 * 500e-9
    assert trace.delivered_s[0] - 1 == pytest.approx(one_way_s + (100 + 3) * PACKET_S, abs=1e-10)
    assert trace.acknowledged_s[0] - trace.delivered_s[0] == pytest.approx(one_way_s + 4 * HEADER / LINE, abs=1e-10)
    assert (trace.packets.counters["packets"], trace.packets.counters["packet_hops"]) == (100, 400)


def test_two_senders_leave_half_their_data_in_the_queue(tmp_path):
    trace = run_packets(network(tmp_path, star(3), PLAIN), incast(2, 1000 * MTU))
    assert trace.packets.links.peak_queue_bytes.max() == pytest.approx(1000 * WIRE, abs=WIRE)
    assert trace.delivered_s.max() == pytest.approx(2 * HOP_S + 2001 * PACKET_S)


def test_hundreds_of_busy_ports_on_one_switch_each_keep_their_time(tmp_path):
    # More than its ring of events holds.
    start_s = np.random.default_rng(1).integers(0, 100, 200) * 1e-9
    flows = [(3 * at + sender, 3 * at, 20 * MTU, start) for at, start in enumerate(start_s) for sender in (1, 2)]
    built = network(tmp_path, star(600), PLAIN | {"pfc": False})
    delivered_s = np.sort(run_packets(built, flows).delivered_s)
    last_s = start_s + 2 * HOP_S + 41 * PACKET_S
    assert delivered_s == pytest.approx(np.sort([*last_s, *last_s - PACKET_S]), abs=1e-11)


def test_marks_follow_the_red_curve(tmp_path):
    # The queue rises evenly to 4,000 packets and falls back: a quarter of the packets see none of the ramp, half see
    # it at 20% on average, and a quarter are past it.
    transport = PLAIN | {"ecn": {"kmin": 1000 * WIRE, "kmax": 3000 * WIRE, "pmax": 0.4}, "pfc": False}
    trace = run_packets(network(tmp_path, star(3), transport), incast(2, 4000 * MTU))
    assert trace.packets.counters["ecn_marks"] == pytest.approx(8000 * (0.5 * 0.2 + 0.25), rel=0.03)


def test_a_strict_priority_does_not_notice_the_others(tmp_path):
    built = network(tmp_path, star(3), PLAIN | {"pfc": False})
    trace = run_packets(built, with_priorities(built, [(1, 0, 1000 * MTU, 0, 3), (2, 0, 1000 * MTU, 0, 7)]))
    assert trace.delivered_s - 2 * HOP_S == pytest.approx([2001 * PACKET_S, 1001 * PACKET_S], abs=1.1 * PACKET_S)


@pytest.mark.parametrize("senders", [(1, 2), (1, 1)], ids=["at a switch", "at a NIC"])
def test_weighted_priorities_share_by_weight(tmp_path, senders):
    built = network(tmp_path, star(3), PLAIN | {"pfc": False, "scheduling": {"weights": [1, 1, 1, 3, 1, 1, 1, 1]}})
    rows = [(senders[0], 0, 3000 * MTU, 0, 3), (senders[1], 0, 3000 * MTU, 0, 0)]
    trace = run_packets(built, with_priorities(built, rows))
    assert trace.delivered_s - 2 * HOP_S == pytest.approx([4000 * PACKET_S, 6000 * PACKET_S], rel=0.01)


@pytest.mark.parametrize("congested", [1, 3])
def test_dynamic_thresholds_give_each_of_n_queues_one_part_in_n_plus_one(tmp_path, congested):
    built = network(tmp_path, star(9), PLAIN | {"pfc": False, "recovery": "selective"}, switch={"buffer": "1MB"})
    rows = [(3 * at + sender, 3 * at, 600 * MTU, 0) for at in range(congested) for sender in (1, 2)]
    peaks = np.sort(run_packets(built, rows).packets.links.peak_queue_bytes)
    assert peaks[-congested] == pytest.approx(1e6 / (congested + 1), rel=0.02)


def test_pfc_holds_each_of_n_ports_near_one_part_in_n_plus_one_over_alpha(tmp_path):
    transport = PLAIN | {"pfc": {"alpha": 0.25, "headroom": "120kB"}}
    trace = run_packets(network(tmp_path, star(5), transport, switch={"buffer": "30MB"}), incast(4, 10_000 * MTU))
    pool, links = 30e6 - 5 * (120e3 + 4096), trace.packets.links
    assert links.peak_queue_bytes.max() == pytest.approx(4 * pool / (4 + 4), rel=0.03)
    assert trace.delivered_s.max() == pytest.approx(40_000 * PACKET_S, rel=0.005)
    assert np.count_nonzero(links.paused_s) == np.count_nonzero(links.pause_frames) == 4


@pytest.mark.parametrize(("headroom", "drops"), [(85_000, True), (104_000, False)])
def test_headroom_must_hold_the_round_trip_of_a_pause(tmp_path, headroom, drops):
    # 2 µs at 400G is 100 kB, of which the slow way out drains next to nothing.
    links = [("h0", "s", 1), ("h1", "s", 400)]
    built = network(tmp_path, links, PLAIN | {"pfc": {"headroom": headroom}}, switch={"buffer": "2MB"})
    counters = run_packets(built, incast(1, 500 * MTU)).packets.counters
    assert (counters["lossless_drops"] > 0, counters["retransmits"] > 0) == (drops, drops)


def test_a_pause_stops_only_its_own_priority(tmp_path):
    built = network(tmp_path, [("h0", "s", 10), ("h1", "s", 400), ("h2", "s", 400)], PLAIN, switch={"buffer": "2MB"})
    rows = [(1, 0, 2000 * MTU, 0, 3), (1, 2, 100 * MTU, 50e-6, 3), (1, 2, 100 * MTU, 50e-6, 0)]
    _, same, other = run_packets(built, with_priorities(built, rows)).delivered_s - 50e-6
    assert other == pytest.approx(2 * HOP_S + 101 * PACKET_S)
    assert same > 10 * other


def test_headroom_that_fills_the_buffer_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"the buffer of leaf0, 1 MB, has no room.*switch\.buffer"):
        run_packets(network(tmp_path, star(12), "roce", switch={"buffer": "1MB"}), incast(1, 1))


def test_credits_allow_one_buffer_per_round_trip(tmp_path):
    built = network(tmp_path, star(2), {"kind": "infiniband", "lane_buffer": 8 * WIRE} | SIZED)
    trace = run_packets(built, incast(1, 800 * MTU))
    assert trace.delivered_s[0] == pytest.approx(100 * (2 * HOP_S + PACKET_S), rel=0.01)


def test_trimming_bounds_the_queue_and_costs_one_resend_each(tmp_path):
    transport = {"kind": "uet", "queue": 40 * WIRE, "mtu": MTU, "header": 64}
    packets = run_packets(network(tmp_path, star(9), transport), incast(8, 500 * MTU)).packets
    counters = packets.counters
    assert counters["trims"] == counters["retransmits"] > 0 == counters["drops"] == counters["timeouts"]
    assert packets.links.peak_queue_bytes.max() < 1.1 * 40 * WIRE


def test_a_burst_in_a_long_run_is_seen_at_its_height_and_width(tmp_path):
    steady = [(1, 0, 10 * MTU, at * 1e-4) for at in range(3000)]
    burst = [(sender, 0, 400 * MTU, 0.15005) for sender in (1, 2)]
    series = run_packets(network(tmp_path, star(3), PLAIN), steady + burst).packets.series[0]
    assert len(series.edges_s) <= 2048
    assert series.sent_bytes.sum() == (30_000 + 800) * MTU
    assert series.queue_bytes.max() == pytest.approx(400 * WIRE, abs=WIRE)
    assert np.diff(series.edges_s)[series.queue_bytes > 200 * WIRE].sum() == pytest.approx(400 * PACKET_S, abs=2.1e-6)
