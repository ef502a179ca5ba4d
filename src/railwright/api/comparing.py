"""`compare`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from railwright.analysis.records import Finding
from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, Shown, frame, loaded
from railwright.run.workload import Watcher, unwatched
from railwright.spec.design import files_loaded
from railwright.study.comparing.differences import Difference
from railwright.study.comparing.result import Compared, ComparedDesign, Verdict
from railwright.study.comparing.study import check_size, compare_designs, only_workloads
from railwright.study.runs import open_runner
from railwright.study.trials.wording import short_names

if TYPE_CHECKING:
    import pandas

    from railwright.report.document import Page


class Comparison(Shown):
    """What `compare` found. Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, compared: Compared) -> None:
        self._compared = compared

    @property
    def designs(self) -> Sequence[ComparedDesign]:
        """In the order given. Their attributes are the keys of the JSON document."""
        return self._compared.designs

    @property
    def differences(self) -> Sequence[Difference]:
        return self._compared.differences

    @property
    def verdict(self) -> Verdict:
        return self._compared.verdict

    @property
    def findings(self) -> Sequence[Finding]:
        """The most severe first."""
        return self._compared.findings

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._compared.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """One row per design and workload, with its time over the seeds."""
        figures = {"cost_usd", "power_w", "usd_per_hour", "relative_time", "relative_money"}
        rows = [
            {"design": design.name} | design.model_dump(include=figures) | times
            for design in self.designs
            for times in [{"workload": n} | each.model_dump(exclude={"each_s"}) for n, each in design.spread.items()]
            or [{}]
        ]
        return frame(rows)

    def _page(self) -> "Page":
        from railwright.report.pages.comparison import comparison_page

        return comparison_page(self._compared)


@checked
def compare(
    designs: Sequence[DesignLike] | Mapping[str, DesignLike],
    workloads: str | Sequence[str] = (),
    *,
    seeds: int = 5,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Watcher | None = None,
) -> Comparison:
    """Price and simulate a list of designs, or a mapping of names to designs, and say which wins.

    A design that leaves anything to chance runs on `seeds` seeds. The runs are made by `jobs` local processes, or by
    the workers of the Dask scheduler at the address `scheduler`.
    """
    check_size(len(designs), seeds)
    given = [loaded(each) for each in (designs.values() if isinstance(designs, Mapping) else designs)]
    names = [str(name) for name in designs] if isinstance(designs, Mapping) else _names(list(map(files_loaded, given)))
    named = {name: only_workloads(name, design, workloads) for name, design in zip(names, given, strict=True)}
    watch = partial(progress or unwatched, f"{len(named)} designs")
    with open_runner(jobs, scheduler) as runner:
        watch(0)
        return Comparison(compare_designs(named, seeds, runner, watch))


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
