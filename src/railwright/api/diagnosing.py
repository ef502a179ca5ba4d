"""`diagnose`."""

from typing import TYPE_CHECKING, Any

from railwright.api.arguments import DesignLike, Paths, checked, loaded, path_list
from railwright.api.result import CommandResult, Rows
from railwright.caller import argument, by_caller, option
from railwright.cancellation import CancelEvent, monitored
from railwright.errors import InputError
from railwright.files import absolute
from railwright.operations.diagnosing import kinds
from railwright.operations.diagnosing.base import Diagnosis, DiagnosisRequest, Thresholds
from railwright.run.workload import ProgressCallback

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class DiagnosisResult(CommandResult[Diagnosis]):
    """What `diagnose` found. The frame has a row per test, or for port counters per event."""

    def __getattr__(self, key: str) -> Any:
        """The keys of the JSON document, which depend on its `kind`."""
        if key.startswith("_") or key not in type(self._record).model_fields:
            raise AttributeError(f"this diagnosis has no attribute {key!r}")
        return getattr(self._record, key)

    def _rows(self) -> Rows:
        document = self.to_dict()
        rows: Rows = document["tests"] if "tests" in document else document["events"]
        return rows

    def to_page(self) -> "Page":
        from railwright.report.pages.diagnosis import diagnosis_page

        return diagnosis_page(self._record)


@checked
def diagnose(
    *paths: Paths,
    design: "DesignLike | None" = None,
    warn_below: float | str | None = None,
    error_below: float | str | None = None,
    progress: ProgressCallback | None = None,
    cancel: CancelEvent | None = None,
) -> DiagnosisResult:
    """Find out why a cluster is slower than its design: from nccl-tests' logs, a burn-in's folder or port counters.

    `warn_below` and `error_below` are shares of the expected bandwidth, by default 0.85 and 0.65.
    """
    if design is None:
        importing = by_caller("import_fabric(..., out=DIR)", "railwright import --out DIR")
        raise InputError(
            f"give the cluster with {argument('design')}. If it has no design file, `{importing}` writes one from "
            "LLDP, ibnetdiscover or a cabling sheet."
        )
    thresholds = Thresholds.of(_share(warn_below, "warn_below"), _share(error_below, "error_below"))
    with monitored(progress, cancel) as report:
        report("Reading the evidence", 0)
        request = DiagnosisRequest([absolute(path) for path in path_list(*paths)], loaded(design), thresholds, report)
        return DiagnosisResult(kinds.diagnose(request))


def _share(given: float | str | None, name: str) -> float | None:
    """85%, 85 and 0.85 are the same."""
    if given is None:
        return None
    text = str(given).strip()
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise InputError(f"{text[:40]!r} is not a share from 0 to 100%, such as 85%.", place=option(name))
    return value / 100 if "%" in text or value > 1 else value
