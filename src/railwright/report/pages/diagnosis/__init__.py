"""The page of a diagnosis. Each kind of evidence has a module of its name, with `heading` and `sections`."""

from importlib import import_module

from railwright.report.document import Findings, Page, Section, Sentences
from railwright.report.pages.heading import design_section
from railwright.study.diagnosing.base import Diagnosis
from railwright.units import format_seconds


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    view, run = import_module(f"{__name__}.{diagnosis.kind}"), diagnosis.run
    title, subtitle = view.heading(diagnosis)
    return Page(
        title=title,
        subtitle=subtitle,
        sections=[
            Section("Findings", "", [Findings(diagnosis.findings)], verdict=True),
            *view.sections(diagnosis),
            Section("What this cannot see", "", [Sentences(diagnosis.cannot_see)]),
            design_section(diagnosis.design),
        ],
        footer=f"Diagnosed in {format_seconds(run.wall_s)} by Railwright {run.railwright}." if run else "",
    )
