"""`railwright catalog`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from railwright.cli.completion import catalog_kinds, catalog_names
from railwright.cli.options import JsonOption
from railwright.cli.output import console, print_json
from railwright.errors import InputError, nearest

if TYPE_CHECKING:
    from rich.table import Table

_Listing = dict[str, dict[str, dict[str, Any]]]
"""Entries by kind and name."""


def catalog(
    kind: Annotated[
        str | None, typer.Argument(help="Such as server, gpu, switch or model.", autocompletion=catalog_kinds)
    ] = None,
    name: Annotated[str | None, typer.Argument(help="One entry of that kind.", autocompletion=catalog_names)] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the catalog, with the source of each figure."""
    listing = _select(kind, name)
    if as_json:
        print_json({"catalog": listing, "sources": _cited(listing)})
    elif kind is None:
        _print_names(listing)
    else:
        _print_figures(listing)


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


def _table() -> "Table":
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, style="bold")
    table.add_column()
    return table


def _print_names(listing: _Listing) -> None:
    table = _table()
    for kind, entries in listing.items():
        for index, (name, entry) in enumerate(entries.items()):
            table.add_row("" if index else kind, name, entry["about"])
    console().print(table, "\nFor figures and their sources: railwright catalog KIND [NAME]")


def _print_figures(listing: _Listing) -> None:
    out, cited = console(), _cited(listing)
    marks = {source: f"[{number}]" for number, source in enumerate(cited, start=1)}
    (entries,) = listing.values()
    for name, entry in entries.items():
        table = _table()
        for key, figure in entry["figures"].items():
            value = str(figure["value"]).lower() if isinstance(figure["value"], bool) else str(figure["value"])
            if isinstance(figure["value"], dict):
                value = "\n".join(f"{part} {each}" for part, each in figure["value"].items())
            if isinstance(figure["value"], list):
                value = ", ".join(map(str, figure["value"]))
            value += " ({} to {})".format(*figure["range"]) if figure["range"] else ""
            basis = ("Estimate." if figure["estimate"] else None, marks.get(figure["source"]), figure["note"])
            table.add_row(f"  {key}", value, " ".join(filter(None, basis)))
        out.print(f"{name}: {entry['about']}", style="bold")
        out.print(table, "")
    for name, source in cited.items():
        out.print(f"{marks[name]} {source['title']}{' (second-hand)' if source['second_hand'] else ''}")
        if source["url"]:
            out.print(f"    {source['url']}", soft_wrap=True)
