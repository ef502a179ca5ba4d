"""Worker processes, each of which makes one run at a time.

The pools of `multiprocessing` would import the user's script again, and lose all their runs with one process.
"""

import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Lock

_Process = subprocess.Popen[bytes]
_ASK_EVERY_S = 0.1
_QUICK_START = {"OPENBLAS_NUM_THREADS": "1", "PYDANTIC_DISABLE_PLUGINS": "1"}


class CrashError(Exception):
    """Its text says why a run's process gave no result."""


class Processes:
    """As many as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._idle: list[_Process] = []
        self._all: list[_Process] = []
        self._lock = Lock()
        self._closed = False

    def run(self, request_json: str, is_abandoned: Callable[[], bool] | None = None) -> bytes:
        """The result, as JSON. The run's process is ended once `is_abandoned` says so."""
        try:
            process = self._take()
        except OSError as error:
            raise CrashError(f"its process could not start: {error.strerror}") from None
        assert process.stdin is not None
        assert process.stdout is not None
        with suppress(OSError, ValueError):  # it has died, or `close` has ended it
            process.stdin.write(request_json.encode() + b"\n")
            process.stdin.flush()
            while is_abandoned and not select.select([process.stdout], [], [], _ASK_EVERY_S)[0]:
                if is_abandoned():
                    process.kill()
            if (line := process.stdout.readline()).endswith(b"\n"):
                with self._lock:
                    self._idle.append(process)
                return line
            process.wait()
        raise CrashError(_cause_of_death(_end(process)))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            _end(process)

    def _take(self) -> _Process:
        with self._lock:
            if self._closed:
                raise OSError(0, "the study has ended")
            while self._idle:
                if (process := self._idle.pop()).poll() is None:
                    return process
            self._all.append(_start())
            return self._all[-1]


def _start() -> _Process:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "railwright.studies.runs.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=_QUICK_START | os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        process_group=0,  # Ctrl-C goes to the study alone, which then ends its workers
    )


def _end(process: _Process) -> int:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return process.wait()


def _cause_of_death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "its process was killed, most likely for lack of memory. Run fewer at once, or make the design smaller."
    return f"its process ended with {signal.strsignal(-status) if status < 0 else f'status {status}'}."
