"""`tune`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from railwright.analysis.records import Finding
from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, Shown, frame, loaded
from railwright.files import absolute, write_text
from railwright.run.workload import Watcher, unwatched
from railwright.spec import Design
from railwright.study.runs import open_runner
from railwright.study.trials.objective import narrowed, objective_for
from railwright.study.tuning.overlay import check_overlay_destination, overlay_text
from railwright.study.tuning.result import Confirmed, Tuned, Verdict
from railwright.study.tuning.search import tune_design

if TYPE_CHECKING:
    import pandas

    from railwright.report.document import Page


class Tuning(Shown):
    """What `tune` found. Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, tuned: Tuned, design: Design) -> None:
        self._tuned, self._design = tuned, design

    @property
    def baseline(self) -> Confirmed:
        """Its attributes are the keys of the JSON document."""
        return self._tuned.baseline

    @property
    def best(self) -> Confirmed:
        return self._tuned.best

    @property
    def verdict(self) -> Verdict:
        return self._tuned.verdict

    @property
    def design(self) -> Design:
        """With the best settings."""
        return self._design.changed(self.best.set)

    @property
    def findings(self) -> Sequence[Finding]:
        """The most severe first."""
        return self._tuned.findings

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._tuned.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """One row per trial."""
        return frame(self.to_dict()["trials"])

    @checked
    def save_overlay(self, path: str | PurePath) -> None:
        """Write the best settings as a design file, to load after the design's own. It replaces only another such."""
        destination = absolute(Path(path))
        check_overlay_destination(destination, self._design.input_files())
        write_text(destination, overlay_text(self._tuned))

    def _page(self) -> "Page":
        from railwright.report.pages.tuning import tuning_page

        return tuning_page(self._tuned)


@checked
def tune(
    design: DesignLike,
    workloads: str | Sequence[str] = (),
    *,
    trials: int = 60,
    objective: str = "time",
    network: str = "backend",
    seeds: int = 5,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Watcher | None = None,
) -> Tuning:
    """Search a network's ECN, PFC and congestion-control settings for the named workloads, or for all.

    `objective` is `time`, or the `mean` or `p99` of flows and requests. The result is confirmed on `seeds` fresh seeds,
    and is the same for any `jobs` or `scheduler`.
    """
    design = loaded(design)
    subject = narrowed(design, workloads)
    judged_by, watch = objective_for(subject, objective), progress or unwatched
    with open_runner(jobs, scheduler) as runner:
        return Tuning(tune_design(subject, network, judged_by, trials, seeds, runner, watch), design)
