"""Finding the files of a trace."""

import os
import re
from pathlib import Path

from railwright.errors import InputError, nearest
from railwright.files import display, require_file

_NAME = re.compile(r"(.*?)(?<![0-9])([0-9]{1,7})\.et(?:\.gz)?", re.IGNORECASE)


def rank_files(path: Path) -> dict[int, Path]:
    """By rank, from one file, a folder of `NAME.RANK.et`, or the prefix `FOLDER/NAME` that ASTRA-sim takes."""
    if os.path.isfile(path):  # noqa: PTH113 (Path's method raises on a name that is too long)
        named = _NAME.fullmatch(path.name)
        return {int(named[2]) if named else 0: path}
    is_folder = os.path.isdir(path)  # noqa: PTH112
    traces = _traces_in(path if is_folder else path.parent)
    if is_folder and len(traces) != 1:
        some = f"several traces. Add the name of one to the path. {nearest('', traces)}"
        raise InputError(
            f"{display(path)} holds {some if traces else 'no files named like NAME.0.et or NAME.0.et.gz.'}"
        )
    found = next(iter(traces.values())) if is_folder else traces.get(path.name.rstrip("._-"))
    if not found and traces:
        raise InputError(f"there is no trace {display(path)}. {nearest(path.name, traces)}")
    files: dict[int, Path] = {}
    for rank, file in sorted(found or [(0, require_file(path))]):
        if files.setdefault(rank, file) != file:
            raise InputError(f"{display(files[rank])} and {file.name} are both rank {rank}. Move one away.")
    return files


def _traces_in(folder: Path) -> dict[str, list[tuple[int, Path]]]:
    traces: dict[str, list[tuple[int, Path]]] = {}
    try:
        files = sorted(folder.iterdir())
    except (OSError, ValueError):
        return {}
    for file in files:
        # macOS leaves a hidden twin of each file in the archives that it makes.
        if (named := _NAME.fullmatch(file.name)) and not file.name.startswith("._"):
            traces.setdefault(named[1].rstrip("._-"), []).append((int(named[2]), file))
    return traces
