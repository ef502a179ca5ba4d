"""config_db.json as tables of rows that know their lines."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from typing import Any, TypeVar

from railwright.errors import InputError
from railwright.files.json import json_at, parse_json

T = TypeVar("T")
Fields = dict[str, Any]
_KEY = re.compile(r'\s*([{,])\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*:\s*')


def parse_config_db(text: str, name: str) -> dict[str, Any]:
    document = parse_json(text, name)
    if not isinstance(document, dict):
        raise InputError("a config_db.json is one JSON object, with a key for each table", place=name)
    return document


def whole(text: str) -> int:
    """A count or a size, which no switch holds in more than 64 bits."""
    if not 0 <= (number := int(text)) < 2**64:
        raise ValueError("out of range")
    return number


class Row:
    """A row that is absent is false, has no fields, and is on line 0."""

    __slots__ = ("_lines", "fields", "key")

    def __init__(self, key: str, fields: Fields, lines: "Lines") -> None:
        self.key, self.fields, self._lines = key, fields, lines

    def __bool__(self) -> bool:
        return self is not ABSENT

    @property
    def line(self) -> int:
        return self._lines.place(self.key)[0]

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
        self._lines.unreadable.add(self.line_of(field))

    def line_of(self, field: str) -> int:
        line, source = self._lines.place(self.key)
        return self._lines.field_lines(self.key).get(field, line) if "\n" in source else line


class Lines:
    """Where a table's rows are. They are looked for only once asked, which for the largest tables is seldom."""

    def __init__(self, unreadable: set[int], source: str = "", line: int = 0, keys: Collection[str] = ()) -> None:
        """`keys` are those of all that the table holds, if it holds only objects."""
        self.unreadable, self._source, self._line, self._keys = unreadable, source, line, keys
        self.places: dict[str, tuple[int, str]] = {}
        self._field_lines: dict[str, dict[str, int]] = {}

    def place(self, key: str) -> tuple[int, str]:
        """A row's line and text."""
        if self._source:
            source, self._source = self._source, ""
            self.places |= self._found_in(source)
        return self.places.get(key, (0, ""))

    def _found_in(self, source: str) -> dict[str, tuple[int, str]]:
        if not self._keys or source.count("{") != len(self._keys) + 1:
            return {key: (line, text) for key, _, line, text in _members(source, 0, self._line)}
        # Each further brace opens a row, so nothing needs parsing again.
        opening, *rows = source[1:-1].split("{")
        lines = accumulate((row.count("\n") for row in rows), initial=self._line + opening.count("\n"))
        return {key: (line, row.rpartition("}")[0]) for key, line, row in zip(self._keys, lines, rows, strict=False)}

    def field_lines(self, key: str) -> dict[str, int]:
        """Of the fields that begin a line."""
        if key not in self._field_lines:
            line, source = self.place(key)
            parts = (text.split('"', 2) for text in source.split("\n")[1:])
            self._field_lines[key] = {part[1]: at for at, part in enumerate(parts, line + 1) if len(part) > 2}
        return self._field_lines[key]


class Table(dict[str, Row]):
    def __missing__(self, key: str) -> Row:
        return ABSENT


ABSENT = Row("", {}, Lines(set()))


class Tables:
    def __init__(self, text: str, name: str) -> None:
        self.unreadable: set[int] = set()
        self.spans: dict[str, list[range]] = defaultdict(list)
        """The lines of each table."""
        self._fields: dict[str, dict[str, Fields]] = defaultdict(dict)
        self._lines: dict[str, Lines] = {}
        self._tables: dict[str, Table] = {}
        self._strays: dict[str, set[str]] = {}
        """By table, the keys of what is no row."""
        try:
            brace = len(text) - len(text.lstrip())
            members = list(_members(text, brace, 1 + text.count("\n", 0, brace)))
        except (ValueError, InputError):
            parse_config_db(text, name)
            raise InputError("this is not valid JSON", place=name) from None
        for key, value, line, source in members:
            table, _, row = key.partition("|")
            self.spans[table].append(range(line, line + source.count("\n") + 1))
            if not isinstance(value, dict):
                self.unreadable.add(line)
            elif row:
                # A dump of the database has one level less, and may wrap each row.
                self._fields[table][row] = value["value"] if isinstance(value.get("value"), dict) else value
                self.lines(table).places[row] = line, source
            else:
                self._fields[table] = rows = {key: each for key, each in value.items() if isinstance(each, dict)}
                self._strays[table] = value.keys() - rows.keys() if len(rows) < len(value) else set()
                self._lines[table] = Lines(self.unreadable, source, line, () if self._strays[table] else value)

    def __contains__(self, name: str) -> bool:
        return name in self.spans

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            lines = self.lines(name)
            self._tables[name] = Table({key: Row(key, fields, lines) for key, fields in self.fields(name).items()})
        return self._tables[name]

    def fields(self, name: str) -> dict[str, Fields]:
        """By key. Quicker than a Table where there are many rows, and few are looked into."""
        self.unreadable.update(self.lines(name).place(key)[0] for key in self._strays.pop(name, ()))
        return self._fields[name]

    def row(self, name: str, key: str) -> Row:
        return Row(key, self._fields[name][key], self.lines(name))

    def lines(self, name: str) -> Lines:
        if name not in self._lines:
            self._lines[name] = Lines(self.unreadable)
        return self._lines[name]


def _members(text: str, brace: int, line: int) -> Iterator[tuple[str, Any, int, str]]:
    """Of the object from `brace` to the text's end: each key and value, and the value's line and text."""
    counted, end, mark = brace, brace, "{"
    while (key := _KEY.match(text, end)) and key[1] == mark:
        start = key.end()
        line += text.count("\n", counted, start)
        value, end = json_at(text, start, "")
        counted, mark = start, ","
        yield parse_json(f'"{key[2]}"', "") if "\\" in key[2] else key[2], value, line, text[start:end]
    if "".join(text[end:].split()) != ("}" if mark == "," else "{}"):
        raise ValueError("not one JSON object")
