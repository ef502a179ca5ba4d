import re
import subprocess
import sys

import pytest
from support import LINE, cluster, custom, flow_table, leaf_spine, outcome

from railwright.units import parse_bytes

ACROSS = [(host, 8 + host, 2 * 10**6, 0) for host in range(8)]
SMALL_BUFFER = {"base": "generic", "buffer": "4MB"}
LATE_MARKS = {"kind": "roce", "ecn": {"kmin": "3MB", "kmax": "4MB"}}


@pytest.fixture
def incast(tmp_path):
    def run(senders=16, size=2 * 10**6, engine="packet", **backend):
        star = [(f"h{host}", "switch", 400) for host in range(senders + 1)]
        flows = flow_table(tmp_path, [(host + 1, 0, size, 0) for host in range(senders)])
        return outcome(custom(tmp_path, star, **backend), flows, engine=engine)

    return run


@pytest.fixture
def across(tmp_path):
    def run(spines=8, engine="packet", **backend):
        design = custom(tmp_path, leaf_spine(2, spines, 8), **backend)
        return outcome(design, flow_table(tmp_path, ACROSS), engine=engine, what_if=False)

    return run


def by_rule(result):
    return {finding.rule: finding for finding in result.findings}


def test_the_headroom_that_is_advised_stops_the_drops(incast):
    def run(headroom):
        transport = {"kind": "roce", "pfc": {"headroom": headroom}, "ecn": False, "congestion_control": "none"}
        return incast(transport=transport, switch=SMALL_BUFFER)

    found = by_rule(run(0))
    assert found["lossless-drops"].severity == "error"
    assert "switch → h0" in found["lossless-drops"].message
    advised = re.search(r"headroom: (\w+)", found["lossless-drops"].fix)[1]
    assert parse_bytes(advised) > 2e-6 * LINE  # The cable, there and back.
    assert set(by_rule(run(advised))) == {"pfc-only"}


@pytest.mark.parametrize("ecn", [False, True, LATE_MARKS["ecn"]])
def test_senders_that_steer_by_delay_get_no_advice_on_marks(incast, ecn):
    found = by_rule(incast(transport={"kind": "roce", "ecn": ecn, "congestion_control": "rtt"}, switch=SMALL_BUFFER))
    assert not {"pfc-only", "pause-before-ecn"} & set(found)
    assert "before their delay could slow them" in found["pfc-pauses"].message


@pytest.mark.parametrize("kind", ["roce", "scheduled"])
def test_link_level_pause_is_recorded_for_every_priority(incast, kind):
    result = incast(2, 10**4, transport={"kind": kind, "pfc": {"scope": "port"}})
    assert result.workloads["w"].transports["backend"]["pfc"]["priorities"] == list(range(8))


def test_the_thresholds_that_are_advised_mark_before_pausing(incast):
    late = by_rule(incast(4, transport=LATE_MARKS, switch=SMALL_BUFFER))["pause-before-ecn"]
    assert "never marked" in late.message
    ecn = dict(re.findall(r"(km..): (\w+)", late.fix))
    assert "pause-before-ecn" not in by_rule(incast(4, transport={"kind": "roce", "ecn": ecn}, switch=SMALL_BUFFER))


def test_pauses_in_a_large_incast_are_not_blamed_on_the_thresholds(incast):
    found = by_rule(incast(48, 10**6, transport="roce", switch={"base": "generic", "buffer": "16MB"}))
    assert "pause-before-ecn" not in found
    assert found["pfc-pauses"].message.startswith("48 senders into switch → h0")


def test_waiting_for_credit_is_no_finding(incast):
    result = incast(transport="infiniband")
    assert max(port.paused_s for port in result.workloads["w"].busiest_ports) > 0
    assert not result.findings


def test_timeouts_name_the_link_that_dropped(incast):
    transport = {"kind": "roce", "pfc": False, "congestion_control": "none"}
    found = by_rule(incast(size=10**6, transport=transport, switch=SMALL_BUFFER))["timeouts"]
    assert "switch → h0 dropped" in found.message
    assert "pfc: true" in found.fix


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        ({"transport": {"kind": "roce", "recovery": "go_back_n"}, "load_balancing": "reps"}, "were sent again"),
        ({"transport": "infiniband", "load_balancing": "reps"}, "do not mark"),
        ({"transport": "uet", "load_balancing": "ecmp"}, "flows met on leaf0 → spine"),
        ({"transport": {"kind": "uet", "congestion_control": "rccc"}, "spines": 2}, "RCCC guards only the last link"),
        ({"transport": "infiniband", "load_balancing": "flowlet", "spines": 5}, "flows stayed on"),
    ],
)
def test_poor_pairs(across, backend, words):
    assert words in by_rule(across(**backend))["poor-pair"].message


@pytest.mark.parametrize(
    "backend",
    [
        {"transport": "uet"},
        {"transport": "infiniband"},
        {"transport": "roce", "load_balancing": "spray"},
        {"transport": {"kind": "uet", "congestion_control": "rccc"}},
    ],
)
def test_good_pairs(across, backend):
    assert not across(**backend).findings


