"""Runs each job in a process of its own, so that a newer change can end it at once and a crash costs only that job."""

import multiprocessing
import signal
import sys
import time
import traceback
from collections.abc import AsyncGenerator, Callable
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path

import anyio

from railwright.app.document import problem_of
from railwright.app.jobs import Answer, Work
from railwright.errors import InputError
from railwright.files.paths import confined_to

_PROGRESS_EVERY_S = 0.1
_PROCESSES = multiprocessing.get_context("forkserver")


def prepare() -> None:
    # Each job runs the program's script again, and would import what that does.
    imported = [name for name in sys.modules if name.startswith("railwright.") and not name.endswith("__main__")]
    _PROCESSES.set_forkserver_preload([*imported, "railwright.app.warm"])
    forkserver.ensure_running()


async def run(job: Callable[[Work], Answer], scratch: Path) -> AsyncGenerator[Answer, None]:
    """Gives `progress` and `preview` messages, and then one `answer` or `problem`. Closing it ends the job."""
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_work, args=(job, Path.cwd(), scratch, sender), daemon=True)
    try:
        with sender:
            await anyio.to_thread.run_sync(process.start)
        while True:
            await anyio.wait_readable(receiver.fileno())
            yield (message := await anyio.to_thread.run_sync(receiver.recv))
            if "answer" in message or "problem" in message:
                return
    except (EOFError, OSError):
        yield _failed("The run ended without an answer, perhaps for lack of memory. Your design is unchanged.")
    finally:
        receiver.close()
        if process.pid is not None:
            process.kill()
            process.join()


def _failed(cause: str) -> Answer:
    return {"problem": problem_of(InputError(cause))}


def _work(job: Callable[[Work], Answer], folder: Path, scratch: Path, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server ends it.
    due = 0.0

    def progress(task: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_EVERY_S
            sender.send({"progress": {"task": task, "done": done}})

    work = Work(progress, lambda part: sender.send({"preview": part}), scratch)
    try:
        with confined_to(folder, scratch):
            sender.send({"answer": job(work)})
    except InputError as error:
        sender.send({"problem": problem_of(error)})
    except BrokenPipeError:
        pass
    except Exception as error:
        traceback.print_exc()
        sender.send(_failed(f"Railwright failed with {type(error).__name__}. The terminal has the details."))
