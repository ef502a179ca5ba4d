"""What must hold on any fabric, with any transport and load balancer."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import HOP_S, cluster, fabric, flow_schedule, leaf_spine, run
from support.packets import UNCONTROLLED, incast, network, run_packets
from support.strategies import SPEEDS, flow_rows, link_tables

from railwright.engine.packet import HAS_THREADS
from railwright.fabric.routing.shortest import hops_from

LOSSLESS = ["ideal", "infiniband", {"kind": "infiniband", "lane_buffer": 1}, "roce", UNCONTROLLED]
LOSSLESS += [{"kind": "roce", "congestion_control": "rtt"}]
SCHEDULED = ["scheduled", {"kind": "scheduled", "credit": 300, "credit_window": "1us", "recovery": "selective"}]
LOSSY = [
    "uet",
    {"kind": "uet", "queue": "12kB"},
    {"kind": "uet", "queue": "12kB", "congestion_control": "rccc"},
    {"kind": "uet", "queue": "12kB", "congestion_control": "rccc", "trimming": False},
    {"kind": "uet", "queue": "12kB", "congestion_control": "none", "trimming": False},
    {"kind": "uet", "queue": "12kB", "recovery": "go_back_n"},
    {"kind": "roce", "pfc": False},
    {"kind": "roce", "pfc": False, "recovery": "selective", "congestion_control": {"byte_counter": "20kB"}},
    {"kind": "roce", "pfc": False, "congestion_control": "rtt"},
    {"kind": "srd", "mtu": 4096},
    {"kind": "ttpoe", "transmit_buffer": "50kB"},
    {"kind": "tcp", "mtu": 4096},
    UNCONTROLLED | {"pfc": {"headroom": 0}, "recovery": "go_back_n"},
]
BALANCERS = [
    "ecmp",
    {"kind": "ecmp", "queue_pairs": 3},
    "destination",
    {"kind": "flowlet", "gap": "200ns"},
    "spray",
    {"kind": "spray", "entropy": 8},
    "reps",
    "multipath",
    "adaptive",
]
PAIRS = [*product(LOSSLESS + LOSSY, BALANCERS), *product(SCHEDULED, ["spray", "adaptive"])]
SIZES = st.sampled_from([1, 4096, 4097, 300_000]) | st.integers(1, 300_000)
STARTS = st.sampled_from([0.0, 3e-6]) | st.floats(0, 2e-5)


@st.composite
def trees(draw):
    """Their routes cannot deadlock."""
    links = leaf_spine(draw(st.integers(2, 3)), draw(st.integers(1, 3)), draw(st.integers(1, 4)))
    return [(a, b, draw(SPEEDS)) for a, b, _ in links]


def check_physics(built, rows, trace):
    graph, (src, dst, size, start) = built.backend.graph, np.array(rows).T
    counters, mtu = trace.packets.counters, built.backend.transport.mtu or 4096
    queue_pairs = getattr(built.backend.balancer, "queue_pairs", 1)
    parts = (size[:, None] + np.arange(queue_pairs)) // queue_pairs
    assert counters["packets"] == np.ceil(parts / mtu).sum()

    # Every byte reached its host, once if nothing was sent again.
    received = np.bincount(graph.link_dst, trace.link_bytes)[: graph.hosts]
    wanted = np.bincount(dst.astype(int), size, graph.hosts)
    assert np.all(received >= wanted if counters["retransmits"] else received == wanted)
    if not counters["drops"] + counters["trims"]:
        into, out_of = (np.bincount(end, trace.link_bytes)[graph.hosts :] for end in (graph.link_dst, graph.link_src))
        assert np.all(into >= out_of if counters["retransmits"] else into == out_of)

    # No link beat its rate, and no flow the speed of light or of its two hosts.
    end_s, packet_s = trace.acknowledged_s.max(), 4300 * 8 / graph.link_bps
    assert np.all(trace.link_bytes * 8 / graph.link_bps <= end_s - start.min() + packet_s + 4e-6)
    for series in trace.packets.series:
        sending_s = series.sent_bytes * 8 / graph.link_bps[series.link]
        assert np.all(sending_s <= np.diff(series.edges_s) + packet_s[series.link])
    speed = graph.node_bps() / 8
    for flow, (a, b) in enumerate(zip(src.astype(int), dst.astype(int), strict=True)):
        hops = hops_from(np.array([a]), graph.nodes, graph.cable_ends)[b]
        assert trace.delivered_s[flow] >= start[flow] + hops * HOP_S + size[flow] / min(speed[a], speed[b]) - 1e-11
        assert trace.acknowledged_s[flow] >= trace.delivered_s[flow] + hops * HOP_S - 1e-11


@settings(max_examples=150)
@given(links=link_tables(), transport=st.sampled_from(LOSSY[:-1]), balancer=st.sampled_from(BALANCERS), data=st.data())
def test_lossy_meshes_deliver_everything(tmp_path_factory, links, transport, balancer, data):
    folder = tmp_path_factory.mktemp("mesh")
    built = network(folder, links, transport, load_balancing=balancer, switch={"buffer": "100kB"})
    rows = data.draw(flow_rows(built.servers.gpus, SIZES, STARTS))
    check_physics(built, rows, run_packets(built, rows))


@settings(max_examples=150)
@given(links=trees(), transport=st.sampled_from(LOSSLESS), balancer=st.sampled_from(BALANCERS), data=st.data())
def test_lossless_trees_drop_nothing(tmp_path_factory, links, transport, balancer, data):
    folder = tmp_path_factory.mktemp("tree")
    built = network(folder, links, transport, load_balancing=balancer, switch={"buffer": "1MB"})
    rows = data.draw(flow_rows(built.servers.gpus, SIZES, STARTS))
    trace = run_packets(built, rows)
    check_physics(built, rows, trace)
    assert trace.packets.counters["drops"] == trace.packets.counters["timeouts"] == 0


@settings(max_examples=60)
@given(links=trees(), transport=st.sampled_from(SCHEDULED), data=st.data())
def test_scheduled_trees_keep_order_and_drop_nothing(tmp_path_factory, links, transport, data):
    built = network(tmp_path_factory.mktemp("tree"), links, transport, switch={"buffer": "1MB"})
    rows = data.draw(flow_rows(built.servers.gpus, SIZES, STARTS))
    trace = run_packets(built, rows)
    check_physics(built, rows, trace)
    assert not any(trace.packets.counters[name] for name in ("drops", "out_of_order", "retransmits"))


@pytest.mark.parametrize(("transport", "balancer"), PAIRS, ids=str)
def test_every_pair_survives_congestion_and_threads_change_nothing(tmp_path, transport, balancer):
    built = network(tmp_path, leaf_spine(8, 3, 6), transport, load_balancing=balancer, switch={"buffer": "1.4MB"})
    rows = incast(20, 100_000) + [(host, (host + 7) % 48, 150_000, 0) for host in range(48)]
    one, three = (run_packets(built, rows, threads=threads) for threads in (1, 3 if HAS_THREADS else 1))
    check_physics(built, rows, one)
    assert one.acknowledged_s.tolist() == three.acknowledged_s.tolist()
    assert one.packets.counters == three.packets.counters
    for ours, theirs in zip(one.packets.series, three.packets.series, strict=True):
        assert (ours.link, ours.queue_bytes.tolist()) == (theirs.link, theirs.queue_bytes.tolist())


@pytest.mark.parametrize("balancer", [{"kind": "ecmp", "queue_pairs": 2}, "destination"])
def test_a_flow_takes_the_same_path_in_both_engines(balancer):
    built = fabric(cluster(128, switch={"ports": 8}, transport="infiniband", load_balancing=balancer))
    schedule = flow_schedule(built, [(src, (5 * src + 3) % 128, 8000, 0) for src in range(128)])
    assert run_packets(built, schedule, seed=7).link_bytes.tolist() == run(built, schedule, seed=7).link_bytes.tolist()


def test_the_seed_decides_the_result(tmp_path):
    built = network(tmp_path, leaf_spine(2, 2, 4), "uet")
    first, again, other = (run_packets(built, incast(7, 10**6), seed).acknowledged_s.tolist() for seed in (1, 1, 2))
    assert first == again != other
