"""Figures that stand side by side mean the same thing."""

import re

import pytest
from support.studying import run_in_process

import railwright
from railwright.units import format_seconds

INCAST = {
    "cluster": {"gpus": 16, "server": "bare"},
    "networks": {"backend": {"switch": {"base": "generic", "ports": 8}}},
    "workloads": {"w": {"kind": "flows", "pattern": {"kind": "incast", "senders": 8}, "size": "1MB"}},
    "simulation": {"engine": "flow"},
}


def test_a_failures_cost_is_of_the_time_beside_it():
    changes = ["workloads.w.pattern=permutation", "simulation.rank_failures=4"]
    result = railwright.simulate(railwright.load(INCAST, set=changes))
    own = result.workloads["w"]
    felt = [each for each in own.failure_ranking if (each.slowdown or 0) > 1.05]
    assert felt
    for each in felt:
        assert each.timed_s == pytest.approx(own.fct_s.mean * each.slowdown)
        assert re.search(rf"{each.part}\s+{format_seconds(each.timed_s)}\s+\+", str(result))
    assert re.search(r"mean flow\s+cost", str(result))


def test_queues_are_all_in_decimal_units():
    text = str(railwright.simulate(railwright.load(INCAST, set=["simulation.engine=packet"])))
    assert "Busiest ports" in text
    assert "iB" not in text
    assert re.search(r"mean goodput is\s+[\d.]+\s+Gb/s", text)


def test_a_sweep_ranks_only_cases_that_do_the_same_work(monkeypatch):
    run_in_process("sweeping", monkeypatch)
    vary = {"networks.backend.link.speed": ["200G", "400G"], "workloads.w.pattern.senders": [2, 8]}
    text = str(railwright.sweep(INCAST, vary))
    assert len(re.findall(r"400G +[28] .* best ", text)) == 2
    assert "With senders=8, w is fastest with speed=400G" in text


def test_a_sweep_times_what_compare_times_given_the_same_objective(monkeypatch):
    for module in ("sweeping", "comparing"):
        run_in_process(module, monkeypatch)
    design = railwright.load(INCAST, set=["workloads.w.pattern=permutation"])
    compared = railwright.compare({"a": design, "b": design}, objective="p99", seeds=1).designs[0].spread["w"]
    vary = {"networks.backend.link.speed": ["400G"]}
    assert railwright.sweep(design, vary, objective="p99").cases[0].spread["w"].mean_s == compared.mean_s
    assert railwright.sweep(design, vary, objective="mean").cases[0].spread["w"].mean_s < compared.mean_s


def serving(**keys):
    workload = {"kind": "inference", "model": "llama-3-8b", "precision": "fp8"} | keys
    design = {"cluster": {"gpus": 8}, "workloads": {"w": workload}, "simulation": {"engine": "flow"}}
    return railwright.simulate(railwright.load(design))


def test_a_target_in_bare_milliseconds_is_questioned():
    requests = {"rate": 1, "count": 2, "input_tokens": 64, "output_tokens": 4}
    (found,) = serving(requests=requests, target={"ttft": 800, "tpot": 40}).findings
    assert found.rule == "loose-target"
    assert "target.ttft: 800ms and target.tpot: 40ms" in found.fix
    assert not serving(requests=requests, target={"ttft": 10, "tpot": 0.2}).findings


def test_a_change_that_slows_the_job_is_not_offered_as_advice():
    requests = {"rate": 1e4, "count": 64, "input_tokens": 4096, "output_tokens": 2}
    result = serving(requests=requests, target={"ttft": "1ms"})
    (tried,) = result.workloads["w"].what_if
    assert tried.speedup < 0.98
    assert "Tried, and slower" in str(result)
    assert "What to change" not in str(result)


def training(cluster, **keys):
    workload = {"kind": "training", "seq_len": 2048} | keys
    design = {"cluster": cluster, "workloads": {"w": workload}, "simulation": {"engine": "flow"}}
    result = railwright.simulate(railwright.load(design))
    return result, {each.rule: each for each in result.findings}


def test_the_bubbles_fix_is_the_schedule_that_gained_most():
    result, found = training({"gpus": 4}, model="llama-3-8b", parallel={"pp": 4}, global_batch=4)
    gains = {each.change: each.speedup for each in result.workloads["w"].what_if if "batch" not in each.name}
    assert len(gains) > 1
    assert found["pipeline-bubble"].fix.startswith(max(gains, key=gains.get))


def test_interleaved_expert_groups_are_not_called_one_large_group():
    cluster = {"gpus": 24, "server": {"base": "gb200-nvl72", "domain": 12}}
    _, found = training(cluster, model="gpt-oss-20b", parallel={"pp": 2, "ep": 4}, global_batch=24)
    assert (
        "1 of 3 sets of 8 GPUs, each with the expert-parallel groups of 2 stages, lies" in found["split-groups"].message
    )


def test_a_sweep_names_no_cheapest_among_cases_of_one_price(monkeypatch):
    run_in_process("sweeping", monkeypatch)
    text = str(railwright.sweep(INCAST, {"networks.backend.load_balancing": ["spray", "adaptive"]}))
    assert "2 cases are within" in text
    assert "cheapest" not in text
