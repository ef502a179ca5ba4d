"""Work that is shared among the cores by forking, so that nothing but its results is copied."""

import copyreg
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from ipaddress import IPv4Interface, IPv4Network
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from railwright.cancellation import checkpoint

_CHECK_EVERY_S = 0.05
_Result = TypeVar("_Result")
_BY_NUMBER: dict[type, Callable[[Any], Any]] = {
    IPv4Interface: lambda each: (IPv4Interface, ((int(each), each.network.prefixlen),)),
    IPv4Network: lambda each: (IPv4Network, ((int(each.network_address), each.prefixlen),)),
}
"""These pickle themselves as text, which takes five times as long to read."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_forks() -> int:
    """1 where a fork is not safe: off Linux, or beside threads that do more than draw a progress bar."""
    others = (each for each in threading.enumerate() if each is not threading.current_thread())
    is_alone = all(type(each).__module__ == "rich.live" for each in others)
    return (
        usable_cores() if sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon else 1
    )


def side_by_side(jobs: Sequence[Callable[[], _Result]]) -> list[_Result]:
    """The first runs here, and each other in a fork. What a fork does not deliver runs here too, and so fails here."""
    context, forks = multiprocessing.get_context("fork" if jobs[1:] else None), []
    try:
        for job in jobs[1:]:
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_deliver, args=(job, receiver, sender), daemon=True)
            process.start()
            forks.append((job, receiver, process))
            sender.close()
        results = [jobs[0]()]
        for job, receiver, _ in forks:
            while not receiver.poll(_CHECK_EVERY_S):
                checkpoint()
            try:
                results.append(pickle.loads(receiver.recv_bytes()))
            except (EOFError, OSError):
                results.append(job())
        return results
    finally:
        for _, receiver, process in forks:
            process.kill()
            process.join()
            receiver.close()


def _deliver(job: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    receiver.close()  # Or it would wait for ever on a parent that was killed.
    try:
        pickler = pickle.Pickler(buffer := io.BytesIO())
        pickler.dispatch_table = copyreg.dispatch_table | _BY_NUMBER
        pickler.dump(job())
        sender.send_bytes(buffer.getbuffer())
    finally:
        os._exit(0)
