"""Choosing where runs are made."""

from railwright.caller import argument, option
from railwright.errors import InputError
from railwright.studies.runs.local import LocalRunner
from railwright.studies.runs.runner import Runner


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
