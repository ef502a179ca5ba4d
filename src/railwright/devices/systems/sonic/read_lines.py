"""Accounts for every table, row and field of a config_db.json: modelled, harmless or not understood."""

import re
from collections.abc import Iterator

from railwright.devices.lines import Line, Status
from railwright.devices.systems.sonic.read_management import FEATURES
from railwright.devices.systems.sonic.schema import DEFINITIONS, NO_BEARING, SCHEMAS, Schema
from railwright.devices.systems.sonic.tables import Place, Row, Source, Tables

_HARMLESS = NO_BEARING | DEFINITIONS
_REFERENCE = re.compile(r"\[[A-Z_0-9]+\|([^\]]*)\]")
_RUNNING = ("enabled", "always_enabled")
_KEYED_BY_SECRETS = ("SNMP_COMMUNITY",)


def reject_unknown(tables: Tables) -> None:
    """The names that no schema has. The readers have rejected the values that they could not take."""
    for name, source in tables.sources.items():
        if name in _HARMLESS:
            continue
        for key in source.section.strays:
            tables.rejected[Place(name, key)] = source.line + source.section.places[key][0]
        if schema := _schema(tables, name):
            _reject_fields(tables, source, schema)
            continue
        if not source.section.rows:
            tables.rejected[Place(name)] = source.line
        for row in tables[name].values():
            for field in (None, *row.fields):
                row.reject(field)


def _schema(tables: Tables, name: str) -> Schema | None:
    if name == "CABLE_LENGTH":  # Its fields are ports.
        return Schema(modelled=frozenset(tables.fields("PORT") or tables.sources[name].section.field_names))
    return SCHEMAS.get(name)


def _reject_fields(tables: Tables, source: Source, schema: Schema) -> None:
    name, section, _ = source
    if schema.keys:
        for key in section.rows:
            if not re.fullmatch(schema.keys, key):
                tables.row(name, key).reject()
    if suspects := section.field_names - schema.modelled - schema.harmless:
        for row in tables[name].values():
            for field in suspects.intersection(row.fields):
                if row.text(field).lower() != schema.defaults.get(field):
                    row.reject(field)


def has_unknown_tables(tables: Tables) -> bool:
    return any(name not in _HARMLESS and not _schema(tables, name) for name in tables.sources)


def harmless_lines(tables: Tables) -> int:
    """Of the tables that are harmless as a whole."""
    lines = set[int]()
    for name in _HARMLESS.intersection(tables.sources):
        _, section, first = tables.sources[name]
        spans = [(first, section.source)] if section.source else section.places.values()
        for line, text in spans:
            lines.update(range(line, line + text.count("\n") + 1))
    return len(lines)


def statements(tables: Tables) -> list[Line]:
    """One for each row, and one for each field."""
    found = [line for name in tables.sources for line in _table_lines(tables, name)]
    found += [
        Line("", place.table, line, "not understood") for place, line in tables.rejected.items() if place.key is None
    ]
    return sorted(found, key=lambda line: line.number)


def _table_lines(tables: Tables, name: str) -> Iterator[Line]:
    schema, source = _schema(tables, name) or Schema(), tables.sources[name]
    is_inert = name in _HARMLESS or (bool(schema.harmless) and not schema.modelled and not schema.keys)

    def status(key: str, field: str | None, is_modelled: bool) -> Status:
        if Place(name, key, field) in tables.rejected:
            return "not understood"
        return "modelled" if is_modelled else "harmless"

    for key in source.section.strays:
        line, text = source.section.places[key]
        yield Line(name, f"{key}: {' '.join(text.split())}", source.line + line, status(key, None, False))
    for key, row in tables[name].items():
        is_idle = name == "FEATURE" and key not in FEATURES.values() and row.text("state") in _RUNNING
        yield Line(name, key, row.line, status(key, None, not (is_inert or is_idle)))
        # A context is shown to the user, so it holds no secret. The keys of an unknown table may be such.
        is_secret = name in _KEYED_BY_SECRETS or not (name in _HARMLESS or _schema(tables, name))
        context, start = (name, f"{key}: ") if is_secret else (f"{name} > {key}", "")
        for field in row.fields:
            text = f"{start}{field}: {_value(row, field)}"
            yield Line(context, text, row.line_of(field), status(key, field, field in schema.modelled and not is_idle))


def _value(row: Row, field: str) -> str:
    text = row.text(field)
    return " ".join((_REFERENCE.sub(r"\1", text) if text.startswith("[") and len(text) < 4096 else text).split())
