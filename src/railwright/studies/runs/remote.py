"""The task that a Dask worker is given. It only hands the run on, so it imports nothing that a run needs."""

import atexit
import json
import tempfile
from functools import cache
from pathlib import Path

from railwright.extras import import_extra, own_version
from railwright.studies.runs.processes import Processes


def make_run(wanted_version: str, request_json: str, *contents: bytes) -> bytes:
    """`contents` are those of the request's files. The run has a process of its own, so a crash spares the worker."""
    if (here := own_version()) != wanted_version:
        raise RuntimeError(f"a worker has Railwright {here}, and this is {wanted_version}. Install the same on all.")
    request = json.loads(request_json)
    with tempfile.TemporaryDirectory(prefix="railwright-") as folder:
        homes = {Path(path).parent: str(number) for number, path in enumerate(request["files"])}
        for path, content in zip(request["files"], contents, strict=True):
            copy = Path(folder, homes[Path(path).parent], Path(path).name)
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(content)
            request["copies"][path] = str(copy)
        return _processes().run(json.dumps(request), _is_cancelled)


def _is_cancelled() -> bool:
    """Dask cannot stop a task that has begun. When its client leaves, it only marks it."""
    worker = import_extra("distributed", needed_by="A Dask worker", extra="cluster").get_worker()
    return bool(worker.state.tasks[worker.get_current_task()].state == "cancelled")


@cache
def _processes() -> Processes:
    processes = Processes()
    atexit.register(processes.close)
    return processes
