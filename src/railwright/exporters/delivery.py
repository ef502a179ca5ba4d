"""Putting an export into a folder, and saying what became of the files that were there."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import PlainSerializer

from railwright.cancellation import checkpoint
from railwright.devices.systems import SYSTEMS
from railwright.exporters import TARGETS
from railwright.exporters.base import Export
from railwright.files import display
from railwright.files.folder import Written, write_files
from railwright.files.update import KEPT
from railwright.results.records import Finding, Record, by_severity
from railwright.run.workload import ProgressCallback

_MOST_NAMED = 5
_Path = Annotated[Path, PlainSerializer(display)]


class Exported(Record):
    """The fields are the keys of the JSON document."""

    version: Literal[1] = 1
    findings: list[Finding]
    files: list[_Path]
    removed: list[_Path]
    kept: list[_Path]
    left: list[_Path]

    def statuses(self) -> list[tuple[str, Path]]:
        lists = {"written": self.files, "removed": self.removed, "kept": self.kept, "left": self.left}
        return [(status, path) for status, paths in lists.items() for path in paths]


def deliver(
    target: str,
    export: Export,
    folder: Path,
    inputs: list[Path],
    findings: Sequence[Finding],
    progress: ProgressCallback,
) -> Exported:
    def reporting(at: int, pieces: Iterable[str | bytes]) -> Iterator[str | bytes]:
        progress("Writing files", at / len(export.files))
        for piece in pieces:
            checkpoint()
            yield piece

    files = {name: reporting(at, pieces) for at, (name, pieces) in enumerate(export.files.items())}
    written = write_files(folder, files, target, inputs, remove_stale=True, refuse_unlisted=not export.fixed_names)
    written = written._replace(others={other: paths for other, paths in written.others.items() if other in TARGETS})
    return Exported(
        findings=by_severity([*findings, *export.findings, *_of_earlier_files(target, written)]),
        files=written.paths,
        removed=written.removed,
        kept=written.kept,
        left=sorted({*written.edited, *(path for paths in written.others.values() for path in paths)}),
    )


def _of_earlier_files(target: str, written: Written) -> Iterator[Finding]:
    if written.kept:
        copies = _named([f"{KEPT}/{path.name}" for path in written.kept])
        message = f"Files that were edited, or were not exported, have been replaced. Copies are kept: {copies}."
        fix = "Make lasting changes in the design, or in files of your own. Remove a copy once it is not needed."
        yield Finding(rule="changed-file", severity="warning", message=message, fix=fix)
    if written.edited:
        names = _named([path.name for path in written.edited])
        message = f"Files that the design no longer has stay, as they were edited: {names}."
        yield Finding(rule="changed-file", severity="warning", message=message, fix="Remove those that are not needed.")
    for other, paths in written.others.items():
        message = f"The folder still holds files of the {other} export: {_named([path.name for path in paths])}."
        if target in SYSTEMS and other in SYSTEMS:
            fix = "Remove them, or they may be loaded and audited with the new configs."
            yield Finding(rule="other-export", severity="warning", message=message, fix=fix)
        else:
            fix = "Export that target again if the design has changed."
            yield Finding(rule="other-export", severity="info", message=message, fix=fix)


def _named(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    return f"{shown} and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else shown
