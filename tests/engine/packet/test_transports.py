import numpy as np
import pytest
from support import LINE, cluster, fabric, leaf_spine, simulate
from support.packets import MTU, PACKET_S, SIZED, UNCONTROLLED, incast, network, run_packets, star

from railwright.fabric.measures.paths import path_properties


def across(hosts, size):
    return [(host, hosts + host, size, 0) for host in range(hosts)]


@pytest.mark.parametrize("speed", [25, 400, 800])
@pytest.mark.parametrize("transport", ["roce", "infiniband", "uet", {"kind": "uet", "congestion_control": "rccc"}])
@pytest.mark.parametrize("senders", [4, 24])
def test_untouched_defaults_ride_out_an_incast(transport, speed, senders):
    design = cluster(senders + 1, transport=transport, link={"speed": f"{speed}G"})
    workload = {"kind": "flows", "pattern": "incast", "size": 240_000 * max(speed, 100) // senders}
    fluid, packets = (simulate(design, workload, engine=engine) for engine in ("flow", "packet"))
    assert 1 <= packets.time_s / fluid.time_s < 1.3
    assert packets.counters["drops"] == packets.counters["timeouts"] == 0


def test_uets_defaults_are_those_of_the_reference_simulator():
    # As uet-htsim prints them for a three-tier 400G fat tree with 1 µs links.
    transport = {"kind": "uet", "mtu": 4086, "header": 64}
    backend = fabric(cluster(128, switch={"ports": 8, "latency": 0}, transport=transport)).backend
    tuned = backend.transport.with_defaults(path_properties(backend))
    assert (tuned.queue, tuned.ecn.kmin, tuned.ecn.kmax) == (626_650, 128_650, 502_150)
    assert tuned.congestion_control.target_delay == pytest.approx(9.37926e-6)


def test_dcqcn_keeps_an_incast_out_of_pfc(tmp_path):
    controlled, uncontrolled = (
        run_packets(network(tmp_path, star(9), transport), incast(8, 8 * 10**6)).packets
        for transport in ("roce", UNCONTROLLED)
    )
    assert controlled.counters["pause_frames"] == 0 < uncontrolled.counters["pause_frames"]
    assert controlled.links.peak_queue_bytes.max() < uncontrolled.links.peak_queue_bytes.max() / 2


@pytest.mark.parametrize(("recovery", "rate"), [({}, 0.5), ({"byte_counter": "10kB"}, 1)])
def test_one_cnp_halves_the_rate_until_an_increase(tmp_path, recovery, rate):
    control = {"kind": "dcqcn", "cnp_interval": "1s", "increase_timer": "1s", "g": 1e-9, "clamp_target_rate": False}
    transport = {"kind": "roce", "ecn": {"kmin": 0, "kmax": 0}, "congestion_control": control | recovery} | SIZED
    trace = run_packets(network(tmp_path, star(3), transport), [(1, 0, 40_000 * MTU, 0), (2, 0, 4 * MTU, 0)])
    assert trace.delivered_s[0] == pytest.approx(40_000 * PACKET_S / rate, rel=0.01)


def test_receivers_send_at_most_one_cnp_per_interval(tmp_path):
    control = {"kind": "dcqcn", "cnp_interval": "10us", "min_rate": "400G"}
    transport = {"kind": "roce", "ecn": {"kmin": 0, "kmax": 0}, "congestion_control": control} | SIZED
    trace = run_packets(network(tmp_path, star(3), transport), incast(2, 2000 * MTU))
    assert trace.packets.counters["cnps"] == 2 * 10  # 4,000 packets take 100 µs.


def test_nscc_holds_the_queue_near_its_target_delay(tmp_path):
    transport = {"kind": "uet", "queue": "2MB", "ecn": {"kmin": "50kB"}, "congestion_control": {"target_delay": "6us"}}
    series = run_packets(network(tmp_path, star(5), transport), incast(4, 20 * 10**6)).packets.series[0]
    settled = (series.edges_s[1:] > 5e-4) & (series.edges_s[1:] < 1e-3)
    assert series.queue_bytes[settled].mean() / LINE == pytest.approx(6e-6, rel=0.25)


def test_rccc_keeps_the_last_queue_short_once_credit_rules(tmp_path):
    transport = {"kind": "uet", "congestion_control": "rccc"}
    trace = run_packets(network(tmp_path, star(9), transport), incast(8, 10 * 10**6))
    series = trace.packets.series[0]
    assert series.queue_bytes[series.edges_s[1:] > 1e-3].max() < 40_000
    assert trace.delivered_s.max() == pytest.approx(80e6 * (4222 / 4096) / (0.99 * LINE), rel=0.01)


def test_go_back_n_resends_the_window_and_selective_repeat_the_loss(tmp_path):
    back, selective = (
        run_packets(
            network(tmp_path, star(3), UNCONTROLLED | {"pfc": False, "recovery": recovery}, switch={"buffer": "200kB"}),
            [(2, 0, 10**7, 0), (1, 0, 120_000, 0)],
        ).packets.counters
        for recovery in ("go_back_n", "selective")
    )
    assert selective["retransmits"] == selective["drops"] > 0
    assert back["retransmits"] > back["drops"] + 4e-6 * LINE / 4178


def test_a_lost_last_packet_is_found_by_the_timeout(tmp_path):
    transport = {"kind": "uet", "trimming": False, "queue": 1, "timeout": "100us"} | SIZED
    trace = run_packets(network(tmp_path, star(4), transport), incast(3, MTU))
    assert np.sort(trace.delivered_s) == pytest.approx(
        2e-6 + np.array([2 * PACKET_S, 3 * PACKET_S, 1e-4 + 2 * PACKET_S])
    )


@pytest.mark.parametrize("balancer", ["spray", "adaptive", "destination", "flowlet"])
def test_these_balancers_fill_a_non_blocking_fabric(tmp_path, balancer):
    built = network(tmp_path, leaf_spine(2, 8, 8), {"kind": "infiniband"} | SIZED, load_balancing=balancer)
    assert run_packets(built, across(8, 4000 * MTU)).delivered_s.max() == pytest.approx(
        4000 * PACKET_S + 4e-6, rel=0.03
    )


def test_destination_tables_carry_any_shift_without_a_collision():
    # The defining property of d-mod-k routing on a full fat tree.
    design = cluster(128, switch={"ports": 8}, load_balancing="destination")
    built = fabric(design)
    for shift in (1, 5, 16, 77):
        assert run_packets(built, [(at, (at + shift) % 128, 100, 0) for at in range(128)]).link_bytes.max() == 100


def test_balancers_that_see_load_avoid_a_slow_spine(tmp_path):
    links = [(a, b, 100 if b == "spine0" else gbps) for a, b, gbps in leaf_spine(2, 4, 3)]
    time_s = {
        balancer: run_packets(
            network(tmp_path, links, "uet", load_balancing=balancer), across(3, 2 * 10**7)
        ).delivered_s.max()
        for balancer in ("spray", "reps", "adaptive")
    }
    assert 4e-4 < time_s["adaptive"] < time_s["reps"] < 0.85 * time_s["spray"]


def test_reordering_costs_nothing_unless_the_nic_needs_order(tmp_path):
    links = [(a, b, 200 if b == "spine0" else gbps) for a, b, gbps in leaf_spine(2, 4, 1)]
    placed, ordered = (
        run_packets(network(tmp_path, links, {"kind": "roce"} | recovery, load_balancing="spray"), across(1, 10**6))
        for recovery in ({}, {"recovery": "go_back_n"})
    )
    assert placed.packets.counters["out_of_order"] > 0 == placed.packets.counters["retransmits"]
    assert ordered.delivered_s[0] > 3 * placed.delivered_s[0]


def test_flowlets_move_only_after_a_gap(tmp_path):
    links = [("h0", "leaf0", 10), *leaf_spine(2, 4, 1)[1:]]  # Packets leave h0 1 µs apart.
    used = [
        np.count_nonzero(
            run_packets(
                network(tmp_path, links, {"kind": "roce"} | SIZED, load_balancing={"kind": "flowlet", "gap": gap}),
                across(1, 100 * MTU),
            ).link_bytes[4:12]
        )
        for gap in ("1.1us", "0.9us")
    ]
    assert used == [1, 4]


def test_a_flow_sprayed_by_its_nic_fills_both_of_its_links(tmp_path):
    links = [(f"h{host}", f"plane{plane}", 400) for host in range(2) for plane in range(2)]
    trace = run_packets(network(tmp_path, links, {"kind": "uet"} | SIZED), across(1, 8000 * MTU))
    assert trace.delivered_s[0] == pytest.approx(4000 * PACKET_S + 2e-6, rel=0.02)


def test_rccc_finishes_although_last_acknowledgements_are_lost():
    # Data on priority 7 starves the acknowledgements on 6 until their queues overflow.
    transport = {"kind": "uet", "congestion_control": "rccc", "priority": 7}
    design = {"cluster": {"gpus": 32, "server": "bare"}}
    design["networks"] = {"backend": {"topology": "torus", "transport": transport}}
    result = simulate(design, {"kind": "flows", "pattern": "all_to_all", "size": "100kB"}, engine="packet")
    assert result.counters["drops"] > 0
    assert result.time_s < 1e-3
