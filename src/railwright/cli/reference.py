"""`railwright catalog` and `railwright schema`."""

import json
import sys
from typing import Annotated

import typer

import railwright
from railwright.cli.completion import catalog_kinds, catalog_names
from railwright.cli.options import JsonOption
from railwright.cli.output import show
from railwright.report.printable import printable_lines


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
    show(railwright.read_catalog(kind, name), None, as_json)


def schema() -> None:
    """Print the design file's JSON Schema, for editors."""
    document = railwright.schema()
    print(json.dumps(document, indent=2))
    if "$comment" in document:
        print(printable_lines(document["$comment"]), file=sys.stderr)
