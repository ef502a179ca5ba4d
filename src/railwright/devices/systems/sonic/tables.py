"""config_db.json as tables of rows that know their lines."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from railwright.errors import InputError
from railwright.files.json import json_at, parse_json

T = TypeVar("T")
Fields = dict[str, Any]
_KEY = re.compile(r'\s*([{,])\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*:\s*')
_TRUTH = {"true": True, "false": False}
_ANY_CASE: dict[str, Callable[[str], str]] = {"ACL_RULE": str.upper, "ACL_TABLE": str.lower}
"""orchagent takes these tables' fields in either case."""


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


class Section:
    """One table's text and rows. Files in which it is the same share it, so its lines count from its own first."""

    def __init__(self, name: str, source: str, members: dict[str, Any]) -> None:
        self.source, self.height = source, source.count("\n")
        self.strays = [key for key, each in members.items() if not isinstance(each, dict)]
        """The keys of what is no row."""
        self.rows: dict[str, Fields] = members
        if self.strays:
            self.rows = {key: each for key, each in members.items() if isinstance(each, dict)}
        self.field_names: set[str] = set().union(*self.rows.values())
        self._spelling = _ANY_CASE.get(name, str)
        if "NULL" in self.field_names or any(self._plain(field) != field for field in self.field_names):
            self.rows = {key: self._respelt(fields) for key, fields in self.rows.items()}
            self.field_names = set().union(*self.rows.values())
        self._field_lines: dict[str, dict[str, int]] = {}

    def _plain(self, field: str) -> str:
        """The database marks a list with `@`."""
        return self._spelling(field.removesuffix("@"))

    def _respelt(self, fields: Fields) -> Fields:
        """The database fills an empty row with NULL."""
        return {self._plain(field): value for field, value in fields.items() if field != "NULL"}

    @cached_property
    def places(self) -> dict[str, tuple[int, str]]:
        """Each row's line and text. They are looked for only once asked, which for the largest tables is seldom."""
        if self.strays or self.source.count("{") != len(self.rows) + 1:
            return {key: (line, text) for key, _, line, text in _members(self.source, 0, 0, _value_at)}
        # Each further brace opens a row, so nothing needs parsing again.
        opening, *rows = self.source[1:-1].split("{")
        lines = accumulate([row.count("\n") for row in rows], initial=opening.count("\n"))
        return {key: (line, row.rpartition("}")[0]) for key, line, row in zip(self.rows, lines, rows, strict=False)}

    def field_lines(self, key: str) -> dict[str, int]:
        """Of the fields that begin a line."""
        if key not in self._field_lines:
            line, source = self.places[key]
            parts = enumerate((text.split('"', 2) for text in source.split("\n")[1:]), line + 1)
            self._field_lines[key] = {self._plain(part[1]): at for at, part in parts if part[2:] and ":" in part[2]}
        return self._field_lines[key]


class Place(NamedTuple):
    """A table, a row in it or a field of that."""

    table: str
    key: str | None = None
    field: str | None = None


class Source(NamedTuple):
    """A table as it stands in one file."""

    name: str
    section: Section
    line: int


class Row:
    """A row that is absent is false, has no fields, and is on line 0. Other files share `fields`: never change it."""

    __slots__ = ("_rejected", "_source", "fields", "key")

    def __init__(self, key: str, fields: Fields, source: Source, rejected: dict[Place, int]) -> None:
        self.key, self.fields, self._source, self._rejected = key, fields, source, rejected

    def __bool__(self) -> bool:
        return self is not ABSENT

    @property
    def line(self) -> int:
        return self._source.line + self._source.section.places[self.key][0]

    @property
    def table(self) -> str:
        return self._source.name

    @property
    def is_one_line(self) -> bool:
        return "\n" not in self._source.section.places[self.key][1]

    def line_of(self, field: str) -> int:
        _, section, first = self._source
        line, source = section.places[self.key]
        return first + (section.field_lines(self.key).get(field, line) if "\n" in source else line)

    def text(self, field: str, default: str = "") -> str:
        value = self.fields.get(field, default)
        if isinstance(value, str):
            return value
        if value is None:
            return default
        return ",".join(map(str, value)) if isinstance(value, list) else json.dumps(value)

    def items(self, field: str) -> list[str]:
        """Of a list, which the database holds as text with commas."""
        return [item.strip() for item in self.text(field).split(",") if item.strip()]

    def reference(self, field: str) -> str:
        """The name of another row, which releases before 202111 spell `[TABLE|name]`."""
        return self.text(field).removesuffix("]").rpartition("|")[2]

    def parsed(self, field: str, parse: Callable[[str], T]) -> T | None:
        """None if the field is absent, or cannot be read, in which case it counts as not understood."""
        if field not in self.fields:
            return None
        try:
            return parse(self.text(field))
        except (ValueError, LookupError):
            self.reject(field)
            return None

    def number(self, field: str) -> int | None:
        return self.parsed(field, whole)

    def choice(self, field: str, meanings: Mapping[str, T]) -> T | None:
        """`meanings` are by the value in lower case."""
        if field not in self.fields:
            return None
        if (word := self.text(field).lower()) not in meanings:
            self.reject(field)
        return meanings.get(word)

    def is_true(self, field: str, default: bool = False) -> bool:
        truth = self.choice(field, _TRUTH)
        return default if truth is None else truth

    def reject(self, field: str | None = None) -> None:
        """Counts a field, or else the row's key, as not understood."""
        self._rejected[Place(self._source.name, self.key, field)] = self.line if field is None else self.line_of(field)


