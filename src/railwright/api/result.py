"""What the results of all public functions can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from railwright.api.arguments import checked
from railwright.extras import import_extra
from railwright.files import absolute, write_text

if TYPE_CHECKING:
    import pandas

    from railwright.results.page.blocks import Page
    from railwright.results.records import Finding

Rows = list[dict[str, Any]]


class _Document(Protocol):
    @property
    def findings(self) -> Sequence["Finding"]: ...

    def model_dump(self, *, mode: str) -> dict[str, Any]: ...


_Record = TypeVar("_Record", bound=_Document)


class CommandResult(ABC, Generic[_Record]):
    """Printing it gives the terminal summary, and a notebook shows the report."""

    def __init__(self, record: _Record) -> None:
        self._record = record

    @property
    def findings(self) -> Sequence["Finding"]:
        """The most severe first."""
        return self._record.findings

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON document."""
        return self._record.model_dump(mode="json")

    def to_frame(self) -> "pandas.DataFrame":
        """The rows that the class names. Nested keys are joined with dots."""
        return import_extra("pandas", needed_by="to_frame", extra="pandas").json_normalize(self._rows())

    @abstractmethod
    def _rows(self) -> Rows: ...

    @abstractmethod
    def to_page(self) -> "Page":
        """The content of the terminal summary and the report, before it is laid out as either."""

    @checked
    def save_report(self, path: str | PurePath) -> None:
        """Write one HTML file that works offline. An existing file is replaced only if it is a web page."""
        from railwright.report.html import check_destination, page_html

        destination = absolute(Path(path))
        check_destination(destination)
        write_text(destination, page_html(self.to_page()))

    def __repr__(self) -> str:
        from railwright.report.terminal import page_text

        return page_text(self.to_page())

    def _repr_html_(self) -> str:
        from railwright.report.html import embedded_html

        return embedded_html(self.to_page())
