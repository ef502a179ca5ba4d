"""`railwright sweep`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.options import (
    DesignFiles,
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

_VARY = "A key and its values, such as networks.backend.link.speed=400G,800G or simulation.seed=1..5. May be repeated."


def sweep(
    files: DesignFiles,
    vary: Annotated[list[str], typer.Option("--vary", metavar="KEY=A,B", help=_VARY)],
    assignments: SetOption = None,
    engine: EngineOption = None,
    workloads: WorkloadsOption = None,
    objective: ObjectiveOption = "auto",
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Save each run and sweep.csv here, and reuse saved runs."),
    ] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Price and simulate every combination of some keys' values."""
    from railwright.studies.sweeping.store import TABLE

    design = railwright.load(*files, set=with_engine(assignments, engine))
    check_report(report, design, out)
    with progress_bar() as progress:
        result = railwright.sweep(
            design,
            vary,
            workloads or (),
            objective=objective,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, report, as_json, out and out / TABLE)
