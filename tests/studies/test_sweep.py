import csv
import json
import shutil
from pathlib import Path

import pytest
from support import LINE, custom, flow_table, leaf_spine
from support.studying import SMALL, run_in_process
from typer.testing import CliRunner

import railwright
from railwright.cli import app

RATIO = "networks.backend.topology.oversubscription"


@pytest.fixture(autouse=True)
def runner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return run_in_process("sweeping", monkeypatch)


def one_flow(folder, size_bytes=10**9):
    folder.mkdir(exist_ok=True)
    return custom(folder, leaf_spine(2, 2, 1)) | {"workloads": {"w": flow_table(folder, [(0, 1, size_bytes, 0)])}}


def command(*words, design=SMALL):
    Path("d.yaml").write_text(json.dumps(design))
    return CliRunner().invoke(app, ["sweep", "d.yaml", *words], catch_exceptions=False)


def table(path="out/sweep.csv"):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_each_run_is_what_plan_and_simulate_give():
    for run in railwright.sweep(SMALL, {RATIO: [1, 3]}).runs:
        design = railwright.load(SMALL, set=run.set | {"simulation.what_if": False})
        assert run.workloads == railwright.simulate(design).to_dict()["workloads"]
        assert run.cost_usd == railwright.plan(design).cost_usd


def test_flows_that_start_together_are_timed_by_the_last_as_in_compare(tmp_path):
    flows = flow_table(tmp_path, [(0, 2, 10**8, 0), (1, 3, 10**9, 0)])
    design = custom(tmp_path, leaf_spine(2, 2, 2)) | {"workloads": {"w": flows}}
    last, mean = (
        railwright.sweep(design, {"simulation.seed": [1]}, **options).to_dict()
        for options in ({}, {"objective": "mean"})
    )
    assert last["cases"][0]["spread"]["w"]["mean_s"] == last["runs"][0]["workloads"]["w"]["time_s"]
    assert mean["cases"][0]["spread"]["w"]["mean_s"] < 0.7 * last["runs"][0]["workloads"]["w"]["time_s"]


def test_a_case_that_misses_its_target_is_not_named_as_the_best():
    chat = {"kind": "inference", "model": "llama-3-8b", "requests": {"count": 4}, "target": {"tpot": "1s"}}
    design = {"cluster": {"gpus": 8}, "workloads": {"chat": chat}}
    swept = railwright.sweep(design, {"workloads.chat.target.tpot": ["1us", "1s"]})
    assert [bool(case.disqualified) for case in swept.cases] == [True, False]
    said = " ".join(str(swept).split())
    assert "chat is fastest with tpot=1s" in said
    assert "1 disqualified case: with tpot=1us, chat misses" in said
    assert "No case qualifies" in str(railwright.sweep(design, {"workloads.chat.target.tpot": ["1us", "2us"]}))


def test_choosing_a_workload_keeps_the_reruns_that_the_design_asks_for(runner):
    railwright.sweep(SMALL | {"simulation": {"what_if": True}}, {RATIO: [3]}, "w")
    railwright.sweep(SMALL, {RATIO: [3]}, "w")
    assert [request.design["simulation"]["what_if"] for request in runner.requests] == [True, False]


def test_a_finding_names_the_setting_that_its_runs_share():
    (failed,) = railwright.sweep(SMALL, {RATIO: [1, 3], "cluster.gpus": [16, 0]}).findings
    assert failed.message.startswith("2 of 4 runs (all with cluster.gpus=0) failed")


def test_an_interrupted_sweep_loses_no_finished_run(runner):
    def interrupt(task, done):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        railwright.sweep(SMALL, f"{RATIO}=1,3,7", out="out", progress=interrupt)
    resumed = railwright.sweep(SMALL, f"{RATIO}=1,3,7", out="out")
    assert (resumed.reused, len(runner.requests)) == (2, 3)
    assert resumed.runs == railwright.sweep(SMALL, f"{RATIO}=1,3,7").runs


def test_runs_are_known_by_design_content_and_version_and_not_by_place_or_spelling(tmp_path, monkeypatch):
    def again(design, delay="1us"):
        result = railwright.sweep(design, f"networks.backend.link.delay={delay}", out="out")
        return result.reused, result.runs[0].workloads["w"]["time_s"]

    one_s = pytest.approx(10**9 / LINE, rel=1e-3)
    assert again(one_flow(tmp_path / "a")) == (0, one_s)
    assert again(one_flow(tmp_path / "b"), "1000ns") == (1, one_s)
    assert again(one_flow(tmp_path / "a"), "2us") == (0, one_s)
    assert again(one_flow(tmp_path / "a", 2 * 10**9)) == (0, pytest.approx(2 * 10**9 / LINE, rel=1e-3))
    monkeypatch.setattr("railwright.studies.runs.digest.own_version", lambda: "99")
    assert again(one_flow(tmp_path / "b")) == (0, one_s)


def test_a_run_whose_input_changes_meanwhile_is_not_saved(tmp_path, runner, monkeypatch):
    design, start = one_flow(tmp_path), runner._start
    monkeypatch.setattr(runner, "_start", lambda *given: (one_flow(tmp_path, 10**10), start(*given)))
    railwright.sweep(design, "simulation.seed=1", out="out")
    assert not list(Path("out/runs").iterdir())


