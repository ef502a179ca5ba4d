"""Text files: read within a size limit, and written whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from railwright.errors import InputError
from railwright.files.paths import display, require_file


def read_start(path: Path, most_bytes: int) -> bytes:
    try:
        with require_file(path).open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=display(path)) from None


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    # A pipe has no size until it is read.
    known_bytes = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202
    if known_bytes > limit_bytes or len(content := read_start(path, limit_bytes + 1)) > limit_bytes:
        raise InputError(f"is larger than the limit of {limit_bytes / 1e6:g} MB", place=display(path))
    return content


def read_text(path: Path, limit_bytes: int) -> str:
    """The text of a UTF-8 file, with or without a byte order mark. Line ends are left as they are."""
    try:
        return read_bytes(path, limit_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", place=f"{display(path)}:{line}") from None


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
