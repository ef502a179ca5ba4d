"""What `railwright import` shows. It is not among the public names."""

from railwright.api.shown import Shown
from railwright.operations.importing.result import Imported
from railwright.report.pages.imported import imported_page
from railwright.results.page.blocks import Page


class ImportedFabric(Shown):
    def __init__(self, imported: Imported) -> None:
        self._imported = imported

    def _page(self) -> Page:
        return imported_page(self._imported)
