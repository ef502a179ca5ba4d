"""`railwright audit`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.endings import exit_on_errors
from railwright.cli.options import JsonOption, ReportOption, SetOption, WorkloadsOption
from railwright.cli.output import check_apart_from_report, check_report, show
from railwright.errors import InputError


def audit(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Configs, or folders of them.")],
    designs: Annotated[
        list[Path] | None,
        typer.Option(
            "--design", metavar="DESIGN", help="The site's policy, and what to compare with. May be repeated."
        ),
    ] = None,
    assignments: SetOption = None,
    workloads: WorkloadsOption = None,
    no_simulate: Annotated[
        bool, typer.Option("--no-simulate", help="Report differences from the design without their cost.")
    ] = False,
    report: ReportOption = None,
    sarif: Annotated[Path | None, typer.Option("--sarif", metavar="FILE.sarif", help="Also write SARIF 2.1.0.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Check that running configs are lossless and secure."""
    from railwright.files import absolute
    from railwright.report.progress import progress_bar
    from railwright.report.sarif import check_sarif_destination

    design = railwright.load(*designs or (), set=assignments or ())
    if no_simulate and not designs:
        raise InputError("applies with --design, as nothing else is simulated.", place="--no-simulate")
    if workloads and (no_simulate or not designs):
        raise InputError("chooses what is simulated, so it needs --design without --no-simulate.", place="--workload")
    check_report(report, design)
    if sarif:
        check_sarif_destination(absolute(sarif), design.input_files())
        check_apart_from_report(sarif, report, "--sarif", "audit.sarif")
    with progress_bar() as progress:
        result = railwright.audit(
            *paths, design=design, workloads=workloads or (), simulate=not no_simulate, progress=progress
        )
    if sarif:
        result.save_sarif(sarif)
    show(result, report, result.to_dict() if as_json else result._page(), sarif)
    exit_on_errors(result.findings)
