"""`tune`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, checked, loaded
from railwright.api.result import CommandResult, Rows
from railwright.cancellation import CancelEvent, monitored
from railwright.design import Design
from railwright.design.origin import input_files
from railwright.files import absolute
from railwright.run.workload import ProgressCallback
from railwright.studies.ranking import check_objective, objective_named
from railwright.studies.runs.opening import open_runner
from railwright.studies.scope import for_search
from railwright.studies.tuning.overlay import save_overlay
from railwright.studies.tuning.result import Conclusion, ConfirmedSettings, TuningRecord
from railwright.studies.tuning.search import tune_design

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class Tuning(CommandResult[TuningRecord]):
    """What `tune` found. The frame has a row per trial."""

    def __init__(self, record: TuningRecord, design: Design) -> None:
        super().__init__(record)
        self._design = design

    @property
    def baseline(self) -> ConfirmedSettings:
        """Its attributes are the keys of the JSON document."""
        return self._record.baseline

    @property
    def best(self) -> ConfirmedSettings:
        """`load` takes its `design`."""
        return self._record.best

    @property
    def conclusion(self) -> Conclusion:
        return self._record.conclusion

    def _rows(self) -> Rows:
        return [each.model_dump(mode="json") for each in self._record.trials]

    @checked
    def save_overlay(self, path: str | PurePath) -> None:
        """Write the best settings as a design file, to load after the design's own. It replaces only another such."""
        save_overlay(absolute(Path(path)), self._record, input_files(self._design))

    def to_page(self) -> "Page":
        from railwright.report.pages.tuning import tuning_page

        return tuning_page(self._record)


@checked
def tune(
    design: DesignLike,
    workloads: str | Sequence[str] = (),
    *,
    trials: int = 60,
    objective: str = "auto",
    network: str = "backend",
    seeds: int = 5,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> Tuning:
    """Search a network's ECN, PFC and congestion-control settings for the named workloads, or for all.

    `objective` is `auto`, `time`, or the `mean` or `p99` of flows and requests. The result is confirmed on `seeds`
    fresh seeds, and is the same for any `jobs` or `scheduler`.
    """
    design = loaded(design)
    subject = for_search(design, workloads)
    ranked_by = objective_named(objective)
    check_objective(subject, ranked_by)
    with monitored(progress, cancel) as report, open_runner(jobs, scheduler) as runner:
        return Tuning(tune_design(design, subject, network, ranked_by, trials, seeds, runner, report), design)