class Table(dict[str, Row]):
    def __missing__(self, key: str) -> Row:
        return ABSENT


def _section_of(name: str, rows: dict[str, tuple[Fields, int, str]]) -> Section:
    """From rows that stand apart, each with its line and text."""
    section = Section(name, "", {key: fields for key, (fields, _, _) in rows.items()})
    section.places = {key: (line, source) for key, (_, line, source) in rows.items()}
    return section


ABSENT = Row("", {}, Source("", _section_of("", {"": ({}, 0, "")}), 0), {})


class Tables:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = {source.name: source for source in sources}
        self.rejected: dict[Place, int] = {}
        """What is not understood, with its line."""
        self._tables: dict[str, Table] = {}
        self._parts: dict[str, dict[str, list[tuple[str, Row]]]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.sources

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            rows, source, rejected = self.fields(name), self.sources.get(name), self.rejected
            self._tables[name] = Table({key: Row(key, rows[key], source, rejected) for key in rows} if source else {})
        return self._tables[name]

    def fields(self, name: str) -> dict[str, Fields]:
        """By key. Quicker than a Table where there are many rows, and few are looked into."""
        return self.sources[name].section.rows if name in self.sources else {}

    def under(self, name: str, first: str) -> list[tuple[str, Row]]:
        """The rows whose key begins with this part, such as a VRF, by the rest of their keys."""
        if name not in self._parts:
            self._parts[name] = defaultdict(list)
            for key, row in self[name].items():
                part, _, rest = key.partition("|")
                self._parts[name][part].append((rest, row))
        return self._parts[name].get(first, [])

    def row(self, name: str, key: str) -> Row:
        source = self.sources[name]
        return Row(key, source.section.rows[key], source, self.rejected)


def parse_tables(text: str, name: str) -> Tables:
    try:
        brace = len(text) - len(text.lstrip())
        members = list(_members(text, brace, 1 + text.count("\n", 0, brace), _section_at))
    except (ValueError, InputError):
        parse_config_db(text, name)
        raise InputError("this is not valid JSON", place=name) from None
    sources, strays = {}, {}
    flat: dict[str, dict[str, tuple[Fields, int, str]]] = defaultdict(dict)
    for key, value, line, source in members:
        if isinstance(value, Section):
            sources[key] = Source(key, value, line)
        elif isinstance(value, dict):
            # A dump of the database has one level less, and may wrap each row.
            table, _, row = key.partition("|")
            flat[table][row] = value["value"] if isinstance(value.get("value"), dict) else value, line, source
        else:
            strays[Place(key)] = line
    for table, rows in flat.items():
        if nested := sources.get(table):
            _, section, first = nested
            rows |= {key: (section.rows.get(key, {}), first + at, text) for key, (at, text) in section.places.items()}
        sources[table] = Source(table, _section_of(table, rows), 0)
    tables = Tables(sources.values())
    tables.rejected |= strays
    return tables


@lru_cache(128)
def _recent(table: str) -> deque[Section]:
    return deque(maxlen=4)


def _section_at(key: str, text: str, start: int) -> tuple[Any, str]:
    """The switches of a fabric have their largest tables in common, and comparing is much quicker than parsing."""
    if "|" in key or not text.startswith("{", start):
        return _value_at(key, text, start)
    recent = _recent(key)
    for section in tuple(recent):
        if text.startswith(section.source, start):
            return section, section.source
    members, source = _value_at(key, text, start)
    section = Section(key, source, members)
    recent.appendleft(section)
    return section, source


def _value_at(key: str, text: str, start: int) -> tuple[Any, str]:
    value, end = json_at(text, start, "")
    return value, text[start:end]


def _members(
    text: str, brace: int, line: int, value_at: Callable[[str, str, int], tuple[Any, str]]
) -> Iterator[tuple[str, Any, int, str]]:
    """Of the object from `brace` to the text's end: each key and value, and the value's line and text."""
    end, mark = brace, "{"
    while (found := _KEY.match(text, end)) and found[1] == mark:
        key = parse_json(f'"{found[2]}"', "") if "\\" in found[2] else found[2]
        line += found[0].count("\n")
        value, source = value_at(key, text, found.end())
        yield key, value, line, source
        line += value.height if isinstance(value, Section) else source.count("\n")
        end, mark = found.end() + len(source), ","
    if "".join(text[end:].split()) != ("}" if mark == "," else "{}"):
        raise ValueError("not one JSON object")
