"""Choosing where designs run: on this machine, unless a scheduler is named."""

from concurrent.futures import ThreadPoolExecutor

from railwright.caller import argument, option
from railwright.errors import InputError
from railwright.forks import usable_cores
from railwright.studies.runs.processes import Processes
from railwright.studies.runs.request import RunRequest
from railwright.studies.runs.runner import OnDone, Runner

MAX_JOBS = 512


class LocalRunner(Runner):
    def __init__(self, jobs: int | None) -> None:
        self._jobs = min(usable_cores(), MAX_JOBS) if jobs is None else jobs
        if not 1 <= self._jobs <= MAX_JOBS:
            raise InputError(f"must be from 1 to {MAX_JOBS}, not {jobs}", place=option("jobs"))
        self.max_in_flight = 2 * self._jobs
        self._threads = ThreadPoolExecutor(self._jobs)
        self._processes = Processes()

    def _start(self, request: RunRequest, on_done: OnDone) -> None:
        future = self._threads.submit(self._processes.run, request.model_dump_json())
        future.add_done_callback(lambda _: on_done(future.result))

    def close(self) -> None:
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)

    def workers(self) -> int:
        return self._jobs


def open_runner(jobs: int | None = None, scheduler: str | None = None) -> Runner:
    """By default there is one local process for each core. Processes start when they are first needed."""
    if scheduler is None:
        return LocalRunner(jobs)
    if jobs is not None:
        raise InputError(
            f"counts local processes, and {argument('scheduler')} uses its own workers. Give one.", place=option("jobs")
        )
    from railwright.studies.runs.cluster import ClusterRunner

    return ClusterRunner(scheduler)
