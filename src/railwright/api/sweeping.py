"""`sweep`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, checked, loaded
from railwright.api.result import CommandResult, Rows
from railwright.cancellation import CancelEvent, monitored
from railwright.design.origin import input_files
from railwright.files import absolute
from railwright.run.workload import ProgressCallback
from railwright.studies.ranking import check_objective, objective_named
from railwright.studies.runs.opening import open_runner
from railwright.studies.scope import narrowed
from railwright.studies.sweeping.grid import Grid, Variations
from railwright.studies.sweeping.result import Case, SweepRecord, SweepRun
from railwright.studies.sweeping.store import Store
from railwright.studies.sweeping.study import sweep_design
from railwright.studies.sweeping.table import tidy_rows

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class Sweep(CommandResult[SweepRecord]):
    """What `sweep` found. The frame has the rows of `sweep.csv`."""

    @property
    def runs(self) -> Sequence[SweepRun]:
        """The last key changes fastest. Their attributes are the keys of the JSON document."""
        return self._record.runs

    @property
    def cases(self) -> Sequence[Case]:
        """The runs that differ only in their seed, taken together."""
        return self._record.cases

    @property
    def reused(self) -> int:
        """How many runs an earlier sweep had saved."""
        return self._record.reused

    @property
    def failed(self) -> int:
        """How many runs have a `why_failed`."""
        return self._record.failed

    def _rows(self) -> Rows:
        return tidy_rows(self._record)

    def to_page(self) -> "Page":
        from railwright.report.pages.sweep import sweep_page

        return sweep_page(self._record)


@checked
def sweep(
    design: DesignLike,
    vary: Variations,
    workloads: str | Sequence[str] = (),
    *,
    objective: str = "auto",
    out: str | PurePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> Sweep:
    """Price and simulate a design with every combination of the values: `{"cluster.gpus": [512, 1024]}`.

    `objective` is as in `compare`.

    Runs are saved in the folder `out` as they end, and those that are already there are reused. They are made by `jobs`
    local processes, or by the workers of the Dask scheduler at the address `scheduler`.
    """
    grid, design = Grid(vary), narrowed(loaded(design), workloads)
    timed_by = objective_named(objective)
    check_objective(design, timed_by)
    with monitored(progress, cancel) as report, open_runner(jobs, scheduler) as runner:
        store = None if out is None else Store(absolute(Path(out)), input_files(design))
        report_share = partial(report, f"{grid.runs:,} runs")
        report_share(0)
        return Sweep(sweep_design(design, grid, runner, store, report_share, timed_by))
