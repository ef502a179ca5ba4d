"""A file of JSON documents, one after another, as a streaming client writes them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from railwright.cancellation import checkpoint
from railwright.errors import InputError
from railwright.files import display, read_text
from railwright.files.json import JsonSyntaxError, after_space, json_at, place_at
from railwright.formats.counters.base import MAX_BYTES, Capture

_TARGET = re.compile(r"^\[([\w.:\[\]-]{1,260})\] ", re.MULTILINE)
"""gnmic puts it before each line when it asks several devices."""


def is_json(start: str) -> bool:
    return start.lstrip().startswith(("{", "["))


def read_documents(path: Path, capture: Capture, title: str, take: Callable[[Any, str], None]) -> None:
    """Calls `take` with each document and a default device name. Its errors on a wrong shape become `InputError`."""
    text = read_text(path, MAX_BYTES)
    name = display(path)
    at = 0
    taken = 0
    targets = []
    line = 0
    counted = 0
    if _TARGET.match(text):
        targets = [match[1] if (match := _TARGET.match(each)) else "" for each in text.split("\n")]
        text = _TARGET.sub("", text)
    while (start := after_space(text, at)) < len(text):
        checkpoint()
        try:
            document, at = json_at(text, start, name)
        except JsonSyntaxError as error:
            if not taken or "\n" in text[error.offset :].strip():
                raise
            place = place_at(text, start, name)
            capture.notes.append(f"{place} begins a document that is cut short, and was left out.")
            return
        line = line + text.count("\n", counted, start)
        counted = start
        try:
            take(document, (targets[line] if targets else "") or path.stem)
        except InputError as error:
            raise InputError(error.cause, place=place_at(text, start, name)) from None
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise InputError(
                f"this document is not {title}: {_cause(error)}", place=place_at(text, start, name)
            ) from None
        taken += 1


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return str(error)[:100] if isinstance(error, ValueError) else "a value in it is null, too large or of another type"
