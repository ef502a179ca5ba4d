"""The README and the tutorial, as they read. `design/test_design.py` loads the example designs."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import railwright
from railwright.cli import app

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run_commands(text):
    commands = re.findall(r"^\s*(?:\$\(BIN\)/)?railwright (.+)$", text, re.MULTILINE)
    assert commands
    for command in commands:
        words = shlex.split(command, comments=True)
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, f"{command}: {done.output}"
        if "--report" in words:
            assert "</html>" in Path(words[words.index("--report") + 1]).read_text(encoding="utf-8")


def test_the_commands_run_in_order():
    run_commands(README)


def test_the_tutorial_runs_and_its_last_step_finds_the_fault():
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"Save this as `(\S+)`:\n\n```yaml\n(.*?)```", tutorial, re.DOTALL):
        Path(name).write_text(text)
    run_commands(tutorial)
    leaf = Path("configs/dc1-leaf00.cfg")
    leaf.write_text(leaf.read_text().replace("priority 3 no-drop", "priority 4 no-drop"))
    last = re.findall(r"(?m)^    railwright (.+)$", tutorial)[-1]
    audited = json.loads(CliRunner().invoke(app, [*last.split(), "--json"], catch_exceptions=False).stdout)
    assert ("pfc-mismatch", str(leaf)) in [(each["rule"], each["file"]) for each in audited["findings"]]
    (cost,) = audited["costs"]
    assert list(cost["workloads"]) == ["pretrain", "burst"]
    assert cost["workloads"]["burst"]["drops"] > 0


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)$", path.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_demo_runs():
    run_commands((ROOT / "Makefile").read_text(encoding="utf-8"))


def test_the_python_prints_a_summary(capsys):
    (snippet,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(snippet, {})
    assert "16,384 GPUs" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("table", "key"),
    [("gallery/pfc-victim.csv", "file"), ("flow-sizes.txt", "size_distribution")],
    ids=["flows", "sizes"],
)
def test_the_example_tables_can_be_read(table, key):
    workloads = {"w": {"kind": "flows", key: f"examples/{table}"}}
    result = railwright.simulate({"cluster": {"gpus": 32, "server": "bare"}, "workloads": workloads})
    assert result.workloads["w"].bytes > 0
