"""`recommend`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from railwright.analysis.records import Finding
from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, Shown, frame, loaded
from railwright.errors import InputError
from railwright.files import absolute
from railwright.run.workload import Watcher, unwatched
from railwright.spec import Design
from railwright.study.recommending.layout_search import recommend_layout
from railwright.study.recommending.limits import Limits
from railwright.study.recommending.result import LaidOut, Layout, Option, Recommended
from railwright.study.recommending.saving import save_designs
from railwright.study.recommending.search import check_searchable, recommend_network
from railwright.study.runs import open_runner
from railwright.study.trials.chance import MAX_SEEDS
from railwright.study.trials.objective import check_count, narrowed, objective_for

if TYPE_CHECKING:
    import pandas

    from railwright.report.document import Page


class Recommendation(Shown):
    """The networks that `recommend` found. Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, found: Recommended, design: Design) -> None:
        self._found, self._design = found, design

    @property
    def frontier(self) -> Sequence[Option]:
        """The cheapest first. Their attributes are the keys of the JSON document, and `load` takes each `design`."""
        return self._found.frontier

    @property
    def best(self) -> Option | None:
        """The one that finishes the work for the least money. None if nothing meets the limits."""
        return next((option for option in self.frontier if option.least_money), None)

    @property
    def findings(self) -> Sequence[Finding]:
        """The most severe first."""
        return self._found.findings

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._found.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """One row per design on the frontier."""
        nested = {"design", "workloads", "findings", "times_s"}
        return frame([option.model_dump(mode="json", exclude=nested) for option in self.frontier])

    @checked
    def save_designs(self, folder: str | PurePath) -> list[Path]:
        """Write the frontier as design files, with the marked one also as `best.yaml`, and return their paths."""
        options = {option.name: option for option in self.frontier} | ({"best": self.best} if self.best else {})
        designs = {name: (option.design, option.summary) for name, option in options.items()}
        return save_designs(absolute(Path(folder)), designs, self._design)

    def _page(self) -> "Page":
        from railwright.report.pages.recommending import frontier_page

        return frontier_page(self._found)


class LayoutRecommendation(Shown):
    """The parallel layouts that `recommend` found."""

    def __init__(self, found: LaidOut, design: Design) -> None:
        self._found, self._design = found, design

    @property
    def layouts(self) -> Sequence[Layout]:
        """The fastest first. Their attributes are the keys of the JSON document."""
        return self._found.layouts

    @property
    def best(self) -> Layout | None:
        """None if nothing fits in memory."""
        return self._found.best

    @property
    def findings(self) -> Sequence[Finding]:
        return self._found.findings

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._found.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """One row per layout that was simulated."""
        return frame([layout.model_dump(mode="json", exclude={"set", "times_s"}) for layout in self.layouts])

    @checked
    def save_designs(self, folder: str | PurePath) -> list[Path]:
        """Write the design with the best layout as `best-layout.yaml`, and return its path."""
        designs = {"best-layout": (self._found.design, "With the fastest layout.")} if self._found.design else {}
        return save_designs(absolute(Path(folder)), designs, self._design)

    def _page(self) -> "Page":
        from railwright.report.pages.layouts import layouts_page

        return layouts_page(self._found)


@checked
def recommend(
    design: DesignLike,
    workloads: str | Sequence[str] = (),
    *,
    budget: float | str | None = None,
    power: float | str | None = None,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    without: str | Sequence[str] = (),
    objective: str = "time",
    layout: bool = False,
    seeds: int = 5,
    exhaustive: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Watcher | None = None,
) -> Recommendation | LayoutRecommendation:
    """Search the backend network for the named workloads, or with `layout` the parallel layout of a training job.

    `budget` is in US dollars and `power` in watts, or as text such as `2.5M` and `80kW`. `only`, `also` and
    `without` name parts, topologies, transports, speeds and ratios. The result is the same for any `jobs` or
    `scheduler`.
    """
    design, watch = loaded(design), progress or unwatched
    subject = narrowed(design, workloads)
    check_count(seeds, 2, MAX_SEEDS, "--seeds")
    judged_by = objective_for(subject, objective)
    if layout:
        given = {"budget": budget, "power": power, "only": only, "also": also, "without": without}
        for option, value in given.items():
            if value not in (None, "", (), []):
                raise InputError("is for choosing a network, and --layout keeps the design's.", place=f"--{option}")
        with open_runner(jobs, scheduler) as runner:
            return LayoutRecommendation(recommend_layout(design, subject, seeds, exhaustive, runner, watch), design)
    check_searchable(design)
    limits = Limits.read(design, budget, power, only, also, without)
    with open_runner(jobs, scheduler) as runner:
        found = recommend_network(
            design,
            subject,
            limits=limits,
            objective=judged_by,
            seeds=seeds,
            exhaustive=exhaustive,
            runner=runner,
            watch=watch,
        )
    return Recommendation(found, design)
