"""Costs from samples, against those of the whole run as packets."""

import re

import pytest

import railwright
from railwright.operations.auditing import sampling

BACKEND = {"switch": {"base": "generic", "ports": 8, "buffer": "4MB"}, "transport": "roce"}
FABRIC = {"cluster": {"gpus": 16, "server": "bare"}, "networks": {"backend": BACKEND}}
WORKLOADS = {
    "collective": {"kind": "collective", "op": "all_to_all", "sizes": "64MB"},
    "incast": {"kind": "flows", "pattern": {"kind": "incast", "senders": 12}, "size": "100MB"},
}
EARLY_MARKS = ("minimum-threshold .*", "minimum-threshold 2000 bytes maximum-threshold 8000 bytes")


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_WHOLE_HOPS", 0)
    monkeypatch.setattr(sampling, "SAMPLING_LIMIT_HOPS", 5_000_000)


def edited(folder, workload, *edits):
    design = railwright.load(FABRIC, {"workloads": {"w": workload}})
    railwright.plan(design).export("eos", folder)
    config = folder / "leaf0.cfg"
    for old, new in edits:
        config.write_text(re.sub(old, new, config.read_text()))
    return design


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_sampled_cost_is_near_that_of_the_whole_run_and_can_be_repeated(tmp_path, workload):
    design = edited(tmp_path, WORKLOADS[workload], EARLY_MARKS)
    quick, whole = (
        railwright.audit(tmp_path, design=each).to_dict()
        for each in (design, design.changed({"simulation.engine": "packet"}))
    )
    sampled, full = (each["costs"][0]["workloads"]["w"] for each in (quick, whole))
    assert full["slowdown"] > 1.15
    assert sampled["slowdown"] - 1 == pytest.approx(full["slowdown"] - 1, rel=0.3)
    assert "crosses leaf0" in " ".join(quick["cannot_see"])
    assert "sample" not in " ".join(whole["cannot_see"])

    again = railwright.simulate(design.changed(quick["costs"][0]["set"])).workloads["w"]
    assert again.timed[1] == sampled["time_s"]
    assert again.phases[0].sampled_share < 0.5


def test_a_setting_of_the_whole_network_is_sampled_everywhere_and_the_designs_limit_holds(tmp_path):
    design = edited(tmp_path, WORKLOADS["incast"], EARLY_MARKS, ("mtu 4200", "mtu 2200"))
    costs = railwright.audit(tmp_path, design=design.changed({"simulation.max_packet_hops": 10**6})).to_dict()["costs"]
    assert [cost["setting"] for cost in costs] == ["ecn", "mtu", "all"]
    assert not re.search("phases_around|max_packet_hops", " ".join(each for cost in costs for each in cost["set"]))


def test_a_small_workload_runs_whole_beside_a_large_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_WHOLE_HOPS", 100_000)
    small = WORKLOADS["incast"] | {"size": "2MB"}
    design = edited(tmp_path, WORKLOADS["incast"], EARLY_MARKS).changed({"workloads.small": small})
    both, alone = (railwright.audit(tmp_path, design=design, workloads=names).to_dict() for names in ([], ["small"]))
    assert both["costs"][0]["workloads"]["small"] == alone["costs"][0]["workloads"]["small"]
    assert [note.split(",")[0] for note in both["cannot_see"] if note.startswith("Of ")] == ["Of w"]
