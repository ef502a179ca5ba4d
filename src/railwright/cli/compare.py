"""`railwright compare`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.options import (
    EngineOption,
    JobsOption,
    JsonOption,
    ObjectiveOption,
    ReportOption,
    SchedulerOption,
    SetOption,
    WorkloadsOption,
    with_engine,
)
from railwright.cli.output import check_report, show
from railwright.cli.progress import progress_bar


def compare(
    files: Annotated[list[Path], typer.Argument(metavar="DESIGN DESIGN...", help="Each file is a design of its own.")],
    overlays: Annotated[
        list[Path] | None, typer.Option("--with", metavar="FILE", help="Lay this over every design. May be repeated.")
    ] = None,
    assignments: SetOption = None,
    engine: EngineOption = None,
    workloads: WorkloadsOption = None,
    objective: ObjectiveOption = "auto",
    seeds: Annotated[int, typer.Option("--seeds", metavar="N", help="For designs in which chance plays a part.")] = 5,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set designs side by side, and say which wins and why."""
    designs = [railwright.load(file, *(overlays or ()), set=with_engine(assignments, engine)) for file in files]
    for design in designs:
        check_report(report, design)
    with progress_bar() as progress:
        result = railwright.compare(
            designs,
            workloads or (),
            objective=objective,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, report, as_json)
