"""The catalog, from all names down to the figures of one entry."""

from typing import Any

from railwright.results.page.blocks import Block, Change, Changes, Column, Section, Table

Entries = dict[str, dict[str, Any]]
"""By name, as in the JSON document."""


def kinds_section(listing: dict[str, Entries]) -> Section:
    rows = [(kind, ", ".join(entries)) for kind, entries in listing.items()]
    note = "For more: railwright catalog KIND [NAME]"
    return Section("Catalog", "", [Table([Column("kind"), Column("names")], rows, note=note)])


def entries_section(kind: str, entries: Entries) -> Section:
    rows = [(name, entry["about"]) for name, entry in entries.items()]
    note = f"For figures and their sources: railwright catalog {kind} NAME"
    return Section(kind, "", [Table([Column("name"), Column("about")], rows, note=note)])


def entry_section(name: str, entry: dict[str, Any], cited: dict[str, dict[str, Any]]) -> Section:
    marks = {source: f"[{number}]" for number, source in enumerate(cited, start=1)}
    rows = [row for key, figure in entry["figures"].items() for row in _rows(key, figure, marks)]
    blocks: list[Block] = [Table([Column("key"), Column("value"), Column("basis")], rows)] if rows else []
    sources = [
        Change(marks[key], source["title"] + " (second-hand)" * source["second_hand"], [*filter(None, [source["url"]])])
        for key, source in cited.items()
    ]
    return Section(name, entry["about"], [*blocks, *([Changes(sources, title="Sources")] if sources else ())])


def _rows(key: str, figure: dict[str, Any], marks: dict[str, str]) -> list[tuple[str, str, str]]:
    value = figure["value"]
    basis = " ".join(filter(None, ("Estimate." * figure["estimate"], marks.get(figure["source"]), figure["note"])))
    if isinstance(value, dict):
        return [(key, "", basis), *((f"  {part}", _text(each), "") for part, each in value.items())]
    return [(key, _text(value) + (" ({} to {})".format(*figure["range"]) if figure["range"] else ""), basis)]


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
