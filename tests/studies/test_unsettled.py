"""A time that the default engine did not settle is a range in every study."""

import csv
import re

import pytest
from support.studying import InProcess

import railwright
from railwright.studies.ranking import Score
from railwright.studies.runs.worker import execute

RANGE = r"[\d.]+ [mu]?s to [\d.]+ [mu]?s"
FLOWS = {"kind": "flows", "pattern": {"kind": "incast", "senders": 3}, "size": "100kB"}
TINY = {"base": "llama-3-8b", "layers": 2}
TRAINING = {"kind": "training", "model": TINY, "parallel": {"tp": 2}, "global_batch": 1, "seq_len": 512}


@pytest.fixture(autouse=True)
def off_by_half(monkeypatch):
    """Every run says that its times may be 50% off."""

    def roughly(request):
        result = execute(request)
        for fields in result.workloads.values():
            fields["engine_accuracy"] = {"error": 0.5, "settled": False}
        return result

    monkeypatch.setattr("support.studying.execute", roughly)
    for module in ("sweeping", "comparing", "tuning", "recommending"):
        monkeypatch.setattr(f"railwright.api.{module}.open_runner", lambda jobs, scheduler: InProcess())


def design(workload=FLOWS, gpus=4, server="bare", **backend):
    return railwright.load(
        {
            "cluster": {"gpus": gpus, "server": server},
            "networks": {"backend": backend},
            "workloads": {"w": workload},
            "simulation": {"engine": "flow"},
        }
    )


def test_a_sweep_gives_ranges_and_trusts_no_lead_inside_them(tmp_path):
    swept = railwright.sweep(design(), {"networks.backend.link.speed": ["400G", "300G", "100G"]}, out=tmp_path)
    rows = {line.split()[0]: line for line in str(swept).splitlines() if re.match(r"\s*\d00G ", line)}
    assert all(re.search(RANGE, row) for row in rows.values())
    assert "(≈+" in rows["300G"]
    assert "(" not in rows["100G"]
    with (tmp_path / "sweep.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    time_s = float(table[0]["time_s"])
    low, _, _, high, _ = table[0]["time_range"].split()
    assert [float(low), float(high)] == pytest.approx([1e6 * time_s / 1.5, 1e6 * time_s * 1.5], rel=0.01)


def test_a_comparison_has_no_winner_whose_lead_is_inside_the_range():
    designs = {speed: design(link={"speed": speed}) for speed in ("400G", "200G")}
    assert railwright.compare(designs, seeds=1).verdict.winner == "400G"
    designs["200G"] = design(link={"speed": "400G", "delay": "700ns"})
    compared = railwright.compare(designs, seeds=1)
    assert compared.verdict.winner is None
    assert len(re.findall(RANGE, str(compared))) >= 2


def test_tuning_gives_ranges():
    tuned = railwright.tune(design(), trials=2, seeds=2)
    assert tuned.conclusion != "faster"
    assert re.search(rf"{RANGE}\s+{RANGE}\s+≈", str(tuned))


def test_recommending_gives_ranges():
    found = railwright.recommend(design(), only=["roce", "tomahawk-5", "clos", "400G"], seeds=2)
    assert re.search(rf"\*1 .* {RANGE}", str(found))
    found = railwright.recommend(design(TRAINING, 2, {"base": "dgx-h200", "gpus": 2, "nics": 2}), layout=True, seeds=2)
    assert re.search(rf"given\s+{RANGE}\s+≈", str(found))


def test_a_lead_counts_only_beyond_the_wider_range():
    assert Score([1.0]).beats(Score([1.4]))
    assert not Score([1.0]).beats(Score([1.4], unsettled=0.5))
    assert Score([1.0], unsettled=0.5).beats(Score([1.6]))


def test_a_sweep_warns_of_a_run_that_the_default_engine_could_not_settle():
    cramped = design(FLOWS | {"size": "2MB"}, switch={"base": "generic", "ports": 8, "buffer": "100kB"})
    swept = railwright.sweep(cramped.changed({"simulation.engine": "auto"}), {"workloads.w.size": ["2MB", "4MB"]})
    (found,) = (each for each in swept.findings if each.rule == "unsettled")
    assert found.message == "All 2 runs: The time is known only roughly."
