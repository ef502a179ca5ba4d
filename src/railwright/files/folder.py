"""Writing files into a folder that may hold those of an earlier run, edited ones, and the user's own.

For each writer, such as an export target, a hidden list in the format of `sha256sum` says what it wrote. Any other
content is the user's, and is never lost. While files are being swapped the list has both their old and their new
checksums, so the run after one that was killed still knows them all.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from railwright.errors import InputError
from railwright.files.paths import display
from railwright.files.text import read_text
from railwright.files.update import KEPT, Draft, Update, updating

_LIST = ".railwright-{}.sha256"
_LARGEST_LIST_BYTES = 500_000_000
_ENTRY = re.compile(r"^([0-9a-f]{64})  ([^\r\n]+)", re.MULTILINE)
_KEPT_ENTRY = re.compile(rf"^# Kept: {re.escape(KEPT)}/([^\r\n/]+\.\d+)$", re.MULTILINE)

Entries = set[tuple[str, str]]
"""Names of files, with their checksums."""


class Written(NamedTuple):
    paths: list[Path]
    kept: list[Path]
    """Copies of the replaced files that held something of the user's."""
    removed: list[Path]
    edited: list[Path]
    """Those that would have been removed, had they not changed."""
    others: dict[str, list[Path]]
    """The files of each other writer that are still there."""


def write_files(
    folder: Path,
    files: Mapping[str, Iterable[str | bytes]],
    writer: str,
    inputs: Iterable[Path] = (),
    *,
    remove_stale: bool = False,
    refuse_unlisted: bool = False,
) -> Written:
    """All or none. A stale file is one that this writer wrote before and no longer has."""
    for name in (name for name in files if not is_file_name(name)):
        raise InputError(f"{name!r} cannot be the name of a file in this folder.", place=display(folder))
    paths, inputs = [folder / name for name in files], list(inputs)
    check_folder(folder, paths, inputs)
    with updating(folder) as update:
        drafts = {name: update.draft(pieces) for name, pieces in files.items()}
        # Only now, as drafting can take minutes, in which a file may be edited.
        lists = _lists(folder)
        others = {name: _entries(text) for name, text in lists.items() if name != writer}
        earlier, new = _entries(lists.get(writer, "")), {(name, draft.sha256) for name, draft in drafts.items()}
        listed = earlier.union(*others.values())
        found = {(name, _checksum(folder / name)) for name in _names(earlier | new) if _is_there(folder / name)}
        users = _names(found - listed - new)
        if refuse_unlisted and (unlisted := users - _names(listed)):
            cause = "was not written by an export, so it will not be replaced. Move it, or use another folder."
            raise InputError(cause, place=display(folder / min(unlisted)))

        unreported = [folder / KEPT / name for name in _KEPT_ENTRY.findall(lists.get(writer, ""))]
        kept = sorted({*filter(os.path.lexists, unreported), *map(update.keep, sorted(users & files.keys()))})
        unused = {entry for entry in found & earlier if entry[0] not in files}
        needed = set(map(os.path.realpath, inputs))
        stale = {entry for entry in unused if remove_stale and os.path.realpath(folder / entry[0]) not in needed}

        notes = [f"# Kept: {KEPT}/{path.name}\n" for path in kept]
        update.put(_LIST.format(writer), _draft_list(update, earlier | new, notes))
        for name, draft in drafts.items():
            update.put(name, draft)
        for name in sorted(_names(stale)):
            update.remove(name)
        left = _take_over(update, folder, others, new)
        update.put(_LIST.format(writer), _draft_list(update, new | (unused - stale)))
    return Written(paths, kept, _paths(folder, _names(stale)), _paths(folder, users - files.keys()), left)


def announce(kept: Iterable[Path]) -> None:
    """For results that have no place to name the copies."""
    for path in kept:
        message = "%s was edited, or is not Railwright's. It was replaced, and a copy is kept beside it as %s/%s."
        logging.getLogger("railwright").warning(message, path.stem, KEPT, path.name)


def is_file_name(name: str) -> bool:
    return name.isprintable() and name not in ("", ".", "..") and not set(name) & set("/\\:")


def check_folder(folder: Path, paths: list[Path], inputs: list[Path]) -> None:
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError("is a file. Name a folder.", place=display(folder))
        for path in filter(Path.exists, paths):
            if not path.is_file() or any(each.exists() and path.samefile(each) for each in inputs):
                what = "an input of this design" if path.is_file() else "not a file"
                raise InputError(f"is {what}, so it will not be replaced. Use another folder.", place=display(path))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", place=display(folder)) from None


def _take_over(update: Update, folder: Path, others: dict[str, Entries], new: Entries) -> dict[str, list[Path]]:
    """Strikes the new files from other writers' lists, and gives the files that remain theirs."""
    left, taken = {}, _names(new)
    for other, entries in sorted(others.items()):
        remaining = {entry for entry in entries if entry[0] not in taken}
        if not remaining:
            update.remove(_LIST.format(other))
        elif remaining != entries:
            update.put(_LIST.format(other), _draft_list(update, remaining))
        if present := list(filter(_is_there, _paths(folder, _names(remaining)))):
            left[other] = present
    return left


def _draft_list(update: Update, entries: Entries, notes: Iterable[str] = ()) -> Draft:
    return update.draft([*(f"{checksum}  {name}\n" for name, checksum in sorted(entries)), *notes])


def _lists(folder: Path) -> dict[str, str]:
    """The text of each writer's."""
    paths = filter(Path.is_file, folder.glob(_LIST.format("*")))
    return {path.stem.partition("-")[2]: read_text(path, _LARGEST_LIST_BYTES) for path in paths}


def _entries(text: str) -> Entries:
    return {(name, checksum) for checksum, name in _ENTRY.findall(text) if is_file_name(name)}


def _names(entries: Entries) -> set[str]:
    return {name for name, _ in entries}


def _paths(folder: Path, names: set[str]) -> list[Path]:
    return [folder / name for name in sorted(names)]


def _is_there(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _checksum(path: Path) -> str:
    """A symbolic link has none: it is the user's, whatever it leads to."""
    if path.is_symlink():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
