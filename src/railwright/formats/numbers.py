"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re

_GROUPERS = "' \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"


def _pattern(decimal_mark: str, grouper: str) -> re.Pattern[str]:
    group = f"[{grouper}{_GROUPERS}]"
    mark = f"[{decimal_mark}]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|\d+"  # also Indian lakhs
    return re.compile(rf"[+-]?(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("", "", "," + _GROUPERS),
    ",": str.maketrans(",", ".", "." + _GROUPERS),
}


def read_number(text: str, decimal_mark: str) -> float:
    """The number, or NaN if the text is not one under this decimal mark. The other mark may group thousands."""
    if not _PATTERNS[decimal_mark].fullmatch(text):
        return math.nan
    return float(text.translate(_TO_PYTHON[decimal_mark]))


def evident_mark(text: str) -> str | None:
    """The decimal mark, if the text is a number under only one: 0,5 and 1.000.000 show a comma, 1,000 nothing."""
    if "," not in text and "." not in text:
        return None
    marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(text)]
    return marks[0] if len(marks) == 1 else None
