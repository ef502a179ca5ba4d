"""`compare`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, checked, loaded
from railwright.api.result import CommandResult, Rows
from railwright.cancellation import CancelEvent, monitored
from railwright.design.design import Design, files_loaded
from railwright.errors import InputError
from railwright.run.workload import ProgressCallback
from railwright.studies.comparing.differences import Difference
from railwright.studies.comparing.result import ComparedDesign, ComparisonRecord, Verdict
from railwright.studies.comparing.study import check_size, compare_designs, prepared
from railwright.studies.ranking import objective_named
from railwright.studies.runs.opening import open_runner
from railwright.studies.wording import short_names

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class Comparison(CommandResult[ComparisonRecord]):
    """What `compare` found. The frame has a row per design and workload, with its time over the seeds."""

    @property
    def designs(self) -> Sequence[ComparedDesign]:
        """In the order given. Their attributes are the keys of the JSON document."""
        return self._record.designs

    @property
    def differences(self) -> Sequence[Difference]:
        return self._record.differences

    @property
    def verdict(self) -> Verdict:
        return self._record.verdict

    def _rows(self) -> Rows:
        figures = {"cost_usd", "power_w", "usd_per_hour", "relative_time", "relative_money"}
        return [
            {"design": design.name} | design.model_dump(include=figures) | times
            for design in self.designs
            for times in [{"workload": n} | each.model_dump(exclude={"times_s"}) for n, each in design.spread.items()]
            or [{}]
        ]

    def to_page(self) -> "Page":
        from railwright.report.pages.comparison import comparison_page

        return comparison_page(self._record)


@checked
def compare(
    designs: Sequence[DesignLike] | Mapping[str, DesignLike],
    workloads: str | Sequence[str] = (),
    *,
    objective: str = "auto",
    seeds: int = 5,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> Comparison:
    """Price and simulate a list of designs, or a mapping of names to designs, and say which wins.

    A design that leaves anything to chance runs on `seeds` seeds. The runs are made by `jobs` local processes, or by
    the workers of the Dask scheduler at the address `scheduler`.
    """
    check_size(len(designs), seeds)
    ranked_by = objective_named(objective)
    named = {name: prepared(name, design, workloads, ranked_by) for name, design in _by_name(designs).items()}
    with monitored(progress, cancel) as report, open_runner(jobs, scheduler) as runner:
        report_share = partial(report, f"{len(named)} designs")
        report_share(0)
        return Comparison(compare_designs(named, ranked_by, seeds, runner, report_share))


def _by_name(designs: Sequence[DesignLike] | Mapping[str, DesignLike]) -> dict[str, Design]:
    if not isinstance(designs, Mapping):
        given = [loaded(each) for each in designs]
        return dict(zip(_names([files_loaded(each) for each in given]), given, strict=True))
    names = [str(name) for name in designs]
    if set(names) <= set(Design.model_fields):
        raise InputError("these are the keys of one design. Give a list, or a name for each.", place="designs")
    if len(set(names)) < len(names) or not all(name.strip() and name.isprintable() for name in names):
        raise InputError("each needs a name of its own, on one line.", place="designs")
    return dict(zip(names, map(loaded, designs.values()), strict=True))


def _names(sources: Sequence[Sequence[PurePath]]) -> list[str]:
    """Each design is named after the last of its files that not all have. Those that share a name get a number."""
    common = set.intersection(*map(set, sources))
    paths = [
        next((path for path in own[::-1] if path not in common), own[0] if own else PurePath("design"))
        for own in sources
    ]
    parts = [(*path.parent.parts, path.stem) for path in paths]
    names = short_names(parts, "/")
    uses = Counter(names)
    return [f"{name} #{at}" if uses[name] > 1 else name for at, name in enumerate(names, 1)]
