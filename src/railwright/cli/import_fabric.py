"""`railwright import`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.options import JsonOption, ReportOption, SetOption, spotting_designs
from railwright.cli.output import check_report, show
from railwright.errors import InputError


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
    from railwright.api.importing import ImportedFabric
    from railwright.operations.importing.study import Request, import_files
    from railwright.report.pages.imported import next_step
    from railwright.report.printable import printable
    from railwright.report.progress import progress_bar

    if assignments and not design:
        raise InputError("changes the plan, so it needs --design", place="--set")
    if force and not out:
        raise InputError("replaces files, so it needs --out", place="--force")
    plan = railwright.load(*design, set=assignments or ()) if design else None
    check_report(report, plan, out)
    with spotting_designs(paths), progress_bar() as progress:
        imported = import_files(Request(paths, out, plan, hosts, _speed_bps(speed), force), progress)
    result = ImportedFabric(imported)
    show(result, report, imported.model_dump(mode="json") if as_json else result._page(), *map(Path, imported.files))
    if not as_json:
        print(printable(next_step(imported)))


def _speed_bps(text: str | None) -> float | None:
    from railwright.units import parse_speed

    try:
        bps = None if text is None else parse_speed(text)
    except ValueError as error:
        raise InputError(str(error), place="--speed") from None
    if bps is not None and not 1e3 <= bps <= 1e18:
        raise InputError(f"{text} is not a link's speed. Use one such as 400G.", place="--speed")
    return bps
