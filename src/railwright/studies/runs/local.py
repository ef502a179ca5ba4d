"""Runs on this machine."""

from concurrent.futures import ThreadPoolExecutor

from railwright.caller import option
from railwright.errors import InputError
from railwright.forks import usable_cores
from railwright.studies.runs.order import Order
from railwright.studies.runs.processes import CrashError, Processes
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Ended, Runner

MAX_JOBS = 512


class LocalRunner(Runner):
    def __init__(self, jobs: int | None) -> None:
        self._jobs = min(usable_cores(), MAX_JOBS) if jobs is None else jobs
        if not 1 <= self._jobs <= MAX_JOBS:
            raise InputError(f"must be from 1 to {MAX_JOBS}, not {jobs}", place=option("jobs"))
        self.ahead = 2 * self._jobs
        self._threads, self._processes = ThreadPoolExecutor(self._jobs), Processes()

    def _start(self, order: Order, ended: Ended) -> None:
        self._threads.submit(self._run, order).add_done_callback(lambda future: ended(future.result))

    def _run(self, order: Order) -> RunResult:
        try:
            return RunResult.model_validate_json(self._processes.run(order.model_dump_json()))
        except CrashError as error:
            return RunResult.crashed(str(error))

    def close(self) -> None:
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)

    def workers(self) -> int:
        return self._jobs