def test_flows_that_back_off_and_leave_their_link_idle_are_all_counted():
    design = {"cluster": {"gpus": 16, "server": "bare"}}
    design["networks"] = {"backend": {"switch": {"base": "generic", "ports": 8}, "transport": "roce"}}
    flows = {"kind": "flows", "pattern": "permutation", "size": "2MB"}
    flow, packet = (
        by_rule(outcome(design, flows, engine=each, seed=1, what_if=False))["ecmp-collisions"]
        for each in ("flow", "packet")
    )
    assert flow.message.split(" on ")[0] == packet.message.split(" on ")[0] == "ECMP puts 3 flows"
    assert ["back off" in each.message for each in (flow, packet)] == [False, True]


def test_both_engines_count_the_same_collision(across):
    flow, packet = (by_rule(across(engine=each, transport="roce"))["ecmp-collisions"] for each in ("flow", "packet"))
    assert flow.message.split(" on ")[0] == packet.message.split(" on ")[0]
    assert flow.severity == packet.severity == "warning"


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_evenly_loaded_uplinks_are_no_collision(across, engine):
    assert set(by_rule(across(2, engine, transport="infiniband", load_balancing="destination"))) == {"oversubscribed"}


def test_a_tail_is_compared_among_flows_of_like_size(tmp_path):
    design = custom(tmp_path, [(f"h{host}", "switch", 400) for host in range(16)], transport="roce")
    mice = [(10 + mouse % 3, 13 + mouse % 3, 1000, 20e-6 + mouse * 1e-6) for mouse in range(20)]
    elephants = [(host, 0, 4 * 10**6, 0) for host in range(1, 7)]

    def rules(rows):
        return by_rule(outcome(design, flow_table(tmp_path, rows), engine="packet"))

    assert "long-tail" not in rules(mice + elephants)
    assert "Among 21 flows of 1 kB" in rules([*mice, *elephants, (9, 0, 1000, 20e-6)])["long-tail"].message


def test_the_flow_engine_points_to_packets_for_an_incast(incast):
    result = incast(engine="flow", transport="roce")
    found = by_rule(result)["incast"]
    assert found.message.startswith("16 senders converge on switch → h0")
    assert found.fix.startswith("Use `simulation.engine: auto`")
    assert "16 senders" in result.cannot_see[1]


def test_an_all_to_all_is_no_incast():
    result = outcome(cluster(32, transport="roce"), {"kind": "flows", "pattern": "all_to_all"})
    assert "incast" not in by_rule(result)


def test_the_flow_engine_names_priorities_and_short_flows(tmp_path):
    flows = flow_table(tmp_path, [(0, 1, 100, 0, 1), (0, 1, 100, 0, 2)], "src,dst,size_bytes,start_s,priority")
    when = outcome(cluster(2, transport="roce"), flows).cannot_see[1]
    assert "100% of the flows in w are shorter" in when
    assert "have priorities" in when


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_slowdown_is_one_alone_and_the_number_of_sharers_otherwise(tmp_path, engine):
    rows = [(0, 9, 1000, 0), (1, 2, 500_000, 1e-3), (3, 8, 10**7, 2e-3), (4, 8, 10**7, 2e-3)]
    design = custom(tmp_path, leaf_spine(2, 8, 8), transport="infiniband")
    result = outcome(design, flow_table(tmp_path, rows), engine=engine).workloads["w"]
    slowdowns = {each.name: (each.flows, each.fct_slowdown.max) for each in result.by_size}
    expected = {"mice": (1, 1), "medium": (1, 1), "elephants": (2, 2)}
    assert slowdowns == {name: pytest.approx(each, rel=0.03) for name, each in expected.items()}


def test_packet_keys_are_in_json_only_with_packets(incast):
    flow, packet = (incast(engine=each, transport="roce").document()["workloads"]["w"] for each in ("flow", "packet"))
    assert set(packet) - set(flow) == {"counters", "busiest_ports", "transports"}
    port = packet["busiest_ports"][0]
    assert (port["link"], port["ecn_marks"]) == ("switch → h0", packet["counters"]["ecn_marks"])
    assert packet["transports"]["backend"]["ecn"]["kmin"] == 4e-6 * LINE


def test_a_flow_run_loads_neither_packets_nor_reports():
    code = (
        "import sys, railwright;"
        "design = {'cluster': {'gpus': 16}, 'workloads': {'w': 'flows'}, 'simulation': {'engine': 'flow'}};"
        "railwright.simulate(design).to_dict();"
        "print([name for name in sys.modules if name.startswith(('railwright.engine.packet', 'railwright.report'))])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_crowded_flowlets_are_one_poor_pair_under_uet(across):
    findings = across(transport="uet", load_balancing="flowlet", spines=5).findings
    assert [finding.rule for finding in findings].count("poor-pair") == 1
