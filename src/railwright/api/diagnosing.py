"""What `railwright diagnose` shows. It is not among the public names."""

from railwright.api.shown import Shown
from railwright.operations.diagnosing.base import Diagnosis
from railwright.report.pages.diagnosis import diagnosis_page
from railwright.results.page.blocks import Page


class Diagnosed(Shown):
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis

    def _page(self) -> Page:
        return diagnosis_page(self._diagnosis)
