"""Numbers and options in commands. What cannot be read raises ValueError, and its line counts as not understood."""

import re
from collections.abc import Collection, Iterator, Sequence

_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,8}|[0-9]{1,10}")


def number(text: str, most: int) -> int:
    """Decimal or hexadecimal."""
    if not _NUMBER.fullmatch(text) or (value := int(text, 16 if "x" in text.lower() else 10)) > most:
        raise ValueError
    return value


def numbers(text: str, most: int) -> list[int]:
    """A list such as `0-23,25`, `1 3` or `none`."""
    found: set[int] = set()
    for part in text.replace(",", " ").split():
        if part.lower() != "none":
            first, _, last = part.partition("-")
            found.update(range(number(first, most), number(last or first, most) + 1))
    return sorted(found)


def is_on(text: str) -> bool:
    word = text.lower()
    if word not in ("on", "off", "enable", "disable"):
        raise ValueError
    return word in ("on", "enable")


def options(words: Sequence[str], flags: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each option with its value, given as `-a 1`, `--all 1` or `--all=1`. Other words have the option "".

    `flags` are the options that take no value.
    """
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            yield "", word
        elif equals or name in flags:
            yield name, value
        elif (following := next(rest, None)) is None:
            raise ValueError
        else:
            yield name, following
