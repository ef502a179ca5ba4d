"""A file of JSON documents, one after another, as a client that streams leaves it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from railwright.errors import InputError
from railwright.files import display, read_text
from railwright.formats.counters.base import MAX_BYTES, Capture

_SPACE = re.compile(r"\s*")
_TARGET = re.compile(r"^\[[\w.:\[\]-]{1,260}\] ", re.MULTILINE)
"""gnmic puts it before each line when it asks several devices."""


def is_json(start: str) -> bool:
    return start.lstrip().startswith(("{", "["))


def read_documents(path: Path, capture: Capture, title: str, take: Callable[[Any], None]) -> None:
    """`take` is given each. It may trip over one that is not of its form."""
    text, decoder, at, taken = read_text(path, MAX_BYTES), json.JSONDecoder(), 0, 0
    if _TARGET.match(text):
        text = _TARGET.sub("", text)

    def place(offset: int) -> str:
        return f"{display(path)}:{text.count(chr(10), 0, offset) + 1}"

    while (space := _SPACE.match(text, at)) and (start := space.end()) < len(text):
        try:
            document, at = decoder.raw_decode(text, start)
            take(document)
        except json.JSONDecodeError as error:
            if not taken or "\n" in text[error.pos :].strip():
                raise InputError(f"this is not JSON: {error.msg}", place=place(error.pos)) from None
            capture.notes.append(f"{place(start)} begins a document that is cut short, and was left out.")
            return
        except InputError as error:
            raise InputError(error.cause, place=place(start)) from None
        except RecursionError:
            raise InputError("this document is nested too deeply", place=place(start)) from None
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:100]
            raise InputError(f"this document is not {title}: {cause}", place=place(start)) from None
        taken += 1
