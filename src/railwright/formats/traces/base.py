"""What the readers of traces share."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from railwright.errors import InputError
from railwright.files import display, read_text

MAX_FILE_BYTES = 1_000_000_000
MAX_TEXT_BYTES = 200_000_000
MAX_OPERATIONS = 10_000_000
MAX_DEPENDENCIES = 100_000_000
MAX_SECONDS = 1e6
MAX_ID = 2**31 - 1

StartUnit = Literal["us", "ns", "ps"]


class Note(NamedTuple):
    """Something in a trace that was left out or had to be assumed. It becomes a finding."""

    rule: str
    severity: Literal["warning", "info"]
    message: str
    fix: str
    keys: dict[str, str] | None = None
    """Those of the design that the fix sets."""


class Line(NamedTuple):
    path: Path
    number: int
    words: list[str]

    def error(self, cause: str) -> InputError:
        return InputError(cause, place=f"{display(self.path)}:{self.number}")

    def unexpected(self, wanted: str) -> InputError:
        return self.error(f"expected {wanted}, not {' '.join(self.words[:14])[:60]!r}.")

    def real(self, word: str, what: str, low: float, high: float) -> float:
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise self.error(f"{what} must be a number from {low:,.0f} to {high:,.0f}, not {word[:30]!r}.")
        return value

    def whole(self, word: str, what: str, low: int = 0, high: int = MAX_ID) -> int:
        value = self.real(word, what, low, high)
        if value % 1:
            raise self.error(f"{what} must be a whole number, not {word[:30]!r}.")
        return int(value)


def lines_of(path: Path) -> Iterator[Line]:
    """Without empty lines and comments."""
    empty = True
    for number, text in enumerate(read_text(path, MAX_TEXT_BYTES).splitlines(), start=1):
        if words := text.partition("#")[0].split():
            empty = False
            yield Line(path, number, words)
    if empty:
        raise InputError("is empty.", place=display(path))


def counted_lines(header: Line, lines: Iterator[Line], what: str, notes: list[Note]) -> Iterator[Line]:
    """As many lines as the header says. Like the simulators that own such files, it reads no further."""
    if len(header.words) != 1:
        raise header.unexpected(f"the number of {what}")
    declared = header.whole(header.words[0], f"the number of {what}", 1, MAX_OPERATIONS)
    for found in range(declared):
        if (line := next(lines, None)) is None:
            raise header.error(f"declares {declared:,} {what}, but the file ends after {found:,}.")
        yield line
    if line := next(lines, None):
        message = f"{header.path.name} declares {declared:,} {what}, so it is not read from line {line.number:,} on."
        notes.append(
            Note("trace-unread-lines", "warning", message, f"To run more, raise line {header.number}'s count.")
        )
