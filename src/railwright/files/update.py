"""Changing several files of a folder, all or none.

New files are drafted in a hidden folder. Each then takes its place by one rename, so none is ever missing or half
written, even if the process is killed.
"""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from railwright.errors import InputError
from railwright.files.exclusive import locked, signals_held
from railwright.files.paths import display

KEPT = ".railwright-kept"
"""Hidden, so that nothing which reads a folder takes a copy for a second config."""
_STAGING, _LOCK = ".railwright-staging", ".railwright-lock"


class Draft(NamedTuple):
    path: Path
    sha256: str


class Update:
    """Steps are taken in the order in which they were asked for, once the block of `updating` ends."""

    def __init__(self, folder: Path, allow_stop: Callable[[], None]) -> None:
        self._folder, self._allow_stop = folder, allow_stop
        self._spare_paths = (folder / _STAGING / str(number) for number in count())
        self._steps: list[tuple[Path, Path | None]] = []

    def draft(self, pieces: Iterable[str | bytes]) -> Draft:
        path, digest = next(self._spare_paths), hashlib.sha256()
        with path.open("wb") as file:
            for piece in pieces:
                self._allow_stop()
                content = piece.encode() if isinstance(piece, str) else piece
                digest.update(content)
                file.write(content)
        return Draft(path, digest.hexdigest())

    def put(self, name: str, draft: Draft) -> None:
        with suppress(OSError):
            shutil.copymode(self._folder / name, draft.path)
        self._steps.append((self._folder / name, draft.path))

    def remove(self, name: str) -> None:
        self._steps.append((self._folder / name, None))

    def keep(self, name: str) -> Path:
        """Where a copy of the file will be: `NAME.1`, `NAME.2` and so on, unless one of them already is the same."""
        source = self._folder / name
        for number in count(1):
            kept = self._folder / KEPT / f"{name}.{number}"
            if not os.path.lexists(kept):
                break
            if _are_alike(source, kept):
                return kept
        copy = next(self._spare_paths)
        if source.is_symlink():
            copy.symlink_to(os.path.realpath(source))
        else:
            shutil.copy2(source, copy)
        self._steps.append((kept, copy))
        return kept

    def _commit(self) -> None:
        with ExitStack() as undo:
            for path, draft in self._steps:
                self._allow_stop()  # going on would replace edited files, and end before that is reported
                _make_folder(path.parent, undo)
                old = self._backup(path)
                if draft:
                    draft.replace(path)
                else:
                    path.unlink()
                if old:
                    undo.callback(old.replace, path)
                else:
                    undo.callback(path.unlink)
            undo.pop_all()

    def _backup(self, path: Path) -> Path | None:
        if not os.path.lexists(path):
            return None
        backup = next(self._spare_paths)
        try:
            os.link(path, backup, follow_symlinks=False)
        except OSError:
            shutil.copy2(path, backup, follow_symlinks=False)  # not every file system has hard links
        return backup


@contextmanager
def updating(folder: Path) -> Iterator[Update]:
    """One at a time in a folder. After an error or a signal to end, everything is as it was or all is done."""
    staging = folder / _STAGING
    try:
        with signals_held() as allow_stop, ExitStack() as undo:

            def while_waiting() -> None:
                allow_stop()
                _make_folder(folder, undo)  # a writer that fails removes the folder that it made

            while_waiting()
            with locked(folder / _LOCK, while_waiting):
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir()
                try:
                    yield (update := Update(folder, allow_stop))
                    update._commit()
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", place=display(folder)) from None


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.exists():
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _are_alike(source: Path, kept: Path) -> bool:
    if source.is_symlink() or kept.is_symlink():
        return source.is_symlink() and kept.is_symlink() and os.path.realpath(source) == os.path.realpath(kept)
    filecmp.clear_cache()
    return filecmp.cmp(source, kept, shallow=False)
