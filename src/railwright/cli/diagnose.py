"""`railwright diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.exit_status import exit_on_errors
from railwright.cli.options import JsonOption, ReportOption, SetOption, hinting_at_designs
from railwright.cli.output import check_report, show
from railwright.cli.progress import progress_bar


def diagnose(
    paths: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Output of nccl-tests, a burn-in's folder, or port counters.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Option("--design", metavar="DESIGN", help="The cluster as it should be. Required; may be repeated."),
    ] = None,
    assignments: SetOption = None,
    warn_below: Annotated[
        str | None,
        typer.Option("--warn-below", metavar="PERCENT", help="Of the expected bandwidth. By default 85%."),
    ] = None,
    error_below: Annotated[
        str | None,
        typer.Option("--error-below", metavar="PERCENT", help="The same for exit status 1. By default 65%."),
    ] = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find out why a running cluster is slower than its design."""
    design = railwright.load(*files, set=assignments or ()) if files else None
    check_report(report, design)
    with hinting_at_designs(paths), progress_bar() as progress:
        result = railwright.diagnose(
            *paths, design=design, warn_below=warn_below, error_below=error_below, progress=progress
        )
    show(result, report, as_json)
    exit_on_errors(result.findings)
