"""`audit`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.answer import Answer
from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, frame, loaded
from railwright.devices.audit.record import Audited, ChangedLine, DeviceFacts, DeviceFinding
from railwright.files import absolute, write_text
from railwright.operations.auditing.run import audit_files
from railwright.report.sarif import check_sarif_destination, sarif_text
from railwright.run.workload import ProgressCallback

if TYPE_CHECKING:
    import pandas

    from railwright.results.page.blocks import Page


class Audit(Answer[Audited]):
    """What `audit` found. Printing it gives the terminal summary, and a notebook shows the report."""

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

    def to_frame(self) -> "pandas.DataFrame":
        """The findings."""
        return frame(self.to_dict()["findings"])

    @checked
    def save_sarif(self, path: str | PurePath) -> None:
        """An existing file is replaced only if it is a SARIF log."""
        destination = absolute(Path(path))
        check_sarif_destination(destination)
        write_text(destination, sarif_text(self._record))

    def _page(self) -> "Page":
        from railwright.report.pages.audit import audit_page

        return audit_page(self._record)


@checked
def audit(
    *paths: str | PurePath,
    design: DesignLike | None = None,
    baseline: str | PurePath | Sequence[str | PurePath] = (),
    workloads: str | Sequence[str] = (),
    simulate: bool = True,
    progress: ProgressCallback | None = None,
) -> Audit:
    """Check switches' configs and hosts' RoCE settings, in files or folders.

    A design supplies the site's policy. If it has a cluster, the configs are compared with it, and the differences are
    simulated on the named workloads, or all, unless `simulate` is false.

    With a baseline, which is the configs before a change, the findings are only those that the change has brought.
    """
    site = loaded({} if design is None else design)
    earlier = [baseline] if isinstance(baseline, str | PurePath) else baseline
    return Audit(audit_files(list(map(Path, paths)), site, simulate, progress, workloads, list(map(Path, earlier))))
