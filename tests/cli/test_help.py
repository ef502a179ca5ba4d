"""What a user who does not know the commands yet is told."""

import re
import shlex

import pytest
import typer
from typer.testing import CliRunner

from railwright.api.starters import TEMPLATES
from railwright.cli import app
from railwright.cli.help import EXAMPLES

COMMANDS = typer.main.get_command(app).commands


def run(*words):
    return CliRunner().invoke(app, words, prog_name="railwright", terminal_width=80, catch_exceptions=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_a_terminal_and_its_examples_parse(name):
    shown = run(name, "--help").stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert not re.search(r"[{<](list|str|[A-Z])", shown)
    assert run("help", name).stdout == run(name, "-h").stdout == shown
    for example in EXAMPLES[name] if name != "init" else TEMPLATES:
        assert example in shown
        COMMANDS[name].make_context(name, shlex.split(example.partition(">")[0]))


def test_an_option_has_one_form_in_all_commands():
    forms = {}
    for option in (each for command in COMMANDS.values() for each in command.params if each.opts[0].startswith("--")):
        forms.setdefault(option.opts[0], set()).add((option.metavar, option.multiple))
    assert forms.pop("--out") == {("DIR", False), ("FILE.yaml", False)}
    assert {name: each for name, each in forms.items() if len(each) > 1} == {}


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("simulate", "railwright simulate training.yaml"),
        ("export training.yaml --out configs", "Missing option '--target'. Switches: sonic"),
        ("simulate training.yaml --engine pakcet", "--engine: there is no engine 'pakcet'. Did you mean packet?"),
        ("plan training.yaml --set cluster.gpus 8", "expected KEY=VALUE"),
        ("plan training.yaml --set cluster.gpu=8", "Did you mean gpus?"),
        ("plan training.yaml --set gpus=8", "Did you mean cluster.gpus?"),
        ("plan training.yaml --set transport=uet", "Did you mean networks.backend.transport?"),
        ("plan training.yaml --set networks.storage.speed=1G", "Did you mean networks.storage.link.speed?"),
        ("plan training.yaml --set workloads.pretrain.tp=2", "Did you mean workloads.pretrain.parallel.tp?"),
        ("plan training.yaml --set networks.simulation.seed=2", "Did you mean simulation?"),
        ("simulate training.yaml --set cluster.gpus=500", "or tp: 4 and pp: 5."),
        ("audit --design training.yaml training.yaml", "put a --design before it"),
        ("diagnose --design training.yaml training.yaml", "put a --design before it"),
        ("import --design training.yaml training.yaml", "put a --design before it"),
    ],
)
def test_a_slip_gets_advice(command, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("init")
    done = run(*command.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert advice in done.stderr
