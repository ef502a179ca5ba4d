"""The page of an export."""

from railwright.exporters.base import CANNOT_EXPRESS, TO_SUPPLY
from railwright.exporters.delivery import Exported
from railwright.files import display
from railwright.results.page.blocks import Column, Findings, Page, Section, Sentences, Table
from railwright.wording import counted, listed

_HEADINGS = {CANNOT_EXPRESS: "Not in these files", TO_SUPPLY: "For the site to supply"}


def exported_page(target: str, exported: Exported) -> Page:
    sections = []
    for rule, heading in _HEADINGS.items():
        if sentences := [finding.message for finding in exported.findings if finding.rule == rule]:
            sections.append(Section(heading, "", [Sentences(sentences)]))
    if others := [finding for finding in exported.findings if finding.rule not in _HEADINGS]:
        sections.append(Section("Findings", "", [Findings(others)]))
    rows = [(display(path), status) for status, path in exported.statuses()]
    sections.append(Section("Files", "", [Table([Column("file"), Column("status")], rows, in_terminal=False)]))
    removed = listed(map(display, exported.removed), most=3)
    return Page(
        title=f"{counted(len(exported.files), 'file')} for {target}",
        subtitle=f"In {display(exported.files[0].parent)}" if exported.files else "",
        sections=sections,
        footer=f"Removed {removed}, which the design no longer has" if removed else "",
    )
