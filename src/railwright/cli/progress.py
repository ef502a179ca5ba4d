"""The progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from railwright.report.printable import printable

if TYPE_CHECKING:
    from railwright.run.workload import ProgressCallback


@contextmanager
def progress_bar() -> Iterator["ProgressCallback | None"]:
    """Drawn on standard error if that is a terminal, and erased at the end."""
    # Rich alone would also take a pipe for a terminal under FORCE_COLOR.
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if not console.is_interactive:
        yield None
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(24), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        row = bar.add_task("", total=1)
        # Rich stops its clock for good once a task is full, and this row serves many tasks in turn.
        yield lambda task, done: bar.update(row, description=printable(task), completed=min(done, 0.999))
