"""`export`."""

from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, checked, loaded
from railwright.api.result import CommandResult, Rows
from railwright.cancellation import CancelEvent, monitored
from railwright.design.origin import input_files
from railwright.exporters import target_named
from railwright.exporters.delivery import Exported, deliver
from railwright.files import absolute, display
from railwright.planning.records import Planned
from railwright.run.plan import plan_design
from railwright.run.workload import ProgressCallback

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class ExportedFiles(CommandResult[Exported], list[Path]):
    """The list of the paths that were written. The frame has a row per file, with what became of it."""

    def __init__(self, record: Exported, target: str) -> None:
        super().__init__(record)
        self.extend(record.files)
        self._target = target

    @property
    def removed(self) -> list[Path]:
        """The files of an earlier export that the design no longer has."""
        return self._record.removed

    @property
    def kept(self) -> list[Path]:
        """Copies of the edited files that were replaced."""
        return self._record.kept

    @property
    def left(self) -> list[Path]:
        """Other exports' files, and edited ones that the design no longer has."""
        return self._record.left

    def _rows(self) -> Rows:
        return [{"file": display(path), "status": status} for status, path in self._record.statuses()]

    def to_page(self) -> "Page":
        from railwright.report.pages.exported import exported_page

        return exported_page(self._target, self._record)


@checked
def export(
    design: DesignLike,
    target: str,
    out: str | PurePath,
    *,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> ExportedFiles:
    """Write a target's files, such as `sonic` or `cables`, into the folder `out`: all or none. Other files stay."""
    target_named(target)  # before the planning, so that a slip costs no time
    with monitored(progress, cancel) as report:
        report("Planning", 0)
        return export_planned(plan_design(loaded(design)), target, Path(out), report)


def export_planned(planned: Planned, target: str, folder: Path, progress: ProgressCallback) -> ExportedFiles:
    generate, target = target_named(target), target.lower()
    progress(f"Generating {target}", 0)
    inputs = input_files(planned.blueprint.design)
    record = deliver(target, generate(planned), absolute(folder), inputs, planned.findings, progress)
    return ExportedFiles(record, target)
