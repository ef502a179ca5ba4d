"""Studies whose runs are made in the test's own process, which spares starting workers."""

import pytest

from railwright.studies.runs.result import Measure, RunResult, Summary
from railwright.studies.runs.runner import Runner
from railwright.studies.runs.worker import execute

SMALL = {
    "cluster": {"gpus": 128, "server": "dgx-h100"},
    "networks": {
        "backend": {"topology": {"kind": "clos", "rails": 1}, "switch": "quantum-2", "transport": "infiniband"}
    },
    "workloads": {"w": {"kind": "collective", "op": "all_to_all", "sizes": ["1GiB"]}},
}


def run_taking(unmet=None, **times_s):
    """A run in which each named workload takes that time."""
    measures = {name: Measure("the run", time_s) for name, time_s in times_s.items()}
    summaries = {
        name: Summary(time_s=each.value, timed=each, work_s=each.value, unmet=unmet) for name, each in measures.items()
    }
    return RunResult(measures=measures, summaries=summaries)


class InProcess(Runner):
    max_in_flight = 1

    def __init__(self):
        self.requests = []

    def _start(self, request, on_done):
        self.requests.append(request)
        result = execute(request).model_dump_json().encode()
        on_done(lambda: result)

    def close(self):
        pass

    def workers(self):
        return 1


class OutOfOrder(InProcess):
    """As several workers may end their runs."""

    max_in_flight = 7

    def run(self, designs, **options):
        return reversed(list(super().run(designs, **options)))

    def workers(self):
        return 7


def run_in_process(module, monkeypatch):
    runner = InProcess()
    monkeypatch.setattr(f"railwright.api.{module}.open_runner", lambda jobs, scheduler: runner)
    return runner


@pytest.fixture(scope="module", autouse=True)
def searches_in_process():
    """For the modules that import it. Starting a worker takes longer than most small searches."""
    with pytest.MonkeyPatch.context() as patch:
        for module in ("recommending", "tuning"):
            opened = lambda jobs, scheduler: OutOfOrder() if jobs else InProcess()  # noqa: E731
            patch.setattr(f"railwright.api.{module}.open_runner", opened)
        yield
