"""`railwright audit`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import railwright
from railwright.cli.exit_status import INTERRUPTED, exit_on_errors
from railwright.cli.options import JsonOption, ReportOption, SetOption, WorkloadsOption, hinting_at_designs
from railwright.cli.output import check_apart_from_report, check_report, show
from railwright.cli.progress import progress_bar
from railwright.errors import InputError
from railwright.report.printable import printable

if TYPE_CHECKING:
    from railwright.run.workload import ProgressCallback

_PATIENCE_S = 5
_INTERRUPT_HINT = """Simulating what the differences cost. Ctrl-C gives the findings now.
--no-simulate skips this, and --workload chooses what runs."""


def audit(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Configs, or folders of them.")],
    designs: Annotated[
        list[Path] | None,
        typer.Option(
            "--design", metavar="DESIGN", help="The site's policy, and what to compare with. May be repeated."
        ),
    ] = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(
            "--baseline", metavar="PATH", help="The configs before a change. Fail only on what it made worse."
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
    """Check running configs for reachability, RoCE and security."""
    from railwright.api.auditing import Audit
    from railwright.design.origin import input_files
    from railwright.files import absolute
    from railwright.operations.auditing.run import CostsInterrupted
    from railwright.report.sarif import check_sarif_destination

    design = railwright.load(*designs or (), set=assignments or ())
    if no_simulate and not designs:
        raise InputError("applies with --design, as nothing else is simulated.", place="--no-simulate")
    check_report(report, design)
    if sarif:
        check_sarif_destination(absolute(sarif), input_files(design))
        check_apart_from_report(sarif, report, "--sarif", "audit.sarif")
    interrupted = False
    try:
        with hinting_at_designs(paths), progress_bar() as bar:
            result = railwright.audit(
                *paths,
                design=design if designs or assignments else None,
                baseline=baseline or (),
                workloads=workloads or (),
                simulate=not no_simulate,
                progress=_with_interrupt_hint(bar),
            )
    except CostsInterrupted as interruption:
        result, interrupted = Audit(interruption.audited), True
    if sarif:
        result.save_sarif(sarif)
    show(result, report, as_json, sarif)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
    exit_on_errors(result.findings)


def _with_interrupt_hint(bar: "ProgressCallback | None") -> "ProgressCallback":
    """Once the costs keep the user waiting, it says so. A log has no bar, and gets a line for each run."""
    from railwright.operations.auditing.costs import COSTING

    due, told = time.monotonic() + _PATIENCE_S, set[str]()

    def report(task: str, done: float) -> None:
        if bar:
            bar(task, done)
        if task.startswith(COSTING) and task not in told and time.monotonic() >= due:
            if not told:
                print(_INTERRUPT_HINT, file=sys.stderr)
            if not bar:
                print(printable(task), file=sys.stderr)
            told.add(task)

    return report
