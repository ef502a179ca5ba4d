"""`railwright tune`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.completion import NETWORKS
from railwright.cli.exit_status import FOUND_ERRORS
from railwright.cli.options import (
    DesignFiles,
    JobsOption,
    JsonOption,
    ObjectiveOption,
    ReportOption,
    SchedulerOption,
    SetOption,
    WorkloadsOption,
)
from railwright.cli.output import check_apart_from_report, check_report, show
from railwright.cli.progress import progress_bar


def tune(
    files: DesignFiles,
    assignments: SetOption = None,
    trials: Annotated[int, typer.Option("--trials", metavar="N", help="How many settings to try.")] = 60,
    objective: ObjectiveOption = "auto",
    workloads: WorkloadsOption = None,
    network: Annotated[
        str, typer.Option("--network", metavar="NAME", help="The network to tune.", autocompletion=lambda: NETWORKS)
    ] = "backend",
    seeds: Annotated[int, typer.Option("--seeds", metavar="N", help="Fresh seeds on which to confirm the gain.")] = 5,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE.yaml", help="Write the best settings as an overlay.")
    ] = None,
    report: ReportOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search ECN, PFC and congestion control on the packet engine."""
    from railwright.design.origin import input_files
    from railwright.files import absolute
    from railwright.studies.tuning.overlay import check_overlay_destination
    from railwright.studies.tuning.result import NO_ANSWER

    design = railwright.load(*files, set=assignments or ())
    check_report(report, design)
    if out:
        check_overlay_destination(absolute(out), input_files(design))
        check_apart_from_report(out, report, "--out", "tuned.yaml")
    with progress_bar() as progress:
        result = railwright.tune(
            design,
            workloads or (),
            trials=trials,
            objective=objective,
            network=network,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if out:
        result.save_overlay(out)
    show(result, report, as_json, out)
    if result.conclusion in NO_ANSWER:
        raise typer.Exit(FOUND_ERRORS)
