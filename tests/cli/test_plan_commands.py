import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from railwright.cli import app

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, *words):
    return CliRunner().invoke(app, [command, str(EXAMPLES / "three-networks.yaml"), *words], catch_exceptions=False)


def test_a_plan_fits_80_columns_and_its_report_draws_each_network_and_the_racks():
    done = run("plan", str(EXAMPLES / "quotes.yaml"), "--report", "plan.html")
    assert "our-800g-sr" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    report = Path("plan.html").read_text()
    assert (report.count('<div class="map'), report.count('<div class="floor"')) == (3, 1)


def test_targets_share_a_folder_and_the_cable_list_has_every_link():
    networks = json.loads(run("plan", "--json").stdout)["networks"]
    for target in ("bom", "cables"):
        done = run("export", "--target", target, "--out", "out", "--json")
        assert json.loads(done.stdout)["files"] == [f"out/{target}.csv"]
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == ["bom.csv", "cables.csv"]
    links = sum(networks[name]["links"] for name in ("backend", "frontend", "storage"))
    assert len(Path("out/cables.csv").read_text().splitlines()) == 1 + links


def test_an_unknown_target_is_refused_before_anything_is_written():
    done = run("export", "--target", "cable", "--out", "out")
    assert (done.exit_code, done.stderr) == (2, "--target: there is no target 'cable'. Did you mean cables?\n")
    assert not Path("out").exists()
