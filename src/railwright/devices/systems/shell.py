"""Remedies for the systems that are set from a Unix shell, where a name from the audited file could run a command."""

import re
from collections.abc import Iterable, Iterator

_PLAIN = re.compile(r"\w[\w./-]{0,79}", re.ASCII)
BY_HAND = "# A rule that lets others in, and that other traffic needs too, must be split by hand."


class UnsafeNameError(Exception):
    pass


def word(name: str) -> str:
    """No switch has a name that needs quotes, so one that does is refused."""
    if not _PLAIN.fullmatch(name):
        raise UnsafeNameError
    return name


def guarded(lines: Iterator[str]) -> list[str]:
    try:
        return list(dict.fromkeys(lines))
    except UnsafeNameError:
        return ["# A name in this file has characters that are not safe in a shell. Fix this by hand."]


def comments(sentences: Iterable[str]) -> list[str]:
    return [f"# {sentence}" for sentence in sentences]
