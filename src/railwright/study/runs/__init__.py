"""Running many designs: on local processes, or on a Dask scheduler.

    with open_runner(jobs, scheduler) as runner:
        runs = runner.run_all(designs)

A run that is refused, crashes or exhausts its memory gives a `RunResult` with a `failure`, and the others go on.
"""

from railwright.errors import InputError
from railwright.study.runs.local import LocalRunner
from railwright.study.runs.result import Cost, Failure, RunResult
from railwright.study.runs.runner import Runner

__all__ = ["Cost", "Failure", "RunResult", "Runner", "open_runner"]


def open_runner(jobs: int | None = None, scheduler: str | None = None) -> Runner:
    """By default there is one local process for each core. Processes start when they are first needed."""
    if scheduler is None:
        return LocalRunner(jobs)
    if jobs is not None:
        raise InputError("counts local processes, and --scheduler uses its own workers. Give one.", place="--jobs")
    from railwright.study.runs.cluster import ClusterRunner

    return ClusterRunner(scheduler)
