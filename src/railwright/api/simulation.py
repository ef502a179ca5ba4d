"""`simulate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, Shown, frame, loaded
from railwright.design import Design
from railwright.files import absolute, write_text
from railwright.results.outcome import Outcome
from railwright.results.records import Finding, WorkloadResult
from railwright.results.rows import workload_rows
from railwright.run.simulate import simulate_design
from railwright.run.workload import ProgressCallback

if TYPE_CHECKING:
    import pandas

    from railwright.results.page.blocks import Page


class Result(Shown):
    """What `simulate` found. Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, outcome: Outcome, design: Design) -> None:
        self._outcome, self._design = outcome, design

    @property
    def workloads(self) -> Mapping[str, WorkloadResult]:
        """By name. Their attributes are the keys of the JSON document."""
        return self._outcome.workloads

    @property
    def findings(self) -> Sequence[Finding]:
        """The most severe first."""
        return self._outcome.findings

    @checked
    def to_dict(self, per_flow: bool = False) -> dict[str, Any]:
        """The command's JSON document."""
        return self._outcome.document(per_flow)

    def to_frame(self) -> "pandas.DataFrame":
        """One row per workload, or per message size of a collective. Nested keys are joined with dots."""
        return frame(workload_rows(self.to_dict()["workloads"]))

    @checked
    def save_trace(self, path: str | PurePath) -> None:
        """Write a trace that Perfetto opens. An existing file is replaced only if it is such a trace."""
        from railwright.report.trace import check_trace_destination, simulation_trace

        destination = absolute(Path(path))
        check_trace_destination(destination)
        write_text(destination, simulation_trace(self._outcome))

    @checked
    def save_counters(self, path: str | PurePath) -> None:
        """Write the switches' port counters over time, which `simulation.poll_interval` has the packet engine keep.

        A name that ends in .csv gives a table, .json gNMI's events and .prom.json a Prometheus range query's answer.
        """
        from railwright.operations.diagnosing.telemetry.saving import save_counters

        save_counters(absolute(Path(path)), self._design, self._outcome)

    def _page(self, per_flow: bool = False) -> "Page":
        from railwright.report.pages.simulation import simulation_page

        return simulation_page(self._outcome, per_flow)


@checked
def simulate(
    design: DesignLike,
    workloads: str | Sequence[str] = (),
    *,
    progress: ProgressCallback | None = None,
    threads: int = 1,
) -> Result:
    """Simulate the named workloads, or all, of a design or of what `load` makes one from.

    `progress` is called with the name of the current task and the share of it that is done. `threads` is for the
    packet engine, and changes no result.
    """
    design = loaded(design)
    return Result(simulate_design(design, workloads, progress, threads), design)
