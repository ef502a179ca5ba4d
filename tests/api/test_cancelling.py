"""Runs report their progress, and can be cancelled."""

import shutil
import subprocess
import threading
from itertools import groupby
from pathlib import Path

import pytest
from support.public_calls import CALLS, CLUSTER, FLOWS, evidence  # noqa: F401

import railwright
from railwright import Cancelled, cancellation
from railwright.cancellation import checkpoint, monitored

LONG = CLUSTER | {
    "workloads": {"w": {"kind": "flows", "size": "1TB"}},
    "simulation": {"engine": "packet", "max_packet_hops": 10**14},
}
"""It would run for hours, so a test that ends has cancelled it."""


def files():
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


@pytest.mark.usefixtures("evidence")
@pytest.mark.parametrize("name", CALLS)
def test_each_task_rises_from_0_to_1_and_the_run_can_be_cancelled_on_the_way(name, monkeypatch):
    monkeypatch.setattr(cancellation, "HEARTBEAT_S", 1e9)
    before, calls = files(), []
    with pytest.raises(Cancelled):
        CALLS[name](cancel=(stop := threading.Event()), progress=lambda task, done: stop.set())
    assert files() == before

    CALLS[name](progress=lambda *call: calls.append(call))
    tasks = [(task, [done for _, done in own]) for task, own in groupby(calls, key=lambda call: call[0])]
    assert len(tasks) == len(dict(tasks)) > 0
    for task, shares in tasks:
        assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares)), task


@pytest.mark.usefixtures("evidence")
@pytest.mark.parametrize("name", ["export", "import"])
def test_wherever_the_callback_cancels_the_folder_is_as_it_was(name, monkeypatch):
    monkeypatch.setattr(cancellation, "HEARTBEAT_S", 1e9)
    calls = []
    CALLS[name](progress=lambda *call: calls.append(call))
    shutil.rmtree("new")
    before = files()
    for last in calls[: -1 : len(calls) // 12 + 1] + calls[-2:-1]:

        def cancel_there(*call, last=last):
            if call == last:
                raise Cancelled

        with pytest.raises(Cancelled):
            CALLS[name](progress=cancel_there)
        assert files() == before, last


@pytest.mark.parametrize("threads", [1, 2])
def test_another_thread_cancels_the_packet_engine(threads):
    stop, began = threading.Event(), threading.Event()
    canceller = threading.Thread(target=lambda: began.wait() and stop.set())
    canceller.start()
    with pytest.raises(Cancelled):
        railwright.simulate(LONG, threads=threads, cancel=stop, progress=lambda _, done: 0 < done < 1 and began.set())
    canceller.join()


def test_a_cancelled_sweep_ends_its_workers_and_keeps_its_finished_runs(tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    seen = []

    def cancel_while_waiting(task, done):
        seen.append(done)
        if seen.count(0.5) > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        railwright.sweep(LONG, "workloads.w.size=1kB,1TB", out=tmp_path, jobs=1, progress=cancel_while_waiting)
    assert started
    assert all(process.returncode is not None for process in started)
    assert railwright.sweep(LONG, "workloads.w.size=1kB", out=tmp_path, jobs=1).reused == 1


def test_a_run_that_is_cancelled_beforehand_does_nothing_and_the_next_is_not_affected():
    (stop := threading.Event()).set()
    with pytest.raises(Cancelled):
        railwright.simulate(LONG, cancel=stop, progress=lambda *_: pytest.fail("it began"))
    assert railwright.simulate(FLOWS).workloads["w"].flows == 16


def test_tasks_are_put_in_order_and_a_checkpoint_repeats_the_last_call(monkeypatch):
    monkeypatch.setattr(cancellation, "HEARTBEAT_S", 1e9)
    calls = []
    with monitored(lambda *call: calls.append(call), None) as report:
        for call in [("a", 0.5), ("a", 0.25), ("b", 2), ("b", 0), ("a", 0)]:
            report(*call)
        monkeypatch.setattr(cancellation.time, "monotonic", lambda: 1e18)
        checkpoint()
    again = [("b (2)", 0), ("b (2)", 1), ("a (2)", 0), ("a (2)", 0), ("a (2)", 1)]
    assert calls == [("a", 0), ("a", 0.5), ("a", 1), ("b", 0), ("b", 1), *again]
