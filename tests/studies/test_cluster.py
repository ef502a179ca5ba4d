"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client
from support import custom, flow_table, leaf_spine
from support.studying import run_in_process

import railwright

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE_S = 120
OWN_FOLDER = Path("/proc/self/cwd")
"""Another folder for each process, so a worker cannot open the client's files."""


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the processes by name."""
    (folder := tmp_path / "cluster").mkdir()
    with ExitStack() as ending:

        def start(role, *options):
            words = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{role}",
                *LOOPBACK,
                "--scheduler-file=s.json",
                *options,
            ]
            process = ending.enter_context(subprocess.Popen(words, cwd=folder))
            ending.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0")
        options = ["--no-nanny", "--nthreads=1", "--local-directory=."]
        workers = {name: start("worker", *options, f"--name={name}") for name in ("first", "second")}
        deadline, contact = time.monotonic() + PATIENCE_S, folder / "s.json"
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        yield json.loads(contact.read_text())["address"], workers | {"scheduler": scheduler}


@pytest.mark.skipif(not OWN_FOLDER.exists(), reason="needs /proc")
def test_a_sweep_that_loses_a_worker_gives_the_results_of_a_serial_one(cluster, tmp_path, monkeypatch):
    address, processes = cluster
    monkeypatch.chdir(tmp_path)
    flows = flow_table(OWN_FOLDER, [(host, (host + 4) % 8, 10**7, 0) for host in range(8)])
    design = custom(OWN_FOLDER, leaf_spine(2, 4, 4), transport="roce") | {"workloads": {"w": flows}}
    design["simulation"] = {"engine": "packet"}
    vary, killed = ["simulation.seed=1..8", "networks.backend.load_balancing=ecmp,flowlet"], []

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE_S)
        names = {at: worker["name"] for at, worker in client.scheduler_info()["workers"].items()}

        def kill_a_busy_worker(task, done):
            if done and not killed:
                at, tasks = max(client.processing().items(), key=lambda pair: len(pair[1]))
                processes[names[at]].kill()
                killed.append(tasks)

        spread = railwright.sweep(design, vary, scheduler=address, progress=kill_a_busy_worker).to_dict()

        def is_busy():
            return any(client.run(lambda dask_worker: len(dask_worker.state.executing)).values())

        def cancel_once_begun(task, done):
            if is_busy():
                raise railwright.Cancelled

        for_hours = {"workloads": {"w": {"kind": "flows", "size": "1TB"}}, "simulation": {"max_packet_hops": 10**14}}
        endless = railwright.load(design, {"workloads": {"w": None}}, for_hours)
        with pytest.raises(railwright.Cancelled):
            railwright.sweep(endless, "simulation.seed=1..3", scheduler=address, progress=cancel_once_begun)
        deadline = time.monotonic() + PATIENCE_S
        while is_busy():
            assert time.monotonic() < deadline, "a cancelled run goes on"
            time.sleep(0.05)

    with pytest.raises(railwright.InputError, match=r"^scheduler: the connection .* was lost"):
        railwright.sweep(
            design, vary, scheduler=address, progress=lambda _, done: done and processes["scheduler"].kill()
        )

    assert killed[0], "the worker had no run to lose"
    assert (spread.pop("run")["workers"], spread["failed"]) == (1, 0)
    run_in_process("sweeping", monkeypatch)
    serial = railwright.sweep(design, vary).to_dict()
    del serial["run"]
    assert spread == serial
    assert len({run["workloads"]["w"]["time_s"] for run in serial["runs"]}) > 2
