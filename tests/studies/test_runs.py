"""Real processes."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.studying import SMALL, InProcess

from railwright import Design, InputError, load
from railwright.studies.runs.opening import open_runner
from railwright.studies.runs.request import RunRequest

EXAMPLES = Path(__file__).parents[2] / "examples"
ENDLESS = {"simulation.engine": "packet", "simulation.max_packet_hops": 10**12, "workloads.w.sizes": ["16GiB"]}


def test_a_refused_or_killed_run_fails_alone(tmp_path):
    (tmp_path / "d.yaml").write_text("workloads:\n  w:\n    kind: collective\n    gpus: 4096\n")
    good, refused = load(SMALL), load(SMALL, tmp_path / "d.yaml")
    with open_runner(jobs=1) as runner:
        runs = runner.run([refused, good.changed(ENDLESS), good])
        assert next(runs)[1].failure.place.endswith("d.yaml:4")
        # Its one process has gone on to the endless run, or is about to.
        while runner._processes._idle:
            time.sleep(0.01)
        runner._processes._all[0].kill()
        killed, last = (result for _, result in runs)
    assert (killed.failure.kind, "memory" in killed.failure.cause) == ("crashed", True)
    assert last.workloads == InProcess().run_all([good])[0].workloads
    assert all(process.poll() is not None for process in runner._processes._all)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"jobs": 0}, "jobs: must be from 1"), ({"jobs": 2, "scheduler": " "}, "Give one")],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        open_runner(**options)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'railwright\[cluster\]'"):
        open_runner(scheduler=" ")


def test_a_dask_worker_imports_nothing_that_only_a_run_needs():
    code = "import sys, railwright.studies.runs.remote; print(*{'numpy', 'pydantic'} & set(sys.modules), end='')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""


@pytest.mark.parametrize("name", ["edge", "inference", "quotes", "three-networks", "traces", "two-sites"])
def test_a_worker_gets_the_same_design(name):
    design = load(EXAMPLES / f"{name}.yaml", set=["simulation.what_if=false"])
    assert (
        Design.model_validate(RunRequest.model_validate_json(RunRequest.of(design).model_dump_json()).design) == design
    )
