"""An answer whose JSON document is one record."""

from collections.abc import Sequence
from typing import Any, Generic, Protocol, TypeVar

from railwright.api.shown import Shown
from railwright.results.records import Finding


class _Document(Protocol):
    @property
    def findings(self) -> Sequence[Finding]: ...

    def model_dump(self, *, mode: str) -> dict[str, Any]: ...


_Record = TypeVar("_Record", bound=_Document)


class Answer(Shown, Generic[_Record]):
    def __init__(self, record: _Record) -> None:
        self._record = record

    @property
    def findings(self) -> Sequence[Finding]:
        """The most severe first."""
        return self._record.findings

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON document."""
        return self._record.model_dump(mode="json")
