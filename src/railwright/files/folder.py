"""Writing several files into a folder, all or none."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from railwright.errors import InputError
from railwright.files.paths import display


def write_files(
    folder: Path, files: Mapping[str, Iterable[str | bytes]], inputs: Iterable[Path] = (), stale: Iterable[Path] = ()
) -> list[Path]:
    """Other files in the folder stay, apart from the `stale` ones. After a failure, everything is as it was."""
    for name in (name for name in files if not is_file_name(name)):
        raise InputError(f"{name!r} cannot be the name of a file in this folder.", place=display(folder))
    paths, inputs = [folder / name for name in files], list(inputs)
    try:
        check_folder(folder, paths, inputs)
        with ExitStack() as undo:
            for missing in (each for each in (*reversed(folder.parents), folder) if not each.exists()):
                missing.mkdir()
                undo.callback(missing.rmdir)
            with tempfile.TemporaryDirectory(prefix=".railwright-", dir=folder) as staging:
                _stage_and_swap(Path(staging), paths, files.values(), stale)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", place=display(folder)) from None
    return paths


def is_file_name(name: str) -> bool:
    return name.isprintable() and name not in ("", ".", "..") and not set(name) & set("/\\:")


def check_folder(folder: Path, paths: list[Path], inputs: list[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file. Name a folder.", place=display(folder))
    for path in filter(Path.exists, paths):
        if not path.is_file() or any(each.exists() and path.samefile(each) for each in inputs):
            what = "an input of this design" if path.is_file() else "not a file"
            raise InputError(f"is {what}, so it will not be replaced. Use another folder.", place=display(path))


def _stage_and_swap(
    staging: Path, paths: list[Path], contents: Iterable[Iterable[str | bytes]], stale: Iterable[Path]
) -> None:
    for number, (path, pieces) in enumerate(zip(paths, contents, strict=True)):
        with (staging / f"new{number}").open("wb") as file:
            file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
        with suppress(FileNotFoundError):
            shutil.copymode(path, file.name)
    with ExitStack() as undo:
        for number, path in enumerate(paths):
            if os.path.lexists(path):
                undo.callback(path.replace(staging / f"old{number}").replace, path)
            undo.callback((staging / f"new{number}").replace(path).unlink)
        for number, path in enumerate(stale):
            undo.callback(path.replace(staging / f"stale{number}").replace, path)
        undo.pop_all()
