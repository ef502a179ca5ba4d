"""`railwright export`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.options import DesignFiles, JsonOption, SetOption
from railwright.cli.output import console, print_json
from railwright.errors import InputError


def export(
    files: DesignFiles,
    target: Annotated[str, typer.Option("--target", metavar="TARGET", help="What to write: bom or cables.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder. Other files in it stay.")],
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the bill of materials or the cable list."""
    from railwright.exporters import target_named
    from railwright.files import display
    from railwright.report.words import printable

    try:
        target_named(target)
    except InputError as error:
        raise InputError(error.cause, place="--target") from None
    plan = railwright.plan(railwright.load(*files, set=assignments or ()))
    written = [display(path) for path in plan.export(target, out)]
    if as_json:
        print_json({"files": written, "findings": plan.to_dict()["findings"]})
        return
    for finding in plan.findings:
        console().print(printable(f"{finding.severity}: {finding.rule}: {finding.message}"))
    print(printable(f"Wrote {', '.join(written)}"), flush=True)
