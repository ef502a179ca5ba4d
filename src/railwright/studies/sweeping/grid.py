"""Variations such as KEY=A,B, and the product of such lists."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from railwright.caller import option
from railwright.design import Design
from railwright.design.assignments import ASSIGNMENT, key_parts, texts_in
from railwright.design.design import changed_by
from railwright.design.sources import plain
from railwright.errors import InputError, unexpected
from railwright.files.yaml import parse_yaml

MAX_RUNS = 10_000

Variations = str | Sequence[str] | Mapping[str, object]
"""Texts such as KEY=A,B, or each key with its values."""

_RANGE = re.compile(r"\s*([0-9]{1,18})\s*\.\.\s*([0-9]{1,18})\s*")
_THOUSANDS = re.compile(r"(?:^|,)\s*([0-9]{1,3},0[0-9]{2})(?![0-9])")


class Grid:
    def __init__(self, variations: Variations) -> None:
        if isinstance(variations, Mapping):
            keys = texts_in(plain(list(variations), option("vary")), option("vary"))
            lists = [(key, _given(key, variations[key])) for key in keys]
        else:
            lists = [_parsed(text) for text in texts_in(plain(variations, option("vary")), option("vary"))]
        if not lists:
            raise InputError("give a key and its values, such as cluster.gpus=512,1024", place=option("vary"))
        self.runs = math.prod(len(values) for _, values in lists)
        if self.runs > MAX_RUNS:
            factors = " × ".join(f"{len(values):,}" for _, values in lists) + " = " if len(lists) > 1 else ""
            cause = f"this makes {factors}{self.runs:,} runs, over the limit of {MAX_RUNS:,}. Vary fewer values."
            raise InputError(cause, place=option("vary"))
        _check_distinct(lists)
        self.values = {key: list(values) for key, values in lists}
        self._outermost_first = sorted(self.values, key=_depth)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The last key changes fastest."""
        return (dict(zip(self.values, values, strict=True)) for values in product(*self.values.values()))

    def apply(self, settings: Mapping[str, Any], design: Design) -> Design:
        """A new `topology` would drop a `topology.rails` that was set before it."""
        return changed_by(design, {key: settings[key] for key in self._outermost_first}, option("vary"))


def _parsed(text: str) -> tuple[str, Sequence[Any]]:
    if not (match := ASSIGNMENT.fullmatch(text)):
        raise InputError(f"expected KEY=A,B, such as cluster.gpus=512,1024, not {text!r}", place=option("vary"))
    return match[1].strip(), _given(match[1].strip(), match[2])


def _given(key: str, values: object) -> Sequence[Any]:
    listed: Sequence[Any]
    if isinstance(values, str):
        listed = _from_text(key, values)
    elif isinstance(values, range):
        listed = values[: 2**62]  # the most that has a length
    else:
        listed = plain(values, option("vary"), (key,))
        if not isinstance(listed, list):
            raise _refusal(key, unexpected("a list of values", values).cause)
    if not listed:
        raise _refusal(key, "has no values")
    return listed


def _from_text(key: str, text: str) -> Sequence[Any]:
    """The items of a YAML list, so that a comma inside brackets, braces or quotes belongs to its value."""
    if ends := _RANGE.fullmatch(text):
        return range(int(ends[1]), int(ends[2]) + 1)
    if split := _THOUSANDS.search(text):
        raise _refusal(key, f"commas separate values, so write {split[1]} as {split[1].replace(',', '')}")
    try:
        return list(parse_yaml(f"[{text}]", option("vary")).data)
    except InputError as error:
        advice = "Write values between commas, as in 400G,800G or '{kind: ecmp, queue_pairs: 4},spray'."
        raise _refusal(key, f"{error.cause}. {advice}") from None


def _check_distinct(lists: Sequence[tuple[str, Sequence[Any]]]) -> None:
    paths: set[tuple[str, ...]] = set()
    for key, values in lists:
        if (path := tuple(key_parts(key, option("vary")))) in paths:
            raise _refusal(key, "is varied twice. Give all its values in one list.")
        paths.add(path)
        seen: set[str] = set()
        for value in values:
            try:
                text = json.dumps(value, sort_keys=True, allow_nan=False)
            except (TypeError, ValueError):
                raise _refusal(key, f"{value!r} is not a value that a design can hold") from None
            if text in seen:
                raise _refusal(key, f"lists {text} twice")
            seen.add(text)


def _depth(key: str) -> float:
    """A new `kind` or `base` drops the keys beside it."""
    parts = key_parts(key, option("vary"))
    return len(parts) - 0.5 if parts[-1] in ("kind", "base") else len(parts)


def _refusal(key: str, cause: str) -> InputError:
    return InputError(cause, place=option("vary"), key=(key,))
