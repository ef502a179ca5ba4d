"""What each kind of evidence is given, and what it must produce."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field

from railwright.caller import argument, option
from railwright.design import Design
from railwright.errors import InputError
from railwright.files import display, require_file
from railwright.files.text import read_opening
from railwright.results.outcome import Run
from railwright.results.records import Finding, Record, Severity
from railwright.run.workload import ProgressCallback, no_progress


class Thresholds(NamedTuple):
    """Shares of the expected bandwidth."""

    warning: float = 0.85
    error: float = 0.65
    given: bool = False

    @classmethod
    def of(cls, warning: float | None, error: float | None) -> Self:
        """One that is left out gives way to the other."""
        usual, given = cls(), (warning, error) != (None, None)
        warning = max(usual.warning, error or 0) if warning is None else warning
        error = min(usual.error, warning) if error is None else error
        if error > warning:
            raise InputError(
                f"{error:.0%} is above the {warning:.0%} of {argument('warn_below')}.", place=option("error_below")
            )
        return cls(warning, error, given)

    def severity(self, efficiency: float) -> Severity | None:
        return "error" if efficiency < self.error else "warning" if efficiency < self.warning else None


@dataclass(frozen=True)
class Case:
    paths: Sequence[Path]
    """Absolute, and all of one kind."""
    design: Design
    thresholds: Thresholds = Thresholds()  # noqa: RUF009
    watch: ProgressCallback = no_progress


class Diagnosis(Record):
    """Each kind adds its own keys."""

    version: Literal[1] = 1
    kind: str
    """Also the name of the module in `report/pages/diagnosis` that draws it."""
    findings: list[Finding]
    cannot_see: list[str]
    design: dict[str, Any] = Field(default_factory=dict)
    """Like `run`, filled in by `diagnose`."""
    run: Run | None = None


class Kind(NamedTuple):
    what: str
    """Completes "diagnose reads …"."""
    recognises: Callable[[Path, str], bool]
    """From the path and how the file begins. A folder begins with nothing."""
    diagnose: Callable[[Case], Diagnosis]
    uses_thresholds: bool = True


def start_of(path: Path) -> str:
    """Enough of a file to tell its kind."""
    if not require_file(path).is_file():
        raise InputError("can be read only once, as a pipe. Save it to a file first.", place=display(path))
    return read_opening(path)
