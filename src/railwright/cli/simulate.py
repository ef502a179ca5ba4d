"""`railwright simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import railwright
from railwright.cli.options import (
    DesignFiles,
    EngineOption,
    JsonOption,
    ReportOption,
    SetOption,
    WorkloadsOption,
    with_engine,
)
from railwright.cli.output import check_apart_from_report, check_report, same_file, show
from railwright.cli.progress import progress_bar
from railwright.errors import InputError

if TYPE_CHECKING:
    from railwright.design import Design


def simulate(
    files: DesignFiles,
    assignments: SetOption = None,
    engine: EngineOption = None,
    workloads: WorkloadsOption = None,
    report: ReportOption = None,
    trace: Annotated[
        Path | None, typer.Option("--trace", metavar="FILE.json", help="Also write a trace for ui.perfetto.dev.")
    ] = None,
    counters: Annotated[
        Path | None,
        typer.Option("--counters", metavar="FILE", help="Also write port counters: .csv, .json or .prom.json."),
    ] = None,
    threads: Annotated[int, typer.Option("--threads", metavar="N", help="Threads for the packet engine.")] = 1,
    rank_failures: Annotated[
        int | None,
        typer.Option(
            "--rank-failures", metavar="N", help="Try N single switch and link failures, and rank their cost."
        ),
    ] = None,
    as_json: JsonOption = False,
    per_flow: Annotated[bool, typer.Option("--per-flow", help="List when each flow finishes.")] = False,
) -> None:
    """Predict how the design's workloads run on its network."""
    ranking = [] if rank_failures is None else [f"simulation.rank_failures={rank_failures}"]
    design = railwright.load(*files, set=[*with_engine(assignments, engine), *ranking])
    if per_flow:
        _require_flows(design, workloads)
    check_report(report, design)
    if trace:
        _check_trace(trace, report, design)
    if counters:
        design = _polling(design, counters, workloads, [report, trace])
    with progress_bar() as progress:
        result = railwright.simulate(design, workloads or (), progress=progress, threads=threads)
    if trace:
        result.save_trace(trace)
    if counters:
        result.save_counters(counters)
    show(result, report, as_json, trace, counters, per_flow=per_flow)


def _check_trace(trace: Path, report: Path | None, design: "Design") -> None:
    from railwright.design.origin import input_files
    from railwright.files import absolute
    from railwright.report.trace import check_trace_destination

    check_trace_destination(absolute(trace), input_files(design))
    check_apart_from_report(trace, report, "--trace", "trace.json")


def _polling(design: "Design", counters: Path, names: list[str] | None, others: list[Path | None]) -> "Design":
    from railwright.files import absolute
    from railwright.operations.diagnosing.telemetry.saving import check_saving

    check_saving(absolute(counters), design, set(names or design.workloads))
    if any(same_file(counters, other) for other in others):
        raise InputError("names the same file as another option. Use another name.", place="--counters")
    return design if design.simulation.poll_interval else design.changed({"simulation.poll_interval": "auto"})


def _require_flows(design: "Design", names: list[str] | None) -> None:
    chosen = [design.workloads.get(name) for name in names or design.workloads]
    # An unknown name is left for the run to refuse, with a suggestion.
    if chosen and all(workload and not workload.lists_flows for workload in chosen):
        raise InputError(
            "applies to workloads of kind flows and to htsim and HPCC traces, and this run has none.",
            place="--per-flow",
        )
