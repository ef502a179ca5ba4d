import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HOP_S, LINE, cluster, custom, fabric, flow_schedule, leaf_spine, run, spread_loads
from support.max_min import finish_times
from support.strategies import fat_trees, flow_rows, link_tables, topologies


@given(links=link_tables(), balancer=st.sampled_from(["spray", "adaptive"]), data=st.data())
def test_spread_flows_finish_when_the_plain_solver_says(tmp_path_factory, links, balancer, data):
    built = fabric(custom(tmp_path_factory.mktemp("mesh"), links, link={"delay": 0}, load_balancing=balancer))
    graph, rows = built.backend.graph, data.draw(flow_rows(built.servers.gpus))
    weights = np.array([spread_loads(graph, src, dst, balancer == "adaptive") for src, dst, *_ in rows])
    _, _, sizes, starts = np.array(rows).T

    trace = run(built, flow_schedule(built, rows))
    np.testing.assert_allclose(trace.delivered_s, finish_times(weights, graph.link_bps / 8, sizes, starts), rtol=1e-8)
    np.testing.assert_allclose(trace.link_bytes, sizes @ weights)


@given(design=fat_trees(load_balancing="spray") | topologies(load_balancing="spray"), data=st.data())
def test_bundling_alike_links_changes_no_load(design, data):
    built = fabric(design)
    servers, graph = built.servers, built.backend.graph
    rows = data.draw(flow_rows(servers.gpus, max_size=6))
    expected = np.zeros(graph.links)
    for src, dst, size, _ in rows:
        (relay,) = built.last_local_hop(np.array([src]), np.array([dst]), False)
        expected += size * spread_loads(graph, servers.nic(relay), servers.nic(dst))
    np.testing.assert_allclose(
        run(built, flow_schedule(built, rows)).link_bytes[built.links_of(built.backend)], expected
    )


def test_a_lone_flow_pays_for_headers_and_for_storing_a_packet_at_each_switch(tmp_path):
    transport = {"kind": "roce", "mtu": 1000, "header": 250}
    built = fabric(custom(tmp_path, leaf_spine(2, 1, 1), transport=transport, switch={"latency": "500ns"}))
    trace = run(built, flow_schedule(built, [(0, 1, 1e6, 2.0)]))
    one_way_s = 4 * HOP_S + 3 * 500e-9
    assert trace.delivered_s[0] - 2 == pytest.approx((1e6 + 3 * 1000) * 1.25 / LINE + one_way_s)
    assert trace.acknowledged_s[0] - trace.delivered_s[0] == pytest.approx(one_way_s)


def test_sizes_and_times_go_past_32_bits():
    built = fabric(cluster(2))
    assert run(built, flow_schedule(built, [(0, 1, 2**45, 0)])).delivered_s[0] == pytest.approx(2**45 / LINE)


def test_ecmp_fills_uplinks_as_balls_fill_bins(tmp_path):
    # 16 flows over 16 uplinks leave each one idle with probability (15/16)^16.
    built = fabric(custom(tmp_path, leaf_spine(2, 16, 16), load_balancing="ecmp"))
    schedule = flow_schedule(built, [(host, 16 + host, 1e6, 0) for host in range(16)])
    uplinks = slice(64, 96, 2)
    idle = np.mean([run(built, schedule, seed).link_bytes[uplinks] == 0 for seed in range(200)])
    assert idle == pytest.approx((15 / 16) ** 16, abs=0.02)


def test_switches_hash_independently_so_no_core_link_is_left_idle():
    built = fabric(cluster(128, switch={"ports": 8}, load_balancing="ecmp"))
    rows = [(src, (src + 16 * shift) % 128, 1e6, 0) for src in range(128) for shift in range(1, 8)] * 4
    assert run(built, flow_schedule(built, rows)).link_bytes.min() > 0


def test_queue_pairs_split_a_flow_evenly(tmp_path):
    built = fabric(custom(tmp_path, leaf_spine(2, 64, 1), load_balancing={"kind": "ecmp", "queue_pairs": 4}))
    uplinks = run(built, flow_schedule(built, [(0, 1, 4e6, 0)])).link_bytes[4:132:2]
    assert uplinks.sum() == 4e6
    assert np.count_nonzero(uplinks) > 1
    assert set(uplinks % 1e6) == {0}


@pytest.mark.parametrize(("balancer", "gbps"), [("spray", 200), ("adaptive", 300)])
def test_spraying_waits_for_a_slow_uplink_and_adaptive_routing_does_not(tmp_path, balancer, gbps):
    links = [(a, b, {"spine0": 100, "spine1": 200}.get(b, 400)) for a, b, _ in leaf_spine(2, 2, 1)]
    built = fabric(custom(tmp_path, links, load_balancing=balancer, link={"delay": 0}))
    assert run(built, flow_schedule(built, [(0, 1, 1e9, 0)])).delivered_s[0] == pytest.approx(8 / gbps)
