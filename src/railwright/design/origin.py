"""Where a design came from: its files, what they said, and the place of each key."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from railwright.design.design import Design, draft_of, files_loaded
from railwright.design.sources import plain
from railwright.errors import InputError
from railwright.settings import paths_in


@contextmanager
def locating(design: Design, *prefix: str | int) -> Iterator[None]:
    """Gives a file and line to an InputError whose key is relative to the settings at `prefix`."""
    try:
        yield
    except InputError as error:
        if not (error.place or error._located):
            located = draft_of(design).locate((*prefix, *error.key), error.cause)
            error.place, error.key, error._located = located.place, located.key, True
        raise


def as_written(design: Design) -> dict[str, Any]:
    """Only what its files and changes gave, with absolute paths. It loads again to an equal design."""
    return dict(plain(draft_of(design).tree))


def input_files(design: Design) -> list[Path]:
    return [*files_loaded(design), *files_named(design)]


def files_named(design: Design) -> list[Path]:
    """Those that a run reads."""
    of_workloads = (path for each in design.workloads.values() for path in each.files_read())
    return [*paths_in(design.model_dump(exclude={"workloads"})), *of_workloads]
