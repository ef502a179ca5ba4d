"""What each kind of evidence is given, and what it must produce."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, SerializeAsAny, field_serializer

from railwright.caller import argument, option
from railwright.design import Design
from railwright.errors import InputError
from railwright.fabric.network import Fabric
from railwright.formats.hostlist import NodeList
from railwright.operations.diagnosing.findings import DiagnosisFinding
from railwright.operations.diagnosing.inputs import EvidenceFile
from railwright.operations.diagnosing.locator import Locator
from railwright.results.outcome import Run
from railwright.results.records import Record, Severity
from railwright.run.workload import ProgressCallback, fabric_of, no_progress


class Thresholds(NamedTuple):
    """Shares of the expected bandwidth."""

    warning: float = 0.85
    error: float = 0.65
    given: bool = False

    @classmethod
    def of(cls, warning: float | None, error: float | None) -> Self:
        """A threshold that is not given takes its default, moved if need be to stay consistent with the other."""
        default = cls()
        given = warning is not None or error is not None
        if warning is None:
            warning = max(default.warning, error or 0)
        if error is None:
            error = min(default.error, warning)
        if error > warning:
            raise InputError(
                f"{error:.0%} is above the {warning:.0%} of {argument('warn_below')}.", place=option("error_below")
            )
        return cls(warning, error, given)

    def severity(self, efficiency: float) -> Severity | None:
        if efficiency < self.error:
            return "error"
        return "warning" if efficiency < self.warning else None


@dataclass(frozen=True)
class DiagnosisRequest:
    paths: Sequence[Path]
    """Absolute files and folders, as they were given."""
    design: Design | None = None
    thresholds: Thresholds = Thresholds()  # noqa: RUF009
    progress: ProgressCallback = no_progress
    nodes: NodeList | None = None
    baseline: Sequence[Path] = ()
    """The steps of a good run."""
    workloads: Sequence[str] = ()
    """Those of the design that the job may be."""
    unread: dict[Path, InputError] = field(default_factory=dict, init=False)

    @cached_property
    def fabric(self) -> Fabric:
        """Only with a design."""
        assert self.design
        return fabric_of(self.design)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.design, self.fabric if self.design else None, self.nodes)

    @contextmanager
    def reading(self, *paths: Path) -> Iterator[None]:
        """If these files are refused they are reported as not read, and the diagnosis goes on without them."""
        try:
            yield
        except InputError as error:
            for path in paths:
                self.unread.setdefault(path, error)


class FileRead(Record):
    file: str
    kinds: list[str]
    error: str | None
    """Why it was not read."""


class Diagnosis(Record):
    """Each kind adds its own keys. That of several kinds is `mixed`, and has theirs in `parts`."""

    version: Literal[1] = 1
    kind: str
    """Its name in `KINDS`."""
    findings: Sequence[SerializeAsAny[DiagnosisFinding]]
    cannot_see: list[str]
    clean: str | None = Field(None, exclude=True)
    """What its files show to be well with the network, if they could have shown a fault: "64 links count no errors"."""
    clears_network: bool = Field(False, exclude=True)
    """Whether `clean` rules the network out: it holds for all of it, or shows the cause to lie elsewhere."""

    # Filled in by `diagnose`.
    parts: "dict[str, Diagnosis]" = Field(default_factory=dict)
    files: list[FileRead] = Field(default_factory=list)
    design: dict[str, Any] = Field(default_factory=dict)
    run: Run | None = None

    @field_serializer("parts")
    def _own_keys(self, parts: "dict[str, Diagnosis]") -> dict[str, dict[str, Any]]:
        return {kind: part.model_dump(mode="json", exclude=set(Diagnosis.model_fields)) for kind, part in parts.items()}


class EvidenceKind(NamedTuple):
    what: str
    """Completes "this file is …"."""
    recognises: Callable[[EvidenceFile], bool]
    diagnose: Callable[[DiagnosisRequest, Sequence[Path]], Diagnosis]
    """Gets all of its files at once."""
    uses_thresholds: bool = False
    needs_design: bool = False
    in_job_output: bool = False
    """It is lines among others in what a job prints, so one file may go to several such kinds."""
