"""Writing without being disturbed: by signals that end the process, or by another writer."""

import fcntl
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from railwright.cancellation import checkpoint

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RETRY_S = 0.02


@contextmanager
def signals_held() -> Iterator[Callable[[], None]]:
    """Ctrl-C, SIGTERM and SIGHUP wait for the end of the block, or for a call of the function that this gives.

    A signal mask would not do, as any other thread may take the signal. Only the main thread can set handlers, but
    only there does Ctrl-C raise.
    """
    held: list[int] = []
    handlers: dict[int, Any] = {}
    if threading.current_thread() is threading.main_thread():
        handlers = {each: signal.getsignal(each) for each in _ENDING}
        handlers = {each: handler for each, handler in handlers.items() if handler not in (None, signal.SIG_IGN)}

    def allow_stop() -> None:
        while held:
            if not callable(handler := handlers[held[0]]):
                raise SystemExit(128 + held[0])  # cleans up on the way to where the signal is raised again
            handler(held.pop(0), None)

    try:
        for each in handlers:
            signal.signal(each, lambda number, _: held.append(number))
        yield allow_stop
    finally:
        for each, handler in reversed(handlers.items()):
            signal.signal(each, handler)
        for each in sorted(set(held), reverse=True):
            signal.raise_signal(each)


@contextmanager
def locked(path: Path, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Waits for other holders. The system frees the lock of one that was killed, and the next removes its file."""
    while (descriptor := _lock(path)) is None:
        time.sleep(_RETRY_S)
        checkpoint()
        while_waiting()
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        os.close(descriptor)


def _lock(path: Path) -> int | None:
    """It is on a file, as NFS locks no folders."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the file since it was opened.
        if os.path.samestat(os.fstat(descriptor), path.lstat()):
            return descriptor
    except (BlockingIOError, FileNotFoundError):
        pass
    except OSError:
        return descriptor  # Lustre, for one, may be mounted without locks
    os.close(descriptor)
    return None
