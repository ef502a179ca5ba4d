"""Measuring a whole process."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import railwright

RAILWRIGHT = Path(sys.executable).with_name("railwright")


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str


def compile_package() -> None:
    """As installing it does. Where Python may write no bytecode, each run would otherwise compile it again."""
    compileall.compile_dir(Path(railwright.__file__).parent, quiet=1)


def measure(command: Sequence[object], folder: Path | None = None, statuses: Sequence[int] = (0,)) -> Usage:
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            sys.exit(f"{command[0]} ended with status {process.returncode}")
        output.seek(0)
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, output.read())
