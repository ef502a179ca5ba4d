"""Arguments and options that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from railwright.cli.completion import ENGINES, OBJECTIVES
from railwright.errors import InputError, nearest

DesignFiles = Annotated[
    list[Path], typer.Argument(metavar="DESIGN...", help="Design files; later ones override earlier.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as cluster.gpus=1024. May be repeated."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
ReportOption = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Also write a report that works offline.")
]
EngineOption = Annotated[
    str | None,
    typer.Option("--engine", metavar="ENGINE", help="auto, flow or packet.", autocompletion=lambda: ENGINES),
]
WorkloadsOption = Annotated[
    list[str] | None, typer.Option("--workload", metavar="NAME", help="Run only this workload. May be repeated.")
]
ObjectiveOption = Annotated[
    str,
    typer.Option(
        "--objective",
        metavar="WHAT",
        help="auto, time, or the mean or p99 of flows and requests.",
        autocompletion=lambda: OBJECTIVES,
    ),
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Local processes. By default, one for each core.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on a Dask scheduler's workers instead.")
]


def with_engine(assignments: list[str] | None, engine: str | None) -> list[str]:
    """--engine is short for one more --set."""
    if engine is not None and engine.lower() not in ENGINES:
        raise InputError(f"there is no engine {engine!r}. {nearest(engine, ENGINES)}", place="--engine")
    return [*(assignments or ()), *([] if engine is None else [f"simulation.engine={engine}"])]


@contextmanager
def hinting_at_designs(paths: list[Path]) -> Iterator[None]:
    """`--design a.yaml b.yaml` makes b.yaml one of the command's own paths, which is then refused as unreadable."""
    try:
        yield
    except InputError as error:
        names = {path.name for path in paths if path.suffix.lower() in (".yaml", ".yml")}
        if error.place and Path(error.place).name in names:
            error.cause += " If it is a design, put a --design before it: each file needs its own."
        raise
