"""Communities and AS-path expressions, as Cisco's syntax and FRR's spell them. None is beyond the model."""

import re
from collections.abc import Iterable

from railwright.devices.policy import NO_ADVERTISE, NO_EXPORT, AsPathEntry

_AS_PATH = re.compile(r"(\^|(?:\^?\.\*)?_)(\d{1,10}(?:[_ ]\d{1,10})*)(\$|_(?:\.\*\$?)?)", re.ASCII)
_COMMUNITY = re.compile(r"(?:(\d{1,5}):)?(\d{1,10})", re.ASCII)
_WELL_KNOWN = {"no-export": NO_EXPORT, "65535:65281": NO_EXPORT, "no-advertise": NO_ADVERTISE}
_WELL_KNOWN |= {"65535:65282": NO_ADVERTISE, "gshut": "65535:0", "graceful-shutdown": "65535:0"}


def communities(words: Iterable[str]) -> frozenset[str] | None:
    found = set()
    for given in words:
        word = given.strip('"').lower()
        if match := _COMMUNITY.fullmatch(word):
            number = (int(match[1] or 0) << 16) + int(match[2])
            word = f"{number >> 16}:{number & 0xFFFF}"
        elif word not in _WELL_KNOWN:
            return None
        found.add(_WELL_KNOWN.get(word, word))
    return frozenset(found)


def as_path_entry(permit: bool, text: str) -> AsPathEntry | None:
    """Of regular expressions, only those that name whole AS numbers in a row."""
    if text in (".*", "^.*$", "^$"):
        return AsPathEntry(permit, (), text == "^$", text == "^$")
    if not (match := _AS_PATH.fullmatch(text)):
        return None
    return AsPathEntry(permit, tuple(map(int, re.split("[_ ]", match[2]))), match[1] == "^", match[3] == "$")
