"""Sections that set several workloads side by side."""

from collections.abc import Iterator, Mapping

from railwright.results.page.blocks import Column, Section, Table
from railwright.results.page.words import percent
from railwright.results.records import WorkloadResult
from railwright.results.workloads.inference import InferenceResult
from railwright.units import format_seconds


def overviews(results: Mapping[str, WorkloadResult]) -> Iterator[Section]:
    yield from _together(results)
    yield from _services({name: result for name, result in results.items() if isinstance(result, InferenceResult)})


def _together(results: Mapping[str, WorkloadResult]) -> Iterator[Section]:
    rows = [
        (
            name,
            f"{shared.gpus:,}",
            format_seconds(shared.alone_s),
            format_seconds(result.time_s),
            f"{result.slowdown:.2f}×",
            f"{shared.overlap:.0%}",
        )
        for name, result in results.items()
        if (shared := result.concurrency)
    ]
    if rows:
        numbers = [Column(name, numeric=True) for name in ("GPUs", "alone", "together", "slowdown", "overlap")]
        note = (
            "All start at once and run once. Overlap is the share of a job's run before the last other one ends. "
            "The slowdown of flows and of inference is that of the mean flow or request."
        )
        yield Section("Running together", "", [Table([Column("job"), *numbers], rows, note=note)])


def _services(results: Mapping[str, InferenceResult]) -> Iterator[Section]:
    rows = [
        (
            name,
            f"{result.gpus:,}",
            format_seconds(result.rtt_s or 0),
            format_seconds(result.ttft_s.p50),
            format_seconds(result.ttft_s.p99),
            format_seconds(result.tpot_s.p99) if result.tpot_s else "",
            percent(result.target.met) if result.target else "",
        )
        for name, result in results.items()
    ]
    if len(rows) > 1:
        names = ("GPUs", "round trip", "TTFT p50", "TTFT p99", "TPOT p99", "on target")
        columns = [Column("service"), *(Column(name, numeric=True) for name in names)]
        note = "TTFT is the time to first token, and TPOT the time for each further one."
        yield Section("Services side by side", "", [Table(columns, rows, note=note)])
