from itertools import product

import numpy as np
import pytest
from support import LINE, cluster, custom, flow_schedule, flow_table, leaf_spine, outcome, run, simulate
from support.packets import UNCONTROLLED, incast, network, run_packets, star

from railwright.design import load
from railwright.engine.packet import HAS_THREADS
from railwright.errors import InputError
from railwright.fabric.failures.settings import with_failures

ENGINES = pytest.mark.parametrize("engine", ["flow", "packet"])
UPLINK = ["leaf0", "spine0"]
MS = LINE * 1e-3  # bytes
SMALL = {"layers": 4, "hidden": 2048, "ffn": 8192, "heads": 16, "vocab": 1000}


def across(folder, failures, engine, hosts=2, **backend):
    """Each host sends for a millisecond to one on the other leaf."""
    design = custom(folder, leaf_spine(2, 2, hosts), **{"transport": "ideal"} | backend) | {"failures": failures}
    return simulate(design, flow_table(folder, [(at, hosts + at, int(MS), 0) for at in range(hosts)]), engine=engine)


def failing(built, *failures):
    return with_failures(built, load({"failures": list(failures)}).failures, 1)


@ENGINES
@pytest.mark.parametrize(
    ("failure", "ms"),
    [
        ({"kind": "link_down", "link": UPLINK}, 2),
        ({"kind": "link_down", "link": ["SPINE1", "leaf1"]}, 2),
        ({"kind": "switch_down", "switch": "spine1"}, 2),
        ({"kind": "random_links", "fraction": 0.25}, 2),
        ({"kind": "link_down", "link": UPLINK, "until": "0.4ms", "convergence": "0.1ms"}, 1.25),
        ({"kind": "link_degraded", "link": UPLINK, "factor": 0.25}, 2 / 1.25),
        ({"kind": "link_degraded", "link": ["h0", "leaf0"], "factor": 0.5, "at": "0.2ms", "until": "0.6ms"}, 1.2),
        ({"kind": "link_down", "link": UPLINK, "at": "5ms"}, 1),
    ],
)
def test_lost_capacity_costs_its_share(tmp_path, engine, failure, ms):
    result = across(tmp_path, [failure], engine, transport={"kind": "infiniband", "header": 0})
    assert result.time_s == pytest.approx(ms * 1e-3, rel=0.03)
    assert result.failures.healthy_s == pytest.approx(1e-3, rel=0.03)
    assert result.bytes == 2 * MS


def test_the_flow_engine_stalls_until_routes_converge(tmp_path):
    failure = {"kind": "link_down", "link": UPLINK, "at": "0.5ms", "convergence": "3ms"}
    result = across(tmp_path, [failure], "flow")
    assert result.time_s == pytest.approx((0.5 + 3 + 1) * 1e-3, rel=0.01)
    uplinks = result.fabric_load.utilisation[8:12:2] * result.time_s
    assert uplinks == pytest.approx([0.5e-3, 1.5e-3])


@pytest.mark.parametrize("algorithm", ["ring", "tree"])
def test_a_collective_waits_out_an_outage_once(algorithm):
    failure = {"kind": "link_down", "link": ["server1:nic0", "leaf0"], "until": "1s"}
    design = {"cluster": {"gpus": 256, "server": "dgx-h100"}, "failures": [failure]}
    result = simulate(design, {"kind": "collective", "op": "all_reduce", "sizes": ["1MiB"], "algorithm": algorithm})
    assert result.time_s == pytest.approx(1 + result.failures.healthy_s, abs=1e-3)


def test_a_flap_shorter_than_convergence_only_interrupts(tmp_path):
    failure = {"kind": "link_flap", "link": UPLINK, "at": "0.1ms", "down": "0.2ms", "up": "0.1ms", "flaps": 3}
    assert across(tmp_path, [failure], "flow").time_s == pytest.approx(1.6e-3, rel=0.01)


@pytest.mark.parametrize(
    ("transport", "balancer"),
    [
        *product(
            ["ideal", "roce", "uet", "infiniband", {"kind": "uet", "congestion_control": "rccc"}],
            ["spray", "ecmp", "destination", "adaptive", "reps", "flowlet"],
        ),
        *product(["srd", "ttpoe", "tcp", {"kind": "roce", "congestion_control": "rtt"}], ["ecmp", "multipath"]),
        *product(["scheduled"], ["spray", "adaptive"]),
    ],
)
def test_packets_lost_to_failures_are_recovered_on_any_number_of_threads(tmp_path, transport, balancer):
    built = failing(
        network(tmp_path, leaf_spine(8, 2, 5), transport, load_balancing=balancer),
        {"kind": "switch_down", "switch": "spine0", "at": "5us", "convergence": "20us", "until": "60us"},
        {"kind": "link_flap", "link": ["h3", "leaf0"], "at": "2us", "down": "3us", "up": "4us", "flaps": 2},
        {"kind": "loss", "rate": 0.002},
    )
    rows = [(host, (host + 7) % 40, 400_000, 0) for host in range(40)]
    one, two = (run_packets(built, rows, threads=threads) for threads in (1, 2 if HAS_THREADS else 1))
    counters = one.packets.counters
    assert counters["drops"] == counters["lost"] > 0 < counters["retransmits"]
    assert one.acknowledged_s.tolist() == two.acknowledged_s.tolist()


