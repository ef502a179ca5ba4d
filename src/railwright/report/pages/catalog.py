"""The catalog, from all names down to the figures of one entry."""

from typing import Any

from railwright.caller import by_caller
from railwright.results.page.blocks import Block, Change, Changes, Column, Page, Section, Table

Entries = dict[str, dict[str, Any]]
"""By name, as in the JSON document."""


def catalog_page(listing: dict[str, Entries], cited: dict[str, dict[str, Any]], one_entry: bool) -> Page:
    (kind, entries), *others = listing.items()
    if one_entry:
        section = _entry_section(*next(iter(entries.items())), cited)
    elif others:
        section = _kinds_section(listing)
    else:
        section = _entries_section(kind, entries)
    return Page("Catalog", "", [section], "")


def _kinds_section(listing: dict[str, Entries]) -> Section:
    rows = [(kind, ", ".join(entries)) for kind, entries in listing.items()]
    note = "For more: " + by_caller("read_catalog(KIND, NAME)", "railwright catalog KIND [NAME]")
    return Section("Kinds", "", [Table([Column("kind"), Column("names")], rows, note=note)])


def _entries_section(kind: str, entries: Entries) -> Section:
    rows = [(name, entry["about"]) for name, entry in entries.items()]
    call = by_caller(f'read_catalog("{kind}", NAME)', f"railwright catalog {kind} NAME")
    note = f"For figures and their sources: {call}"
    return Section(kind, "", [Table([Column("name"), Column("about")], rows, note=note)])


def _entry_section(name: str, entry: dict[str, Any], cited: dict[str, dict[str, Any]]) -> Section:
    marks = {source: f"[{number}]" for number, source in enumerate(cited, start=1)}
    rows = [row for key, figure in entry["figures"].items() for row in _rows(key, figure, marks)]
    blocks: list[Block] = [Table([Column("key"), Column("value"), Column("basis")], rows)] if rows else []
    sources = []
    for key, source in cited.items():
        title = f"{source['title']} (second-hand)" if source["second_hand"] else source["title"]
        sources.append(Change(marks[key], title, [source["url"]] if source["url"] else []))
    if sources:
        blocks.append(Changes(sources, title="Sources"))
    return Section(name, entry["about"], blocks)


def _rows(key: str, figure: dict[str, Any], marks: dict[str, str]) -> list[tuple[str, str, str]]:
    value = figure["value"]
    estimate = "Estimate." if figure["estimate"] else ""
    basis = " ".join(filter(None, (estimate, marks.get(figure["source"]), figure["note"])))
    if isinstance(value, dict):
        return [(key, "", basis), *((f"  {part}", _text(each), "") for part, each in value.items())]
    return [(key, _text(value) + (" ({} to {})".format(*figure["range"]) if figure["range"] else ""), basis)]


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
