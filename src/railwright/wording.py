"""Counts and lists, as messages and pages spell them."""

from collections.abc import Iterable


def counted(count: float, noun: str, plural: str = "") -> str:
    """Text such as "1 GPU" or "4,096 GPUs"."""
    return f"{count:,.0f} {inflected(count, noun, plural)}"


def inflected(count: float, noun: str, plural: str = "") -> str:
    """The words alone, for a count that stands elsewhere."""
    return noun if round(count) == 1 else plural or f"{noun}s"


def listed(items: Iterable[object], last: str = "and", most: int | None = None) -> str:
    """Text such as "a, b and c", or with `most=2` "a, b and 7 more". A single item over `most` is still named."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
