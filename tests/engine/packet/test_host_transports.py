"""TCP, TTPoE, SRD and control by round-trip time, against closed forms."""

import numpy as np
import pytest
from support import HOP_S, LINE, cluster, custom, flow_schedule, flow_table, leaf_spine, outcome, run, simulate
from support.packets import MTU, PACKET_S, SIZED, incast, network, run_packets, star

from railwright.design import load
from railwright.fabric.failures.settings import with_failures

RTT_S = 4 * HOP_S + 2 * PACKET_S + 2 * 250 / LINE  # through one switch


def on_both_engines(built, rows):
    return [trace.delivered_s.max() for trace in (run(built, flow_schedule(built, rows)), run_packets(built, rows))]


def settled_queue_s(trace, since_s, until_s):
    series = trace.packets.series[0]
    settled = (series.edges_s[1:] > since_s) & (series.edges_s[1:] < until_s)
    return series.queue_bytes[settled].mean() / LINE


def test_tcp_pays_its_stack_at_both_ends(tmp_path):
    built = network(tmp_path, star(2), {"kind": "tcp", "stack_latency": "7us"})
    assert on_both_engines(built, [(0, 1, 1, 0)]) == pytest.approx([2 * 7e-6 + 2 * HOP_S] * 2, abs=5e-9)


@pytest.mark.parametrize("connections", [1, 4])
def test_each_tcp_connection_runs_at_one_cores_rate(tmp_path, connections):
    balancer = {"kind": "ecmp", "queue_pairs": connections}
    built = network(tmp_path, star(2), {"kind": "tcp", "core_rate": "20G"}, load_balancing=balancer)
    assert on_both_engines(built, [(0, 1, 10**8, 0)]) == pytest.approx([0.04 / connections] * 2, rel=0.003)


def test_slow_start_doubles_the_window_each_round_trip(tmp_path):
    transport = {"kind": "tcp", "core_rate": "400G", "stack_latency": 0, "initial_window": 1} | SIZED
    trace = run_packets(network(tmp_path, star(2), transport), [(0, 1, (1 + 2 + 4 + 8 + 1) * MTU, 0)])
    assert trace.acknowledged_s[0] == pytest.approx(5 * RTT_S, rel=1e-3)


def test_dctcp_holds_the_queue_at_its_threshold_and_the_link_full(tmp_path):
    transport = {"kind": "tcp", "core_rate": "400G", "stack_latency": 0, "ecn": {"kmin": "100kB"}} | SIZED
    trace = run_packets(network(tmp_path, star(5), transport), incast(4, 20_000 * MTU))
    assert settled_queue_s(trace, 5e-4, 1.5e-3) * LINE == pytest.approx(100e3, rel=0.1)
    series = trace.packets.series[0]
    settled = (series.edges_s[:-1] > 5e-4) & (series.edges_s[1:] < 1.5e-3)
    assert series.sent_bytes[settled].sum() / np.diff(series.edges_s)[settled].sum() == pytest.approx(
        MTU / PACKET_S, rel=0.002
    )


@pytest.mark.parametrize("kind", ["tcp", "srd"])
def test_later_packets_show_just_what_was_lost(tmp_path, kind):
    hosts = {"core_rate": "400G", "initial_window": 200, "ecn": False} if kind == "tcp" else {}
    links = [("h0", "leaf0", 400), ("h1", "leaf0", 300)]
    built = network(tmp_path, links, {"kind": kind} | SIZED | hosts, switch={"buffer": "60kB"})
    counters = run_packets(built, [(0, 1, 600 * MTU, 0)]).packets.counters
    assert counters["retransmits"] == counters["drops"] > 10 * counters["timeouts"]


@pytest.mark.parametrize("flows", [1, 4])
def test_a_ttpoe_nic_sends_one_buffer_per_round_trip(tmp_path, flows):
    built = network(tmp_path, star(5), {"kind": "ttpoe", "transmit_buffer": 40 * MTU} | SIZED)
    trace = run_packets(built, [(0, 1 + peer, 40_000 * MTU // flows, 0) for peer in range(flows)])
    assert trace.delivered_s.max() == pytest.approx(1000 * RTT_S, rel=0.06)


@pytest.mark.parametrize("op", ["all_reduce", "all_to_all"])
@pytest.mark.parametrize(
    "transport", ["tcp", {"kind": "ttpoe", "transmit_buffer": "60kB"}, "srd", "scheduled"], ids=str
)
def test_the_engines_agree_on_collectives(transport, op):
    design, workload = cluster(4, transport=transport), {"kind": "collective", "op": op, "sizes": ["32MB"]}
    fluid, packets = (simulate(design, workload, engine=engine).time_s for engine in ("flow", "packet"))
    assert packets == pytest.approx(fluid, rel=0.12)


def test_ttpoe_queues_all_that_the_senders_buffers_hold_beyond_the_wire(tmp_path):
    built = network(tmp_path, star(5), {"kind": "ttpoe", "transmit_buffer": 400 * MTU} | SIZED)
    trace = run_packets(built, incast(4, 4000 * MTU))
    assert settled_queue_s(trace, 1e-4, 3e-4) == pytest.approx(1600 * PACKET_S - RTT_S, rel=0.02)


@pytest.mark.parametrize("target_s", [3e-6, 10e-6])
@pytest.mark.parametrize("transport", [{"kind": "roce", "ecn": False}, {"kind": "srd"}], ids=str)
def test_delay_control_holds_the_queue_near_its_target(tmp_path, transport, target_s):
    control = {"congestion_control": {"kind": "rtt", "target_delay": target_s}}
    trace = run_packets(network(tmp_path, star(5), transport | SIZED | control), incast(4, 20_000 * MTU))
    assert settled_queue_s(trace, 5e-4, 1.5e-3) == pytest.approx(target_s, rel=0.2)
    assert trace.delivered_s.max() == pytest.approx(80_000 * PACKET_S, rel=0.02)
    assert trace.packets.counters["pause_frames"] == trace.packets.counters["drops"] == 0


def test_multipath_leaves_a_slow_spine_that_blind_spraying_keeps_using(tmp_path):
    links = [(a, b, 25 if (a, b) == ("leaf1", "spine0") else gbps) for a, b, gbps in leaf_spine(2, 4, 1)]
    shares = []
    for balancer in ("multipath", {"kind": "spray", "entropy": 64}):
        built = network(tmp_path, links, "srd", load_balancing=balancer)
        slow = built.backend.graph.link_bps == 25e9
        shares.append(np.sum(run_packets(built, [(0, 1, 10**8, 0)]).link_bytes[slow]) / 1e8)
    assert shares[0] < 0.08 < 0.2 < shares[1]


def test_srd_leaves_a_dead_spine_long_before_routes_do(tmp_path):
    dies = load({"failures": [{"kind": "switch_down", "switch": "spine0", "at": "50us", "convergence": "1s"}]}).failures
    built = with_failures(network(tmp_path, leaf_spine(2, 4, 1), "srd"), dies, 1)
    assert run_packets(built, [(0, 1, 10**8, 0)]).delivered_s[0] < 5e-3  # 2 ms when healthy


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_a_core_that_limits_tcp_is_not_blamed_on_the_fabric(tmp_path, engine):
    design = custom(tmp_path, leaf_spine(2, 2, 1), transport="tcp")
    result = outcome(design, flow_table(tmp_path, [(0, 1, 10**8, 0)]), engine=engine)
    assert all(each.lost_share < 0.01 for each in result.workloads["w"].bottlenecks)
    assert not result.findings
