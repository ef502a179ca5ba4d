"""Putting an export into a folder, and saying what became of the files that were there."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from railwright.devices.systems import SYSTEMS
from railwright.exporters import TARGETS
from railwright.exporters.base import Export
from railwright.files.folder import Written, write_files
from railwright.files.update import KEPT
from railwright.results.records import Finding, by_severity

_MOST_NAMED = 5


class Exported(list[Path]):
    """The paths that were written."""

    def __init__(self, written: Written, findings: list[Finding]) -> None:
        super().__init__(written.paths)
        self.removed, self.kept, self.findings = written.removed, written.kept, by_severity(findings)
        self.left = sorted({*written.edited, *(path for paths in written.others.values() for path in paths)})


def deliver(target: str, export: Export, folder: Path, inputs: list[Path], findings: Sequence[Finding]) -> Exported:
    written = write_files(
        folder, export.files, target, inputs, remove_stale=True, refuse_unlisted=not export.fixed_names
    )
    written = written._replace(others={other: paths for other, paths in written.others.items() if other in TARGETS})
    return Exported(written, [*findings, *export.findings, *_of_earlier_files(target, written)])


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
