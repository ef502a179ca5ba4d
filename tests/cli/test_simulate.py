import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from railwright.cli import app

DESIGN = """
cluster: {gpus: 16, server: dgx-h100}
workloads:
  sweep: {kind: collective, sizes: [1MiB]}
  traffic: {kind: flows, file: flows.csv}
"""
COMMAND = [sys.executable, "-c", "from railwright.cli import main; main()", "simulate", "design.yaml"]


@pytest.fixture(autouse=True)
def _design(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("design.yaml").write_text(DESIGN)
    Path("flows.csv").write_text("src,dst,size_bytes,start_s\n0,8,1234567,0\n")


def simulate(*words):
    return CliRunner().invoke(app, ["simulate", "design.yaml", *words], catch_exceptions=False)


def interrupt(*args, **kwargs):
    raise KeyboardInterrupt


def test_json_is_all_that_is_printed_even_with_a_report():
    done = simulate(
        "--json", "--report", "r.html", "--workload", "sweep", "--set", "cluster.gpus=32", "--engine", "flow"
    )
    assert {name: each["ranks"] for name, each in json.loads(done.stdout)["workloads"].items()} == {"sweep": 32}
    assert done.stderr == ""
    assert Path("r.html").is_file()


def test_per_flow_lists_flows_in_the_terminal():
    assert "1234567" in simulate("--per-flow").stdout
    assert "1234567" not in simulate().stdout


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["--threads", "0"], "--threads: must be from 1"),
        (["--engine", "flwo"], "--engine: there is no engine"),
        (["--workload", "swep", "--per-flow"], "Did you mean sweep"),
        (["--workload", "sweep", "--per-flow"], "kind flows"),
    ],
)
def test_bad_options_are_refused(words, named):
    done = simulate(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert named in done.stderr


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("design.yaml", "is an input"),
        ("flows.csv", "is an input"),
        ("link.html", "is an input"),
        ("missing/r.html", "no folder missing"),
        (".", "is a folder"),
        ("out.PDF", "cannot be written as .PDF. Use a name such as report.html"),
        ("r" * 300, "cannot be written"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_report_path_is_refused_before_the_run(path, cause, monkeypatch):
    monkeypatch.setattr("railwright.api.simulation.simulate", interrupt)
    Path("link.html").symlink_to("design.yaml")
    done = simulate("--report", path)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_ctrl_c_ends_quietly(monkeypatch):
    monkeypatch.setattr("railwright.api.simulation.simulate", interrupt)
    done = simulate()
    assert (done.exit_code, done.output.strip()) == (130, "")


@pytest.mark.parametrize("words", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *words], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
@pytest.mark.parametrize("words", [[], ["--json"]])
def test_a_full_disk_gets_a_message(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *words], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (2, b"The output cannot be written: No space left on device\n")


def test_too_little_memory_gets_a_message(monkeypatch):
    monkeypatch.setattr("railwright.api.simulation.simulate", lambda *_, **__: bytes(2**60))
    done = simulate()
    assert done.exit_code == 2
    assert done.output.startswith("This needs more memory")


def test_progress_is_drawn_on_a_terminal_and_stays_out_of_json():
    screen, terminal = pty.openpty()
    environment, drawn = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen([*COMMAND, "--json"], stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                drawn += chunk
        assert json.load(process.stdout)["workloads"]
    os.close(screen)
    assert b"traffic" in drawn
    assert drawn.endswith(b"\x1b[2K")  # erases the line