def test_a_copy_is_kept_of_a_table_that_was_edited():
    railwright.sweep(SMALL, f"{RATIO}=1", out="out")
    Path("out/sweep.csv").write_text("with my notes")
    railwright.sweep(SMALL, f"{RATIO}=1", out="out")
    assert Path("out/.railwright-kept/sweep.csv.1").read_text() == "with my notes"


def test_a_damaged_run_is_made_again():
    first = railwright.sweep(SMALL, f"{RATIO}=1,3", out="out")
    saved = next(Path("out/runs").iterdir())
    saved.write_bytes(saved.read_bytes()[:100])
    second = railwright.sweep(SMALL, f"{RATIO}=1,3", out="out")
    assert (second.reused, second.runs) == (1, first.runs)


def test_failed_runs_are_recorded_and_tried_again_and_the_rest_go_on():
    for reused in (0, 1):
        done = command("--vary", "workloads.w.gpus=-1,4096,16", "--out", "out", "--json")
        document = json.loads(done.stdout)
        unloadable, too_large, good = document["runs"]
        assert (done.exit_code, document["failed"], document["reused"]) == (0, 2, reused)
        assert unloadable["why_failed"].startswith("--vary: workloads.w.gpus")
        assert "128" in too_large["why_failed"]
        assert (good["why_failed"], good["workloads"]["w"]["ranks"]) == (None, 16)
    assert [finding["rule"] for finding in document["findings"]] == ["run-failed"] * 2
    assert [bool(row["why_failed"]) for row in table()] == [True, True, False]


def test_a_sweep_of_which_every_run_is_refused_is_bad_input():
    done = command("--vary", "cluster.gpu=8,16")
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr == "--vary: cluster.gpu: unknown key. Did you mean gpus?\n"


def test_too_many_runs_are_refused_before_anything_is_made(runner):
    done = command("--vary", "simulation.seed=1..5001", "--vary", f"{RATIO}=1,3", "--out", "out")
    assert (done.exit_code, runner.requests, Path("out").exists()) == (2, [], False)
    assert "10,002 runs" in done.stderr


def test_the_table_is_tidy_and_holds_no_formula():
    design = SMALL | {"workloads": {"=1+1": {"kind": "collective", "sizes": ["1MiB", "1GiB"]}}}
    seed = 2**62 + 1
    vary = {"networks.backend.load_balancing": [{"kind": "ecmp", "queue_pairs": 4}, "spray"], "simulation.seed": [seed]}
    result = railwright.sweep(design, vary, out="out")
    rows = table()
    assert [(row["run"], row["size_bytes"]) for row in rows] == [(n, str(2**p)) for n in "12" for p in (20, 30)]
    assert {(row["workload"], row["simulation.seed"]) for row in rows} == {("'=1+1", str(seed))}
    assert rows[0]["networks.backend.load_balancing"] == "{kind: ecmp, queue_pairs: 4}"
    assert list(result.to_frame()) == list(rows[0])
    assert result.to_frame()["time_s"].tolist() == pytest.approx([float(row["time_s"]) for row in rows])


def test_the_table_never_replaces_an_input(tmp_path, runner):
    design = one_flow(tmp_path)
    design["workloads"]["w"]["file"] = shutil.copy("flows.csv", "sweep.csv")
    with pytest.raises(railwright.InputError, match="is an input"):
        railwright.sweep(design, "simulation.seed=1,2", out=".")
    assert not runner.requests


def test_seeds_are_taken_together_and_their_absence_is_named():
    hashed = railwright.load(SMALL, {"workloads": {"w": "flows"}}, set=["networks.backend.load_balancing=ecmp"])
    assert [finding.rule for finding in railwright.sweep(hashed, f"{RATIO}=1").findings] == ["one-seed"]
    result = railwright.sweep(hashed, ["simulation.seed=1..3", f"{RATIO}=1,3"])
    assert (result.findings, [case.set for case in result.cases]) == ([], [{RATIO: 1}, {RATIO: 3}])
    assert result.cases[1].spread["w"].times_s == [run.workloads["w"]["time_s"] for run in result.runs[1::2]]
    assert "over seeds" in str(result)
    assert "on average" in str(railwright.sweep(hashed, "simulation.seed=1,2"))


def test_a_difference_that_chance_may_explain_is_in_brackets():
    hashed = {"workloads": {"w": "flows", "other": "collective"}, "networks": {"backend": {"load_balancing": "ecmp"}}}
    vary = ["networks.backend.load_balancing.queue_pairs=4,5", "simulation.seed=1,2"]
    result = railwright.sweep(railwright.load(SMALL, hashed), vary, "w")
    assert list(result.runs[0].workloads) == ["w"]
    assert "%)" in str(result)
    assert "Chance may explain" in str(result)


def test_the_summary_fits_80_columns_and_the_report_may_lie_in_the_new_folder():
    done = command("--vary", f"{RATIO}=1,3", "--vary", "simulation.fold=true,false", "--out=o", "--report=o/r.html")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "The first is oversubscription=1, fold=true" in " ".join(done.stdout.split())
    assert Path("o/r.html").read_text().count('<div class="plot"') == 2


def test_a_design_without_workloads_is_priced_and_a_long_table_is_cut(monkeypatch):
    monkeypatch.setattr("railwright.report.pages.sweep.TERMINAL_ROWS", 2)
    text = str(railwright.sweep({}, "cluster.gpus=64,8,16"))
    assert "The 2 cheapest of 3" in text
    assert [line.split()[0] for line in text.splitlines() if "$" in line] == ["8", "16"]
