"""Writing an imported design, without losing what a user has changed in an earlier one."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from railwright.errors import InputError
from railwright.files import display
from railwright.files.folder import check_folder, write_files
from railwright.files.text import read_bytes
from railwright.formats.fabrics import MAX_BYTES
from railwright.study.importing.design.texts import DESIGN

_STAMP = "\n# Checksums, by which `railwright import` knows whether these files were edited:\n# "
_STAMPED = re.compile(re.escape(_STAMP.encode()) + rb"([0-9a-f ]+)\n\Z")


def save(folder: Path, files: dict[str, str], inputs: Sequence[Path], force: bool) -> list[Path]:
    sums = " ".join(_checksum(text.encode()) for text in files.values())
    files = files | {DESIGN: f"{files[DESIGN]}{_STAMP}{sums}\n"}
    try:
        check_folder(folder, [folder / name for name in files], list(inputs))
        present = {name: read_bytes(folder / name, 2 * MAX_BYTES) for name in files if (folder / name).exists()}
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", place=display(folder)) from None
    stamp = _STAMPED.search(present.get(DESIGN, b""))
    untouched = stamp[1].decode().split() if stamp else []
    for name, content in () if force else present.items():
        if content != files[name].encode() and _checksum(_STAMPED.sub(b"", content)) not in untouched:
            cause = "was edited, or is not from an import. Use another folder, or --force to replace it."
            raise InputError(cause, place=display(folder / name))
    return write_files(folder, {name: [text] for name, text in files.items()}, inputs)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
