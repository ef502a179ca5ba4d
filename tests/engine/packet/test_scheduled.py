"""The scheduled fabric, against closed forms."""

import numpy as np
import pytest
from support import HOP_S, LINE, cluster, fabric, flow_schedule, leaf_spine, run
from support.packets import MTU, PACKET_S, SIZED, incast, network, run_packets, star, with_priorities

from railwright.design import load
from railwright.errors import InputError
from railwright.fabric.failures.settings import with_failures

SCHEDULED = {"kind": "scheduled"} | SIZED


def test_a_packet_waits_for_its_request_and_grant_to_cross_the_fabric(tmp_path):
    built = network(tmp_path, leaf_spine(2, 1, 2), SCHEDULED | {"cell_header": 0})
    far, near = run_packets(built, [(0, 2, MTU, 0), (0, 1, MTU, 1e-3)]).delivered_s
    assert far == pytest.approx(4 * (HOP_S + PACKET_S) + 4 * (HOP_S + 16 / LINE))
    assert near - 1e-3 == pytest.approx(2 * (HOP_S + PACKET_S))


def test_cells_take_their_headers_from_links_between_switches_alone(tmp_path):
    built = network(tmp_path, leaf_spine(2, 1, 2), SCHEDULED | {"cell": 200, "cell_header": 50})
    for dst, stretch in ((1, 1), (2, 1.25)):
        rows = [(0, dst, 40_000 * MTU, 0)]
        for trace in (run(built, flow_schedule(built, rows)), run_packets(built, rows)):
            assert trace.delivered_s[0] == pytest.approx(40_000 * PACKET_S * stretch, rel=0.02)


def test_one_credit_window_arrives_per_round_trip_of_the_fabric(tmp_path):
    built = network(tmp_path, leaf_spine(2, 2, 1), SCHEDULED | {"credit_window": "1us", "credit": 1250})
    loop_s = 4 * HOP_S + 2 * PACKET_S
    assert run_packets(built, [(0, 1, 8000 * MTU, 0)]).delivered_s[0] == pytest.approx(200 * loop_s, rel=0.03)


def test_an_incast_waits_at_ingress_and_spares_other_destinations(tmp_path):
    built = network(tmp_path, leaf_spine(3, 6, 4), SCHEDULED, switch={"buffer": "4MB"})
    rows = [(host, 0, 4000 * MTU, 0) for host in (4, 5, 6, 8, 9, 10)] + [(7, 1, 4000 * MTU, 1e-4)]
    trace, graph = run_packets(built, rows), built.backend.graph
    assert trace.delivered_s[:6].max() == pytest.approx(24_000 * PACKET_S + 8 * HOP_S, rel=0.01)
    assert trace.delivered_s[6] - 1e-4 == pytest.approx(4000 * PACKET_S + 8 * HOP_S, rel=0.02)
    paused = trace.packets.links.pause_frames > 0
    assert sorted(graph.link_src[paused]) == [4, 5, 6, 8, 9, 10]


def test_credit_is_shared_by_leaf_and_not_by_flow(tmp_path):
    built = network(tmp_path, leaf_spine(3, 4, 3), SCHEDULED)
    trace = run_packets(built, [(host, 0, 4000 * MTU, 0) for host in (3, 4, 5, 6)])
    assert trace.delivered_s[3] == pytest.approx(8000 * PACKET_S + 8 * HOP_S, rel=0.01)


@pytest.mark.parametrize(("scheduling", "share"), [({"weights": [3] + [1] * 7}, 0.75), ({"strict": [0, 6]}, 1)])
def test_credit_follows_the_priorities(tmp_path, scheduling, share):
    built = network(tmp_path, star(3), SCHEDULED | {"scheduling": scheduling})
    trace = run_packets(built, with_priorities(built, [(1, 0, 6000 * MTU, 0, 0), (2, 0, 6000 * MTU, 0, 3)]))
    assert trace.delivered_s[0] == pytest.approx(6000 * PACKET_S / share + 2 * HOP_S, rel=0.01)


