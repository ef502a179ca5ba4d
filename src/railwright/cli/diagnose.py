"""`railwright diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.endings import exit_on_errors
from railwright.cli.options import JsonOption, ReportOption, SetOption, spotting_designs
from railwright.cli.output import check_report, show
from railwright.errors import InputError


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
    from railwright.api.diagnosing import Diagnosed
    from railwright.files import absolute
    from railwright.operations.diagnosing import kinds
    from railwright.operations.diagnosing.base import Case, Thresholds
    from railwright.report.progress import progress_bar
    from railwright.run.workload import no_progress

    if not files:
        raise InputError(
            "give the cluster with --design. If it has no design file, `railwright import --out DIR` writes one from "
            "LLDP, ibnetdiscover or a cabling sheet."
        )
    thresholds = Thresholds.of(_share(warn_below, "--warn-below"), _share(error_below, "--error-below"))
    design = railwright.load(*files, set=assignments or ())
    check_report(report, design)
    with spotting_designs(paths), progress_bar() as progress:
        case = Case([absolute(path) for path in paths], design, thresholds, progress or no_progress)
        found = kinds.diagnose(case)
    result = Diagnosed(found)
    show(result, report, found.model_dump(mode="json") if as_json else result._page())
    exit_on_errors(found.findings)


def _share(text: str | None, option: str) -> float | None:
    """85%, 85 and 0.85 are the same."""
    if text is None:
        return None
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise InputError(f"{text!r} is not a share from 0 to 100%, such as 85%.", place=option)
    return value / 100 if "%" in text or value > 1 else value
