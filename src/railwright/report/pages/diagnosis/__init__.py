"""The page of a diagnosis. Each kind of evidence has a module of its name, with `heading` and `sections`."""

from importlib import import_module

from railwright.operations.diagnosing.base import Diagnosis
from railwright.report.pages.heading import cannot_see_section, design_section, run_footer
from railwright.results.page.blocks import Findings, Page, Section


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    view, run = import_module(f"{__name__}.{diagnosis.kind}"), diagnosis.run
    title, subtitle = view.heading(diagnosis)
    return Page(
        title=title,
        subtitle=subtitle,
        sections=[
            Section("Findings", "", [Findings(diagnosis.findings)], verdict=True),
            *view.sections(diagnosis),
            cannot_see_section(diagnosis.cannot_see),
            design_section(diagnosis.design),
        ],
        footer=run_footer("Diagnosed", run) if run else "",
    )
