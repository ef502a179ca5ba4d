"""Putting an export into a folder that may hold an earlier one, and the user's own files.

A hidden list in the format of `sha256sum` says which files a target wrote. Only those are replaced or removed.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from railwright.analysis.records import Finding, by_severity
from railwright.errors import InputError
from railwright.exporters.base import Export
from railwright.files import display
from railwright.files.folder import is_file_name, write_files
from railwright.files.text import read_text

_LIST = ".railwright-{}.sha256"
_LARGEST_LIST_BYTES = 500_000_000
_ENTRY = re.compile(r"^([0-9a-f]{64})  ([^\r\n]+)", re.MULTILINE)


class Exported(list[Path]):
    """The paths that were written."""

    def __init__(self, written: list[Path], removed: list[Path], findings: list[Finding]) -> None:
        super().__init__(written)
        self.removed, self.findings = removed, by_severity(findings)


def deliver(target: str, export: Export, folder: Path, inputs: list[Path], findings: Sequence[Finding]) -> Exported:
    findings = [*findings, *export.findings]
    if export.fixed_names:
        return Exported(write_files(folder, export.files, inputs), [], findings)
    try:
        earlier = _listed(folder / _LIST.format(target))
        ours = {entry for path in folder.glob(_LIST.format("*")) for entry in _listed(path).items()}
        found = {name: _digest(folder / name) for name in {*earlier, *export.files} if (folder / name).is_file()}
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=display(folder)) from None
    for name in sorted(found.keys() - dict(ours).keys()):
        cause = "was not written by an export, so it will not be replaced. Move it, or use another folder."
        raise InputError(cause, place=display(folder / name))

    intact = {name for name, _ in found.items() & earlier.items()}
    gone, needed = found.keys() - export.files.keys(), set(map(os.path.realpath, inputs))
    stale = [folder / name for name in sorted(gone & intact) if os.path.realpath(folder / name) not in needed]
    digests: list[str] = []
    files = {name: _noting(name, pieces, digests) for name, pieces in export.files.items()}
    written = write_files(folder, {**files, _LIST.format(target): digests}, inputs, stale)[:-1]
    replaced = {name for name, _ in found.items() - ours} - gone
    findings += _changed(replaced, "was replaced", "Make lasting changes in the design, or in files of your own.")
    findings += _changed(gone - intact, "stays, though the design no longer has it", "Remove it if it is not needed.")
    return Exported(written, stale, findings)


def _listed(path: Path) -> dict[str, str]:
    entries = _ENTRY.findall(read_text(path, _LARGEST_LIST_BYTES)) if path.is_file() else []
    return {name: digest for digest, name in entries if is_file_name(name)}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _noting(name: str, pieces: Iterable[str | bytes], digests: list[str]) -> Iterator[bytes]:
    digest = hashlib.sha256()
    for piece in pieces:
        content = piece.encode() if isinstance(piece, str) else piece
        digest.update(content)
        yield content
    digests.append(f"{digest.hexdigest()}  {name}\n")


def _changed(names: set[str], outcome: str, fix: str) -> list[Finding]:
    if not names:
        return []
    others = f" The same holds for {len(names) - 1:,} more." if len(names) > 1 else ""
    message = f"{min(names)} has changed since it was exported, and {outcome}.{others}"
    return [Finding(rule="changed-file", severity="warning", message=message, fix=fix)]
