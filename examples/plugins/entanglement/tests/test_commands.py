"""The installed plugin, as its users meet it."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from distributed import LocalCluster

import railwright
import railwright.plugin
import railwright_entanglement

HERE = Path(__file__).parents[1]
COLLECTIVE = {"kind": "collective", "op": "all_reduce", "sizes": ["64MiB"]}
VARY = ("--vary", "workloads.pairs.repeaters=0,1", "--vary", "simulation.seed=1..2")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    shutil.copy(HERE / "campus.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)


def command(*words, status=0):
    program = Path(sys.executable).with_name("railwright")
    done = subprocess.run([program, *words], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if status else done.stdout


def design(*lengths_km, beside=None, **keys):
    """Two hosts at the ends of a line of cables."""
    nodes = ["h0", *(f"s{at}" for at in range(1, len(lengths_km))), "h1"]
    rows = [f"{a},{b},400,{km * 1000}" for a, b, km in zip(nodes, nodes[1:], lengths_km, strict=False)]
    Path("links.csv").write_text("\n".join(["a,b,gbps,length_m", *rows]))
    return {
        "cluster": {"gpus": 2, "server": "bare"},
        "networks": {"backend": {"topology": {"kind": "custom", "links": "links.csv"}, "transport": "ideal"}},
        "workloads": {"pairs": {"kind": "entanglement", **keys}, **(beside or {})},
    }


def pairs(*lengths_km, **keys):
    return railwright.simulate(design(*lengths_km, **keys)).workloads["pairs"]


def rules(result):
    return {finding.rule: finding for finding in result.findings if finding.workload == "pairs"}


def test_only_the_public_interface_is_imported():
    imported = []
    for path in Path(railwright_entanglement.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                imported += [f"{node.module}.{alias.name}" for alias in node.names]
    used = {name for name in imported if name.split(".")[0] == "railwright"}
    assert used
    assert used <= {f"railwright.plugin.{name}" for name in railwright.plugin.__all__}


def test_the_designs_cables_and_switches_set_the_loss_and_the_round_trip():
    found = pairs(10, 25, 5, pairs=100_000)
    assert (found.route, found.distance_m) == (["h0", "s1", "s2", "h1"], 40_000)
    success = 0.5 * 0.091**2 * 10 ** -((40 * 0.2 + 2 * 0.5) / 10)
    assert found.pairs_per_s == pytest.approx(success / (100e-6 + 200e-6), rel=0.01)
    assert found.time_s == pytest.approx(100_000 / found.pairs_per_s)


def test_a_patch_counts_against_the_link_in_which_it_lies():
    found = pairs(5, 5, 30, repeaters=1, loss_db_per_km=0, patch_loss_db=5, efficiency=1, pairs=100_000)
    p, q = 0.05, 0.5
    assert 1 / found.pairs_per_s == pytest.approx((1 / p + 1 / q - 1 / (p + q - p * q)) * 200e-6 + 100e-6, rel=0.01)


def test_the_curves_are_what_those_designs_would_give():
    found, other = pairs(30, 10, repeaters=5), pairs(60, 20, repeaters=3)
    points = {(point.distance_m, point.repeaters): (point.pairs_per_s, point.fidelity) for point in found.by_distance}
    assert points[40_000, 5] == (found.pairs_per_s, found.fidelity)
    assert points[80_000, 3] == pytest.approx((other.pairs_per_s, other.fidelity))
    assert {(each.pairs_per_s, each.fidelity) for each in found.by_repeaters} >= {points[40_000, 3], points[40_000, 5]}


def test_the_seed_decides_the_result():
    first, again, other = (
        railwright.simulate(design(20, 20) | {"simulation": {"seed": seed}}).workloads["pairs"] for seed in (1, 1, 2)
    )
    assert first.model_dump() == again.model_dump()
    assert first.time_s != other.time_s


def test_findings_name_the_cause_and_a_fix_that_works():
    assert not rules(railwright.simulate(design(20, 20, repeaters=1)))
    missed = rules(railwright.simulate(design(20, 20, repeaters=8, min_fidelity=0.88)))["pair-fidelity"]
    fixed = int(re.search(r"repeaters: (\d+)", missed.fix)[1])
    assert pairs(20, 20, repeaters=fixed).fidelity >= 0.88

    forgetful = rules(railwright.simulate(design(20, 20, repeaters=1, coherence_time="10ms")))
    assert set(forgetful) == {"pair-fidelity", "memory-decoherence"}
    assert "not entangled" in forgetful["pair-fidelity"].message


@pytest.mark.parametrize("concurrent", [False, True])
def test_a_built_in_workload_beside_it_changes_neither(concurrent):
    both = design(20, 20, beside={"sum": COLLECTIVE}) | {"simulation": {"concurrent": concurrent}}
    found = railwright.simulate(both).workloads
    assert found["pairs"].time_s == pairs(20, 20).time_s
    assert found["sum"].time_s == railwright.simulate(both | {"workloads": {"sum": COLLECTIVE}}).workloads["sum"].time_s


def test_the_page_in_the_terminal_and_as_html():
    beside = f"workloads.sum={json.dumps(COLLECTIVE)}"
    text = command("simulate", "campus.yaml", "--set", beside, "--report", "page.html")
    html = Path("page.html").read_text(encoding="utf-8")
    for words in ("pairs/s", "By the number of repeaters", "By distance", "Use 4 repeaters", "all_reduce"):
        assert words in text
        assert words in html
    assert "Pair rate against distance" in html
    assert "Fidelity against distance" in html


def test_the_schema_has_its_keys():
    schema = json.loads(command("schema"))
    assert "depolarises" in json.dumps(schema)
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(railwright.load("campus.yaml").to_dict())
    validator.validate(design(1, 1, coherence_time="2s"))
    assert not validator.is_valid(design(1, 1, repeaters=-1))
    assert not validator.is_valid(design(1, 1, repeeters=1))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("repeaters: 1", "repeeters: 1", "repeaters"),
        ("kind: entanglement", "kind: entanglment", "entanglement"),
        ("repeaters: 1", "coherence_time: 3km", "not a unit of time"),
        ("repeaters: 1", "ranks: [3]", "no fibre joins them"),
        ("60km", "20000km", "Add repeaters"),
    ],
)
def test_a_mistake_gets_its_file_line_and_cause(old, new, words):
    text = Path("campus.yaml").read_text()
    Path("campus.yaml").write_text(text.replace(old, new))
    message = " ".join(command("simulate", "campus.yaml", status=2).split())
    assert f"campus.yaml:{len(text.splitlines())}" in message
    assert "workloads.pairs" in message
    assert words in message


def check_sweep(*options):
    """Each run must equal that of `simulate` in this process."""
    campus = railwright.load("campus.yaml", set=[f"workloads.sum={json.dumps(COLLECTIVE)}"])
    Path("both.yaml").write_text(json.dumps(campus.to_dict()))
    runs = json.loads(command("sweep", "both.yaml", *VARY, "--json", "--report", "sweep.html", *options))["runs"]
    assert len({run["workloads"]["pairs"]["time_s"] for run in runs}) == 4
    for run in runs:
        alone = railwright.simulate(campus.changed(run["set"])).to_dict()["workloads"]
        for key in ("time_s", "pairs_per_s", "fidelity", "by_distance"):
            assert run["workloads"]["pairs"][key] == alone["pairs"][key]
        assert run["workloads"]["sum"]["time_s"] == alone["sum"]["time_s"]


def test_a_sweep_on_worker_processes_which_resumes():
    check_sweep("--jobs", "2", "--out", "runs")
    assert "pairs_per_s" in Path("runs/sweep.csv").read_text().splitlines()[0]
    assert json.loads(command("sweep", "both.yaml", *VARY, "--json", "--out", "runs"))["reused"] == 4


def test_a_sweep_on_dask():
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        check_sweep("--scheduler", cluster.scheduler_address)


def test_compare_picks_the_fastest_chain_that_reaches_the_fidelity():
    designs = {f"r{count}": design(20, 20, repeaters=count, min_fidelity=0.85) for count in (0, 1, 8)}
    comparison = railwright.compare(designs).to_dict()
    times_s = {each["name"]: each["workloads"]["pairs"]["time_s"] for each in comparison["designs"]}
    assert min(times_s, key=times_s.get) == "r8"
    assert comparison["verdict"]["winner"] == "r1"


def test_compare_takes_chance_for_a_tie():
    designs = {"a": design(20, 20, pairs=100), "b": design(20, 20, pairs=100) | {"simulation": {"seed": 20}}}
    assert sorted(railwright.compare(designs).verdict.tied) == ["a", "b"]


def test_the_commands_of_the_readme_run():
    commands = re.findall(r"(?m)^    railwright (.+)$", (HERE / "README.md").read_text(encoding="utf-8"))
    assert commands
    for line in commands:
        command(*shlex.split(line))
