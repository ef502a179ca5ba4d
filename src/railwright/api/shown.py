"""What the answers to all questions can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from railwright.api.arguments import checked
from railwright.design import Design, load
from railwright.extras import import_extra
from railwright.files import absolute, write_text

if TYPE_CHECKING:
    import pandas

    from railwright.results.page.blocks import Page

DesignLike = Design | str | PurePath | Mapping[str, Any]
"""A design, or what `load` makes one from."""


def loaded(design: DesignLike) -> Design:
    return design if isinstance(design, Design) else load(design)


class Shown(ABC):
    @abstractmethod
    def _page(self) -> "Page":
        """The content of the terminal summary and the report, before it is laid out as either. `cli` prints it."""

    @checked
    def save_report(self, path: str | PurePath) -> None:
        """Write one HTML file that works offline. An existing file is replaced only if it is a web page."""
        from railwright.report.html import check_destination, page_html

        destination = absolute(Path(path))
        check_destination(destination)
        write_text(destination, page_html(self._page()))

    def __repr__(self) -> str:
        from railwright.report.terminal import page_text

        return page_text(self._page())

    def _repr_html_(self) -> str:
        from railwright.report.html import embedded_html

        return embedded_html(self._page())


def frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    return import_extra("pandas", needed_by="to_frame", extra="pandas").json_normalize(rows)
