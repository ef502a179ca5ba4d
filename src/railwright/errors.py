"""The errors that users see, as one message and without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

Key = tuple[str | int, ...]

MOST_LISTED = 20


class InputError(Exception):
    """Input that cannot be used.

    `place` is `FILE` or `FILE:LINE`. Code that knows only which setting is at fault gives its `key` instead, relative
    to the settings that it was handed; `design.origin.locating` turns that into a place.
    """

    others: Sequence["InputError"] = ()
    """Further mistakes in the same files."""
    _located = False
    """Its key is complete, even if the design came from a mapping and so has no place to give."""

    def __init__(self, cause: str, *, place: str | None = None, key: Key = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place
        self.key = key

    def __str__(self) -> str:
        return ": ".join(part for part in (self.place, ".".join(map(str, self.key)), self.cause) if part)


class MistypedError(InputError):
    """A key or a value of a design is wrong, whatever the rest of it says."""


class CutOffError(InputError):
    """Failures leave a workload without a path that it needs."""


class TooLargeError(InputError):
    """A packet run passes `simulation.max_packet_hops`."""


class StalledError(InputError):
    """A packet run has stopped making progress, as in a deadlock."""


class Cancelled(Exception):
    """The caller stopped the run, by its `cancel` event or by raising this in its `progress` callback."""


@contextmanager
def under(*key: str | int) -> Iterator[None]:
    """Puts the key of an error raised inside under the given one, unless the error has a place of its own."""
    try:
        yield
    except InputError as error:
        if error.place is None:
            error.key = (*key, *error.key)
        raise


def unexpected(wanted: str, value: object, place: str | None = None) -> InputError:
    """For a value from Python, which may be of any type and size."""
    brief = value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**64)
    found = repr(value[:40]) if isinstance(value, str) else str(value) if brief else f"this {type(value).__name__}"
    return InputError(f"expected {wanted}, not {found}", place=place)


def file_and_line(error: InputError) -> tuple[str, int]:
    """The line is 0 if its place has none."""
    file, _, line = (error.place or "").rpartition(":")
    return (file, int(line)) if line.isdecimal() else (error.place or "", 0)


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of the choices, or lists them if none is close."""
    spelled = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), spelled, n=1):
        return f"Did you mean {spelled[close[0]]}?"
    shown = list(spelled.values())
    if len(shown) > MOST_LISTED:
        return f"Choose from {', '.join(shown[: MOST_LISTED // 2])} and {len(shown) - MOST_LISTED // 2:,} more."
    return f"Choose from {', '.join(shown)}."
