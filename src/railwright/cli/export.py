"""`railwright export`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.completion import TARGETS_BY_USE, targets
from railwright.cli.options import DesignFiles, JsonOption, ReportOption, SetOption
from railwright.cli.output import check_report, show
from railwright.cli.progress import progress_bar

_TARGETS = " ".join(f"{use}: {', '.join(names)}." for use, names in TARGETS_BY_USE.items())


def export(
    files: DesignFiles,
    target: Annotated[str, typer.Option("--target", metavar="TARGET", help=_TARGETS, autocompletion=targets)],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder. Your own files in it stay.")],
    assignments: SetOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write switch and host configs, or lists to order and cable by."""
    design = railwright.load(*files, set=assignments or ())
    check_report(report, design, out)
    with progress_bar() as progress:
        result = railwright.export(design, target, out, progress=progress)
    show(result, report, as_json, *result)
