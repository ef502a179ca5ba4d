"""config_db.json as tables of rows that know their lines."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from railwright.errors import InputError

T = TypeVar("T")
_KEY = re.compile(r'[\s,]*"([^"\\]*(?:\\.[^"\\]*)*)"\s*:\s*')
_DIGITS = re.compile(r"(\d+)")
_DECODER = json.JSONDecoder()


def parse_json(text: str, name: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}", place=f"{name}:{error.lineno}") from None
    except (RecursionError, ValueError):
        raise InputError("this JSON nests too deeply, or holds too long a number", place=name) from None
    if not isinstance(document, dict):
        raise InputError("a config_db.json is one JSON object, with a key for each table", place=name)
    return document


def natural_order(name: str) -> list[str]:
    return [part.zfill(9) for part in _DIGITS.split(name)]


def whole(text: str) -> int:
    """A count or a size, which no switch holds in more than 64 bits."""
    if not 0 <= (number := int(text)) < 2**64:
        raise ValueError("out of range")
    return number


class Row:
    """A row that is absent is false, and has no fields."""

    __slots__ = ("_source", "_unreadable", "fields", "key", "line")

    def __init__(self, key: str, fields: dict[str, Any], line: int, source: str, unreadable: set[int]) -> None:
        self.key, self.fields, self.line = key, fields, line
        self._source, self._unreadable = source, unreadable

    def __bool__(self) -> bool:
        return self.line > 0

    def text(self, field: str, default: str = "") -> str:
        value = self.fields.get(field)
        if value is None or isinstance(value, str):
            return default if value is None else value
        return ",".join(map(str, value)) if isinstance(value, list) else json.dumps(value)

    def is_true(self, field: str, default: bool = False) -> bool:
        return self.text(field, str(default)).lower() == "true"

    def reference(self, field: str) -> str:
        """The name of another row, which releases before 202111 spell `[TABLE|name]`."""
        return self.text(field).removesuffix("]").rpartition("|")[2]

    def parsed(self, field: str, parse: Callable[[str], T]) -> T | None:
        """None if the field is absent, or cannot be read, in which case its line counts as not understood."""
        if field not in self.fields:
            return None
        try:
            return parse(self.text(field))
        except (ValueError, LookupError):
            self.reject(field)
            return None

    def number(self, field: str) -> int | None:
        return self.parsed(field, whole)

    def reject(self, field: str = "") -> None:
        self._unreadable.add(self.line_of(field))

    def line_of(self, field: str) -> int:
        return self.line + self._source.count("\n", 0, max(self._source.find(f'"{field}"'), 0))


ABSENT = Row("", {}, 0, "", set())


class Table(dict[str, Row]):
    def __missing__(self, key: str) -> Row:
        return ABSENT


class Tables:
    """A table's rows are located only when it is asked for."""

    def __init__(self, text: str, name: str) -> None:
        parse_json(text, name)
        self.unreadable: set[int] = set()
        self.spans: dict[str, list[range]] = defaultdict(list)
        """The lines of each table."""
        self._text = text
        self._starts: dict[str, tuple[int, int]] = {}
        self._tables: dict[str, Table] = defaultdict(Table)
        for key, value, line, start, end in self._members(text.index("{"), 1 + text.count("\n", 0, text.index("{"))):
            table, _, row = key.partition("|")
            self.spans[table].append(range(line, line + text.count("\n", start, end) + 1))
            if not isinstance(value, dict):
                self.unreadable.add(line)
            elif row:
                # A dump of the database has one level less, and may wrap each row.
                fields = value["value"] if isinstance(value.get("value"), dict) else value
                self._tables[table][row] = Row(row, fields, line, text[start:end], self.unreadable)
            else:
                self._starts[table] = start, line

    def __contains__(self, name: str) -> bool:
        return name in self.spans

    def __getitem__(self, name: str) -> Table:
        table = self._tables[name]
        if name in self._starts:
            for key, value, line, start, end in self._members(*self._starts.pop(name)):
                if isinstance(value, dict):
                    table[key] = Row(key, value, line, self._text[start:end], self.unreadable)
                else:
                    self.unreadable.add(line)
        return table

    def _members(self, brace: int, line: int) -> Iterator[tuple[str, Any, int, int, int]]:
        """Of the object that opens at `brace`: each key and value, and the value's line, start and end."""
        counted, end = brace, brace + 1
        while key := _KEY.match(self._text, end):
            start = key.end()
            line += self._text.count("\n", counted, start)
            value, end = _DECODER.raw_decode(self._text, start)
            counted = start
            yield json.loads(f'"{key[1]}"') if "\\" in key[1] else key[1], value, line, start, end
