"""Lists of numbers with ranges, such as `1-4,7`."""

import re
from collections.abc import Iterable
from itertools import groupby

MOST = 4096
_PART = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


def expand(text: str, most: int = MOST) -> list[int]:
    """Commas or spaces part the items. Raises ValueError for any other text, or for more than `most` numbers."""
    numbers: list[int] = []
    for part in text.replace(",", " ").split():
        if not (match := _PART.fullmatch(part)):
            raise ValueError("not a list of numbers")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if not span or len(numbers) + len(span) > most:
            raise ValueError(f"a range must rise, and a list may hold at most {most} numbers")
        numbers += span
    return numbers


def condense(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
