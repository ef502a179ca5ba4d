"""`railwright catalog`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from railwright.cli.completion import catalog_kinds, catalog_names
from railwright.cli.options import JsonOption
from railwright.cli.output import console, print_json
from railwright.errors import InputError, nearest

_Listing = dict[str, dict[str, dict[str, Any]]]
"""Entries by kind and name."""


def catalog(
    kind: Annotated[
        str | None,
        typer.Argument(metavar="KIND", help="Such as server, gpu, switch or model.", autocompletion=catalog_kinds),
    ] = None,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="One entry of that kind.", autocompletion=catalog_names)
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the catalog, with the source of each figure."""
    listing = _select(kind, name)
    if as_json:
        print_json({"catalog": listing, "sources": _cited(listing)})
    else:
        _print(listing, name is not None)


def _print(listing: _Listing, one_entry: bool) -> None:
    from railwright.report.pages.catalog import entries_section, entry_section, kinds_section
    from railwright.report.terminal import print_sections

    (kind, entries), *others = listing.items()
    if one_entry:
        section = entry_section(*next(iter(entries.items())), _cited(listing))
    else:
        section = kinds_section(listing) if others else entries_section(kind, entries)
    print_sections([section], console())


def _select(kind: str | None, name: str | None) -> _Listing:
    from railwright.catalog import KINDS
    from railwright.catalog.records import records

    kinds = list(KINDS) if kind is None else [_spelled_kind(kind)]
    return {
        each: {
            entry: asdict(records(each)[entry])
            for entry in (KINDS[each].names() if name is None else [KINDS[each].spelled(name)])
        }
        for each in kinds
    }


def _spelled_kind(word: str) -> str:
    from railwright.catalog import KINDS

    for kind, entries in KINDS.items():
        if word.lower().replace("_", "-") in (kind, f"{kind}s", f"{kind}es", kind.replace("medium", "media")):
            return kind
        if word.lower() in entries.names():
            raise InputError(f"{word} is an entry, not a kind. Try: railwright catalog {kind} {word}")
    raise InputError(f"the catalog has no kind {word!r}. {nearest(word, KINDS)}")


def _cited(listing: _Listing) -> dict[str, dict[str, Any]]:
    from railwright.catalog.records import sources

    figures = [f for entries in listing.values() for entry in entries.values() for f in entry["figures"].values()]
    return {figure["source"]: asdict(sources()[figure["source"]]) for figure in figures if figure["source"]}
