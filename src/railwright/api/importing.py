"""`import_fabric`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, Paths, checked, loaded, path_list
from railwright.api.result import CommandResult, Rows
from railwright.caller import argument, option
from railwright.cancellation import CancelEvent, monitored
from railwright.errors import InputError
from railwright.files import absolute
from railwright.operations.importing.result import Comparison, Imported
from railwright.operations.importing.run import ImportRequest, import_files
from railwright.run.workload import ProgressCallback
from railwright.units import parse_speed

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class ImportedFabric(CommandResult[Imported]):
    """What `import_fabric` found. The frame has a row per pair of tiers and speed, with its links."""

    def __init__(self, record: Imported) -> None:
        super().__init__(record)
        self._files = list(map(absolute, record.files))

    @property
    def files(self) -> Sequence[Path]:
        """Those written to `out`. The first is the design."""
        return self._files

    @property
    def plan(self) -> Comparison | None:
        """How the fabric differs from the design, if one was given."""
        return self._record.plan

    def _rows(self) -> Rows:
        return [each.model_dump() for each in self._record.links_by_speed]

    def to_page(self) -> "Page":
        from railwright.report.pages.imported import imported_page

        return imported_page(self._record)


@checked
def import_fabric(
    *paths: Paths,
    out: str | PurePath | None = None,
    design: "DesignLike | None" = None,
    hosts: str | None = None,
    speed: float | str | None = None,
    force: bool = False,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> ImportedFabric:
    """Read ibnetdiscover's output, LLDP neighbours, a cabling sheet or a simulator's topology, and check its cabling.

    `out` is a folder for a design of the fabric, in which `force` replaces even edited files. `design` is the plan to
    compare with. `hosts` is a pattern for the servers' names, and `speed` that of links for which the files give none.
    """
    if force and out is None:
        raise InputError(f"replaces files, so it needs {argument('out')}", place=option("force"))
    with monitored(progress, cancel) as report:
        report("Reading the fabric", 0)
        folder = None if out is None else Path(out)
        plan = None if design is None else loaded(design)
        request = ImportRequest(path_list(*paths), folder, plan, hosts, _speed_bps(speed), force)
        return ImportedFabric(import_files(request, report))


def _speed_bps(speed: float | str | None) -> float | None:
    if speed is None:
        return None
    try:
        bps = parse_speed(speed)
    except ValueError as error:
        raise InputError(str(error), place=option("speed")) from None
    if not 1e3 <= bps <= 1e18:
        raise InputError(f"{speed} is not a link's speed. Use one such as 400G.", place=option("speed"))
    return bps