@pytest.mark.parametrize("recovery", ["go_back_n", "selective"])
def test_random_loss_is_at_its_rate_and_the_engines_agree_on_its_cost(tmp_path, recovery):
    transport = {"kind": "roce", "recovery": recovery, "timeout": "50us"}
    built = failing(network(tmp_path, leaf_spine(2, 1, 1), transport), {"kind": "loss", "rate": 0.001})
    schedule = flow_schedule(built, [(0, 1, 2 * 10**8, 0)])
    packets, fluid = run_packets(built, schedule), run(built, schedule)
    counters = packets.packets.counters
    sent = counters["packets"] + counters["retransmits"]
    assert packets.packets.links.lost[packets.link_bytes > 0].sum() == pytest.approx(4 * 0.001 * sent, rel=0.2)
    assert packets.delivered_s[0] == pytest.approx(fluid.delivered_s[0], rel=0.08)


@ENGINES
@pytest.mark.parametrize(
    ("failures", "message"),
    [
        ([{"kind": "link_down", "link": ["h3", "leaf1"]}], "h3 is cut off: nothing gets over leaf1 → h3"),
        ([{"kind": "switch_down", "switch": "leaf0", "at": "0.1ms"}], "h[01] is cut off from 10.1 ms on"),
        ([{"kind": "link_down", "link": ["leaf1", spine]} for spine in ("spine0", "spine1")], "h. is cut off"),
    ],
)
def test_a_cut_off_host_is_named(tmp_path, engine, failures, message):
    with pytest.raises(InputError, match=f"failures: {message}"):
        across(tmp_path, failures, engine, transport="uet")


@ENGINES
def test_the_link_named_with_it_is_where_the_fabric_is_split(tmp_path, engine):
    links = [("h0", "a", 400), ("a", "b", 400), ("a", "b", 400), ("b", "c", 400), ("c", "h1", 400)]
    failures = [{"kind": "link_down", "link": ends} for ends in (["a", "b"], ["b", "c"])]
    with pytest.raises(InputError, match=r"nothing gets over (b → c|c → b)"):
        simulate(
            custom(tmp_path, links) | {"failures": failures}, flow_table(tmp_path, [(0, 1, 1000, 0)]), engine=engine
        )


@ENGINES
def test_but_not_one_that_comes_back_or_is_no_longer_needed(tmp_path, engine):
    back = [{"kind": "link_down", "link": ["h3", "leaf1"], "until": "0.3s"}]
    assert across(tmp_path, back, engine, transport="uet").time_s == pytest.approx(0.301, rel=0.002)
    design = custom(tmp_path, star(3)) | {"failures": [{"kind": "link_down", "link": ["h2", "leaf0"], "at": "1ms"}]}
    assert simulate(design, flow_table(tmp_path, [(2, 0, 1000, 0), (1, 0, 1000, 1)]), engine=engine).time_s > 1


def stormed(folder, pfc):
    """h0 stops taking packets for 5 ms. h3 sends to h1, and shares only the spine with h2's flow to h0."""
    built = network(folder, leaf_spine(2, 1, 2), UNCONTROLLED | {"pfc": pfc}, switch={"buffer": "2MB"})
    built = failing(built, {"kind": "pause_storm", "host": "h0", "until": "5ms"})
    return built, run_packets(built, [(2, 0, 10**7, 0), (3, 1, 10**6, 5e-4)])


def test_a_pause_storm_reaches_other_flows_until_the_watchdog_acts(tmp_path):
    (built, unguarded), (_, guarded) = stormed(tmp_path, {}), stormed(tmp_path, {"watchdog": "1ms"})
    assert unguarded.delivered_s[1] == pytest.approx(5e-3, rel=0.02)
    assert built.backend.graph.link_name(unguarded.bottlenecks.pause_origin[1]) == "leaf0 → h0"
    assert unguarded.bottlenecks.pause_origin[0] == -1
    assert 1e-3 < guarded.delivered_s[1] < 1.4e-3
    assert guarded.packets.counters["watchdog_drops"] > 0 == unguarded.packets.counters["drops"]
    assert built.backend.graph.link_name(guarded.packets.alarms[0].links[0]) == "leaf0 → h0"


