"""`railwright import`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.options import JsonOption, ReportOption, SetOption, hinting_at_designs
from railwright.cli.output import check_report, show
from railwright.cli.progress import progress_bar
from railwright.errors import InputError
from railwright.files import display
from railwright.report.printable import printable


def import_fabric(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="ibnetdiscover's output, LLDP neighbours as JSON, a cabling sheet, or a topology of htsim, HPCC or "
            "SimAI. A folder stands for its files.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write design.yaml and its tables here.")
    ] = None,
    design: Annotated[
        list[Path] | None,
        typer.Option("--design", metavar="DESIGN", help="The plan, to list the cables that differ. May be repeated."),
    ] = None,
    assignments: SetOption = None,
    hosts: Annotated[
        str | None,
        typer.Option("--hosts", metavar="PATTERN", help="The servers of a sheet or of LLDP, such as 'gpu*'."),
    ] = None,
    speed: Annotated[
        str | None, typer.Option("--speed", metavar="SPEED", help="Of links that the file gives none, such as 400G.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files in DIR even if they were edited.")] = False,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn a running fabric into a design, and check its cabling."""
    if assignments and not design:
        raise InputError("changes the plan, so it needs --design", place="--set")
    plan = railwright.load(*design, set=assignments or ()) if design else None
    check_report(report, plan, out)
    with hinting_at_designs(paths), progress_bar() as progress:
        result = railwright.import_fabric(
            *paths, out=out, design=plan, hosts=hosts, speed=speed, force=force, progress=progress
        )
    show(result, report, as_json, *result.files)
    if as_json:
        return
    if result.files:
        print(printable(f"Next: railwright simulate {shlex.quote(display(result.files[0]))}"))
    else:
        print("Add --out DIR to write a design that simulates.")
