"""`audit`."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, Shown, frame, loaded
from railwright.devices.audit.record import Audited, DeviceFacts, DeviceFinding
from railwright.files import absolute, write_text
from railwright.report.sarif import check_sarif_destination, sarif_text
from railwright.run.workload import Watcher
from railwright.study.auditing.run import audit_files

if TYPE_CHECKING:
    import pandas

    from railwright.report.document import Page


class Audit(Shown):
    """What `audit` found. Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, audited: Audited) -> None:
        self._audited = audited

    @property
    def findings(self) -> Sequence[DeviceFinding]:
        """Those not waived, the most severe first. Their attributes are the keys of the JSON document."""
        return self._audited.findings

    @property
    def devices(self) -> Sequence[DeviceFacts]:
        return self._audited.devices

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._audited.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """The findings."""
        return frame(self.to_dict()["findings"])

    @checked
    def save_sarif(self, path: str | PurePath) -> None:
        """An existing file is replaced only if it is a SARIF log."""
        destination = absolute(Path(path))
        check_sarif_destination(destination)
        write_text(destination, sarif_text(self._audited))

    def _page(self) -> "Page":
        from railwright.report.pages.audit import audit_page

        return audit_page(self._audited)


@checked
def audit(
    *paths: str | PurePath,
    design: DesignLike | None = None,
    workloads: str | Sequence[str] = (),
    simulate: bool = True,
    progress: Watcher | None = None,
) -> Audit:
    """Check switches' configs and hosts' RoCE settings, in files or folders.

    A design supplies the site's policy. If it has a cluster, the configs are compared with it, and the differences are
    simulated on the named workloads, or all, unless `simulate` is false.
    """
    site = loaded({} if design is None else design)
    return Audit(audit_files(list(map(Path, paths)), site, simulate, progress, workloads))