def test_all_spines_carry_a_flow_and_unequal_paths_do_not_reorder_it(tmp_path):
    links = [(a, b, 100 if (a, b) == ("leaf1", "spine0") else gbps) for a, b, gbps in leaf_spine(2, 4, 1)]
    rows = [(0, 1, 4000 * MTU, 0)]
    scheduled, plain = (
        run_packets(network(tmp_path, links, transport, load_balancing="spray"), rows)
        for transport in (SCHEDULED, {"kind": "roce"} | SIZED)
    )
    assert scheduled.link_bytes[4:12:2].tolist() == [1000 * MTU] * 4
    assert scheduled.packets.counters["out_of_order"] == 0 < plain.packets.counters["out_of_order"]


def test_a_nic_on_two_planes_fills_both(tmp_path):
    links = [(f"h{host}", f"plane{plane}", 400) for host in range(2) for plane in range(2)]
    trace = run_packets(network(tmp_path, links, SCHEDULED), [(0, 1, 8000 * MTU, 0)])
    assert trace.delivered_s[0] == pytest.approx(4000 * PACKET_S + 2 * HOP_S, rel=0.01)


def test_a_lossy_priority_drops_at_ingress_and_is_recovered(tmp_path):
    transport = SCHEDULED | {"pfc": {"priorities": [1]}, "recovery": "selective"}
    built = network(tmp_path, leaf_spine(2, 2, 3), transport, switch={"buffer": "1MB"})
    trace = run_packets(built, incast(5, 1000 * MTU))
    assert trace.packets.counters["drops"] > 0 == trace.packets.counters["pause_frames"]
    assert np.isfinite(trace.delivered_s).all()


@pytest.mark.parametrize(
    "balancer", ["ecmp", "destination", "flowlet", "reps", "multipath", {"entropy": 8, "kind": "spray"}]
)
def test_balancers_that_hash_are_refused(balancer):
    with pytest.raises(InputError, match="spray cells themselves"):
        fabric(cluster(8, transport="scheduled", load_balancing=balancer))


def test_wiring_that_cannot_be_scheduled_is_refused(tmp_path):
    with pytest.raises(InputError, match="h1 has 2"):
        network(tmp_path, [*leaf_spine(2, 1, 1), ("h1", "leaf0", 400)], "scheduled")
    with pytest.raises(InputError, match="needs switches"):
        fabric(cluster(8, transport="scheduled", topology={"kind": "torus", "dims": [2, 4]}))


def test_pauses_turn_cells_away_from_a_spine_with_a_slow_way_down(tmp_path):
    links = [(a, b, 100 if (a, b) == ("leaf1", "spine0") else gbps) for a, b, gbps in leaf_spine(2, 4, 4)]
    rows = [(host, 4 + host, 10_000 * MTU, 0) for host in range(4)]
    trace = run_packets(network(tmp_path, links, SCHEDULED | {"cell_header": 0}), rows)
    # All links together carry 13/16 of what is offered. With equal shares it would be a quarter.
    assert 16 / 13 < trace.delivered_s.max() / (10_000 * PACKET_S) < 2


@pytest.mark.parametrize("seed", range(4))
def test_any_lost_request_grant_or_packet_is_made_good(tmp_path, seed):
    built = network(tmp_path, leaf_spine(2, 2, 2), SCHEDULED | {"recovery": "selective", "timeout": "300us"})
    built = with_failures(built, load({"failures": [{"kind": "loss", "rate": 0.2}]}).failures, seed)
    trace = run_packets(built, [(0, 2, 1, 0), (1, 2, 200 * MTU, 0), (3, 0, 5 * MTU, 0)], seed)
    assert np.isfinite(trace.acknowledged_s).all()
    assert trace.packets.counters["lost"] > 100


def test_the_watchdog_frees_senders_from_a_host_that_pauses_without_end(tmp_path):
    storm = load({"failures": [{"kind": "pause_storm", "host": "h0", "until": "5ms"}]}).failures
    rows = [(2, 0, 4000 * MTU, 0), (2, 1, 4000 * MTU, 0)]
    victim_s = []
    for watchdog in ("100us", "1s"):
        transport = SCHEDULED | {"pfc": {"watchdog": watchdog}}
        built = network(tmp_path, leaf_spine(2, 2, 2), transport, switch={"buffer": "4MB"})
        victim_s.append(run_packets(with_failures(built, storm, 1), rows).delivered_s[1])
    assert victim_s[0] < 5e-4 < 5e-3 < victim_s[1]
