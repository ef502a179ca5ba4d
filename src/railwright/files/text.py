"""Text files: read within a size limit, and written whole or not at all."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

from railwright.errors import InputError
from railwright.files.paths import display, require_file

SURROGATE = re.compile(r"[\ud800-\udfff]")
"""Half a character, which escapes and undecodable arguments leave in text. It cannot be written."""

_ENCODING = "utf-8-sig"
_PIECE_BYTES = 2**20


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    # A pipe has no size until it is read.
    known_bytes = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202
    if known_bytes > limit_bytes or len(content := _read(path, limit_bytes + 1, known_bytes)) > limit_bytes:
        limit = f"{limit_bytes / 1e6:g} MB" if limit_bytes >= 1e6 else f"{limit_bytes / 1e3:g} kB"
        raise InputError(f"is larger than the limit of {limit}", place=display(path))
    return content


def read_text(path: Path, limit_bytes: int, errors: Literal["strict", "replace"] = "strict") -> str:
    """The text of a UTF-8 file, with or without a byte order mark. Line ends are left as they are."""
    try:
        return read_bytes(path, limit_bytes).decode(_ENCODING, errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", place=f"{display(path)}:{line}") from None


def read_opening(path: Path) -> str:
    """Enough of any file to tell its kind."""
    return _read(path, _PIECE_BYTES).decode(_ENCODING, "replace")


def _read(path: Path, most_bytes: int, known_bytes: int = 0) -> bytes:
    """In pieces, as `read` takes all the memory that it is allowed before it reads."""
    pieces = []
    try:
        with require_file(path).open("rb") as file:
            while piece := file.read(min(most_bytes, max(known_bytes, _PIECE_BYTES))):
                pieces.append(piece)
                most_bytes, known_bytes = most_bytes - len(piece), 0
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=display(path)) from None
    return b"".join(pieces)


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a failure leaves what was there before."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".railwright-{os.urandom(6).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must be written to, not replaced.
            path.write_text(text, encoding="utf-8")
            return
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", place=display(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
