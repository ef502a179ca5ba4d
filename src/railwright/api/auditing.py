"""`audit`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.arguments import DesignLike, Paths, checked, loaded, path_list
from railwright.api.result import CommandResult, Rows
from railwright.caller import argument, by_caller, option
from railwright.cancellation import CancelEvent, monitored
from railwright.devices.audit.record import Audited, ChangedLine, DeviceFacts, DeviceFinding
from railwright.errors import InputError
from railwright.files import absolute, write_text
from railwright.operations.auditing.run import audit_files
from railwright.report.sarif import check_sarif_destination, sarif_text
from railwright.run.workload import ProgressCallback

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class Audit(CommandResult[Audited]):
    """What `audit` found. The frame has the findings."""

    @property
    def findings(self) -> Sequence[DeviceFinding]:
        """Those not waived, the most severe first. Their attributes are the keys of the JSON document."""
        return self._record.findings

    @property
    def existing(self) -> Sequence[DeviceFinding]:
        """The findings that the baseline had too."""
        return self._record.existing or []

    @property
    def changes(self) -> Sequence[ChangedLine]:
        """Every line that differs from the baseline, or else from the design."""
        return self._record.changes

    @property
    def devices(self) -> Sequence[DeviceFacts]:
        return self._record.devices

    def _rows(self) -> Rows:
        return [each.model_dump(mode="json") for each in self._record.findings]

    @checked
    def save_sarif(self, path: str | PurePath) -> None:
        """An existing file is replaced only if it is a SARIF log."""
        destination = absolute(Path(path))
        check_sarif_destination(destination)
        write_text(destination, sarif_text(self._record))

    def to_page(self) -> "Page":
        from railwright.report.pages.audit import audit_page

        return audit_page(self._record)


@checked
def audit(
    *paths: Paths,
    design: "DesignLike | None" = None,
    baseline: Paths = (),
    workloads: str | Sequence[str] = (),
    simulate: bool = True,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> Audit:
    """Check switches' configs and hosts' RoCE settings, in files or folders.

    A design supplies the site's policy. If it has a cluster, the configs are compared with it, and the differences are
    simulated on the named workloads, or all, unless `simulate` is false.

    With a baseline, which is the configs before a change, the findings are only those that the change has brought.
    """
    if workloads and (design is None or not simulate):
        simulating = by_caller("and `simulate=True`", "without --no-simulate")
        cause = f"chooses what is simulated, so it needs {argument('design')} {simulating}."
        raise InputError(cause, place=option("workloads"))
    with monitored(progress, cancel) as report:
        site = loaded({} if design is None else design)
        return Audit(audit_files(path_list(*paths), site, simulate, report, workloads, path_list(baseline)))
