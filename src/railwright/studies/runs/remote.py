"""The task that a Dask worker is given. It only hands the run on, so it imports nothing that a run needs."""

import atexit
import json
import tempfile
from functools import cache
from pathlib import Path

from railwright.extras import own_version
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
        return _processes().run(json.dumps(request))


@cache
def _processes() -> Processes:
    processes = Processes()
    atexit.register(processes.close)
    return processes
