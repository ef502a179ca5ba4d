"""Runs on the workers of a Dask scheduler, which need share no files with this machine."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from railwright.caller import option
from railwright.errors import InputError
from railwright.extras import import_extra, own_version
from railwright.files.text import read_bytes
from railwright.formats.traces.base import MAX_FILE_BYTES
from railwright.studies.runs.processes import CrashError
from railwright.studies.runs.remote import make_run
from railwright.studies.runs.request import RunRequest
from railwright.studies.runs.runner import OnDone, Runner

CONNECT_TIMEOUT_S = 10
_LOGS = logging.getLogger("distributed.client"), logging.getLogger("distributed.batched")


class ClusterRunner(Runner):
    max_in_flight = 2000

    def __init__(self, address: str) -> None:
        self._dask = import_extra("distributed", needed_by=option("scheduler"), extra="cluster")
        self._address, self._version = address, own_version()
        self._contents: dict[str, Any] = {}
        self._running: set[Any] = set()
        """Dask drops a task whose future nobody holds."""
        if not address.strip():
            raise InputError("expected an address, such as tcp://head-node:8786", place=option("scheduler"))
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = f"no Dask scheduler answers at {address} ({error}). `dask scheduler` starts one."
            raise InputError(cause, place=option("scheduler")) from None
        for log in _LOGS:
            log.addFilter(self._unless_lost)

    def _start(self, request: RunRequest, on_done: OnDone) -> None:
        with self._dask_errors():
            contents = [self._content(path) for path in request.files]
            future = self._client.submit(make_run, self._version, request.model_dump_json(), *contents, pure=False)
            self._running.add(future)
            future.add_done_callback(lambda _: on_done(partial(self._fetch, future)))

    def _content(self, path: str) -> Any:
        """Sent once, as a task: scattered data would be lost with the worker that holds it."""
        if path not in self._contents:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._contents[path] = self._client.submit(bytes, read_bytes(Path(path), MAX_FILE_BYTES), pure=False)
        return self._contents[path]

    def _fetch(self, future: Any) -> bytes:
        self._running.remove(future)
        with self._dask_errors():
            return bytes(future.result())

    def _check_alive(self) -> None:
        if self._client.status != "running":
            raise InputError(
                f"the connection to the Dask scheduler at {self._address} was lost.", place=option("scheduler")
            )

    @contextmanager
    def _dask_errors(self) -> Iterator[None]:
        """Dask raises many kinds of error, and hands on those of its workers."""
        try:
            yield
        except (InputError, CrashError):
            raise
        except self._dask.KilledWorker:
            raise CrashError("every worker that tried it died.") from None
        except Exception as error:
            self._check_alive()
            raise InputError(f"the study cannot go on at {self._address}: {error}", place=option("scheduler")) from None

    def close(self) -> None:
        with suppress(Exception):  # after a lost connection, which has been reported
            self._client.close()
        for log in _LOGS:
            log.removeFilter(self._unless_lost)

    def _unless_lost(self, record: logging.LogRecord) -> bool:
        """Dask logs pages of tracebacks when it loses its scheduler."""
        return self._client.status == "running" and not record.exc_info

    def workers(self) -> int:
        with self._dask_errors():
            return int(sum(self._client.nthreads().values()))
