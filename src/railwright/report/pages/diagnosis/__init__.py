"""The page of a diagnosis. Each kind of evidence has a `View`, registered in `VIEWS`."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from railwright.operations.diagnosing.base import Diagnosis
from railwright.report.pages.diagnosis import burn_in, logs, telemetry
from railwright.report.pages.heading import cannot_see_section, design_section, run_footer
from railwright.results.page.blocks import Findings, Page, Section


class View(NamedTuple):
    """Both functions take the kind's own subclass of `Diagnosis`."""

    heading: Callable[[Any], tuple[str, str]]
    sections: Callable[[Any], Iterator[Section]]


VIEWS = {
    "logs": View(logs.heading, logs.sections),
    "telemetry": View(telemetry.heading, telemetry.sections),
    "burn_in": View(burn_in.heading, burn_in.sections),
}


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    view = VIEWS[diagnosis.kind]
    run = diagnosis.run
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
