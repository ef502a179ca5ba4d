import pytest
from support import LINE, cluster, custom, flow_table, leaf_spine, outcome, simulate

ACROSS = [(host, 8 + host, 10**9, 0) for host in range(8)]
LLAMA = {"kind": "training", "parallel": {"tp": 8}, "global_batch": 16}


def by_rule(result):
    return {finding.rule: finding for finding in result.findings}


def test_a_collision_is_named_with_its_link_and_its_cost(tmp_path):
    result = outcome(custom(tmp_path, leaf_spine(2, 8, 8), load_balancing="ecmp"), flow_table(tmp_path, ACROSS))
    flows, message = result.workloads["w"], by_rule(result)["ecmp-collisions"].message
    sharing = round(flows.time_s / (1e9 / LINE))
    assert sharing > 1
    assert message.startswith(f"ECMP puts {sharing} flows on leaf0 → spine")
    assert f"{1 / sharing:.0%} of line rate" in message
    assert flows.what_if[0].speedup == pytest.approx(flows.fct_s.mean / (1e9 / LINE), rel=1e-3)


def test_a_thin_fabric_is_not_blamed_on_the_hash(tmp_path):
    found = by_rule(outcome(custom(tmp_path, leaf_spine(2, 1, 8), load_balancing="ecmp"), flow_table(tmp_path, ACROSS)))
    assert set(found) == {"oversubscribed"}
    assert "8:1" in found["oversubscribed"].message


def test_nor_is_an_incast(tmp_path):
    result = outcome(
        custom(tmp_path, leaf_spine(2, 8, 8), load_balancing="ecmp"), {"kind": "flows", "pattern": "incast"}
    )
    assert not result.findings
    assert [(each.link, each.flows) for each in result.workloads["w"].bottlenecks] == [("leaf0 → h0", 15)]


def test_oversubscription_that_costs_nothing_is_only_noted():
    result = outcome(cluster(384, "dgx-h100", topology={"oversubscription": 3}), {"kind": "collective"})
    assert [(finding.rule, finding.severity) for finding in result.findings] == [("oversubscribed", "info")]


def test_every_what_if_is_what_setting_it_gives():
    design = cluster(
        128, "dgx-h100", topology={"rails": 1, "oversubscription": 3}, transport="roce", link={"speed": "25G"}
    )
    result = outcome(design, LLAMA)
    tried = {each.name: each for each in result.workloads["w"].what_if}
    assert set(tried) == {"spray", "queue-pairs", "non-blocking", "rails", "speed"}
    assert by_rule(result)["network-wait"].severity == "warning"
    design["networks"]["backend"]["link"]["speed"] = "50G"
    assert tried["speed"].time_s == simulate(design, LLAMA).step_s


def test_traffic_inside_a_server_is_not_a_wait_on_the_network():
    result = simulate(cluster(8, "dgx-h100"), LLAMA)
    assert (result.breakdown_s["tp"] > 0, result.network_wait_s) == (True, 0)


def test_a_link_faster_than_the_nic_runs_at_the_nics_speed():
    result = outcome(cluster(16, "dgx-a100", link={"speed": "400G"}), {"kind": "collective", "op": "send_recv"})
    assert result.workloads["w"].points[-1].busbw_GBps == pytest.approx(25, rel=1e-3)
    assert set(by_rule(result)) == {"nic-speed"}


def test_a_large_bubble_comes_with_a_measured_remedy():
    result = outcome(cluster(8, "dgx-h100"), {"kind": "training", "parallel": {"pp": 8}, "global_batch": 8})
    assert by_rule(result)["pipeline-bubble"].fix.startswith("Interleave 2 virtual stages, which makes training")