def test_the_watchdog_breaks_a_deadlock_and_records_its_cycle(tmp_path):
    links = [(f"h{at}", f"s{at}", 400) for at in range(5)] + [(f"s{at}", f"s{(at + 1) % 5}", 400) for at in range(5)]
    built = network(tmp_path, links, UNCONTROLLED, switch={"buffer": "1MB"})
    alarm = run_packets(built, [(at, (at + 2) % 5, 2 * 10**6, 0) for at in range(5)]).packets.alarms[0]
    assert sorted(map(built.backend.graph.link_name, alarm.cycle)) == [f"s{at} → s{(at + 1) % 5}" for at in range(5)]
    assert 0.2 < alarm.time_s < 0.26


def test_pausing_a_whole_port_makes_victims_of_other_priorities(tmp_path):
    def victim(pfc):
        links = [(a, b, 10 if a == "h0" else gbps) for a, b, gbps in leaf_spine(2, 1, 2)]
        design = custom(tmp_path, links, transport=UNCONTROLLED | {"pfc": pfc}, switch={"buffer": "2MB"})
        rows = [(2, 0, 4 * 10**6, 0, 3), (3, 1, 10**6, 2e-4, 0)]
        result = simulate(design, flow_table(tmp_path, rows, "src,dst,size_bytes,start_s,priority"), engine="packet")
        return result.finish_s[1] - 2e-4

    assert victim({"scope": "port"}) > 10 * victim({"priorities": [3]})


def test_those_that_cause_an_incast_are_not_its_victims(tmp_path):
    trace = run_packets(
        network(tmp_path, leaf_spine(2, 2, 4), UNCONTROLLED, switch={"buffer": "2MB"}), incast(7, 10**6)
    )
    assert trace.packets.counters["pause_frames"] > 0
    assert np.all(trace.bottlenecks.pause_origin == -1)


@ENGINES
@pytest.mark.parametrize("fold", [True, False])
def test_one_slow_gpu_sets_the_pace_of_all(engine, fold):
    design = cluster(
        8, {"base": "bare", "gpu": "h100"}, link={"speed": "100T"} if engine == "flow" else {"speed": "4T"}
    )
    workload = {"kind": "training", "model": SMALL | {"layers": 1}, "parallel": {"pp": 1}, "micro_batch": 8}
    slow = {"failures": [{"kind": "slow_gpu", "rank": 5, "factor": 2}]}
    healthy, slowed = (simulate(design | more, workload, engine=engine, fold=fold) for more in ({}, slow))
    assert slowed.failures.slowdown == pytest.approx(2, rel=0.03)
    assert slowed.breakdown_s["compute"] == pytest.approx(healthy.breakdown_s["compute"] * 9 / 8, rel=0.01)


def test_a_gpu_that_is_slow_for_a_while_loses_that_whiles_share():
    slow = {"failures": [{"kind": "slow_gpu", "rank": 0, "factor": 4, "at": "1ms", "until": "9ms"}]}
    result = simulate(cluster(1, {"base": "bare", "gpu": "h100"}) | slow, {"kind": "training", "model": SMALL})
    assert result.step_s - result.failures.healthy_s == pytest.approx(6e-3)


def test_single_failures_are_ranked_and_say_which_switch_can_be_drained(tmp_path):
    links = [(a, b, 100 if b == "spine2" else gbps) for a, b, gbps in leaf_spine(3, 3, 2)]
    design = custom(tmp_path, links, load_balancing="adaptive", link={"delay": 0})
    result = outcome(design, flow_table(tmp_path, [(0, 2, 10**9, 0), (1, 3, 10**9, 0)]), rank_failures=100)
    cost = {each.part: each.slowdown for each in result.workloads["w"].failure_ranking}
    assert len(cost) == 6 + 9
    assert list(cost.values())[:3] == [None, None, pytest.approx(800 / 500)]
    assert [cost[part] for part in ("leaf2", "spine2", "leaf2 – spine0")] == pytest.approx([1, 1, 1])
    assert "single-point-of-failure" in {finding.rule for finding in result.findings}


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (
            {"kind": "link_down", "link": ["leaf0", "spine9"]},
            r"0.link: there is no device 'spine9'. Did you mean spine",
        ),
        ({"kind": "link_down", "link": ["leaf0", "leaf1"]}, "0.link: no link joins leaf0 and leaf1"),
        ({"kind": "link_down", "link": UPLINK, "count": 2}, "0.count: only 1 join"),
        ({"kind": "switch_down", "switch": "h0"}, "0.switch: there is no switch 'h0'"),
        ({"kind": "loss", "rate": 0.1, "at": 2, "until": 1}, "0.until: must be later"),
        ({"kind": "loss", "rate": 0.1, "network": "storage"}, "0.network: there is no storage network"),
        ({"kind": "pause_storm", "host": "h0"}, "0.kind: a pause storm needs"),
        ({"kind": "slow_gpu", "rank": 4}, "0.rank: the last rank is 3"),
    ],
)
def test_a_failure_of_something_that_is_not_there_is_refused(tmp_path, failure, message):
    with pytest.raises(InputError, match=f"failures.{message}"):
        across(tmp_path, [failure], "flow")
