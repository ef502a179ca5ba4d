"""What the app asks of the public functions. Each job runs in a process of its own, and its answer is plain data."""

import base64
import io
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import railwright
from railwright.app.advice import actions_for
from railwright.app.document import Document
from railwright.design import Design
from railwright.design.assignments import key_part
from railwright.report.html import block_html, page_html, sections_html
from railwright.report.pages.uncertainty import shown_intervals
from railwright.results.page.blocks import Block, Changes, Findings, Page, Section
from railwright.results.records import Finding, WorkloadResult
from railwright.results.words import dollars
from railwright.units import format_seconds, format_watts

Answer = dict[str, Any]
REPORTS = ("simulation-report", "plan-report")
_NO_WORKLOAD = "This design has no workload. Choose a kind in the form to see its time."
_FIRST_ANSWER = {
    "simulation.engine": "flow",
    "simulation.what_if": False,
    "simulation.poll_interval": None,
    "simulation.rank_failures": None,
}


@dataclass(frozen=True)
class Work:
    progress: Callable[[str, float], None]
    preview: Callable[[Answer], None]
    """Sends a part of the answer ahead of the rest."""
    scratch: Path
    """A folder that goes when the job ends. It holds the uploaded files."""


def plan(work: Work, document: Document) -> Answer:
    design = document.load()
    planned = railwright.plan(design, progress=work.progress)
    low, high = map(dollars, planned.to_dict()["cost_range_usd"])
    page = planned.to_page()
    return {
        "tiles": [
            _tile("network cost", dollars(planned.cost_usd), planned.cost_usd, f"{low} to {high}"),
            _tile("network power", format_watts(planned.power_w), planned.power_w),
        ],
        "title": f"{page.title}: {page.subtitle}",
        "findings": list(_findings(planned.findings, design)),
        "page": sections_html(_without_findings(page)),
    }


def simulate(work: Work, document: Document, is_first: bool) -> Answer:
    """The first answer comes from the flow engine, and is refined by the design's own settings.

    What the Overview shows goes ahead as a preview, and the answer adds the pages.
    """
    design = document.load()
    if not design.workloads:
        work.preview({"tiles": [], "findings": [], "loads": {}, "is_final": True})
        return {"changes": "", "page": f'<p class="status">{_NO_WORKLOAD}</p>'}
    ran = design.changed(_FIRST_ANSWER) if is_first else design
    is_final = ran == design
    result = railwright.simulate(ran, progress=work.progress, hash_spread=is_final)
    workloads = result.workloads
    overview = {
        "tiles": [tile for name, each in workloads.items() for tile in _workload_tiles(name, each, len(workloads))],
        "findings": list(_findings(result.findings, design)),
        "loads": {name: each.fabric_load.detached() for name, each in workloads.items() if each.bytes},
        "is_final": is_final,
    }
    work.preview(overview)
    page = result.to_page()
    return {
        "changes": sections_html(list(_changes(page))),
        "page": sections_html(_without_findings(page)),
        "note": page.footer,
    }


def compare(work: Work, documents: Mapping[str, Document]) -> Answer:
    designs = {name: each.load() for name, each in documents.items()}
    return _shown(railwright.compare(designs, progress=work.progress).to_page())


def check_files(work: Work, command: str, document: Document | None) -> Answer:
    design = document.load() if document else None
    os.chdir(work.scratch)  # So that findings name the files as they were dropped.
    files = sorted(Path().iterdir())
    run = railwright.audit if command == "audit" else railwright.diagnose
    return _shown(run(*files, design=design, progress=work.progress).to_page())


def download(work: Work, document: Document, target: str) -> Answer:
    """`target` is one of `export`'s, or a report."""
    design, stem = document.load(), Path(document.name).stem
    if target in REPORTS:
        run = railwright.plan if target == "plan-report" else railwright.simulate
        return _file(f"{stem}-{target}.html", page_html(run(design, progress=work.progress).to_page()).encode())
    exported = railwright.export(design, target, work.scratch, progress=work.progress)
    notes = sections_html([Section(f"About the {target} files", "", [Findings(exported.findings)])])
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in exported:
            archive.write(path, path.relative_to(work.scratch))
    return _file(f"{stem}-{target}.zip", content.getvalue()) | {"page": notes if exported.findings else ""}


def _file(name: str, content: bytes) -> Answer:
    return {"name": name, "content": base64.b64encode(content).decode()}


def _shown(page: Page) -> Answer:
    return {"title": f"{page.title}: {page.subtitle}", "page": sections_html(page.sections)}


def _tile(label: str, value: str, number: float, interval: str = "") -> Answer:
    """`number` is what a change is measured by, and less is better."""
    return {"label": label, "value": value, "number": number, "interval": interval}


def _workload_tiles(name: str, result: WorkloadResult, workloads: int) -> Iterator[Answer]:
    own = f"{key_part(name)}: " if workloads > 1 else ""
    if times := [each for each in shown_intervals(result) if not each.headline.is_rate]:
        for headline, low, value, high in times[: 2 if workloads == 1 else 1]:
            yield _tile(f"{own}{headline.label}", value, headline.value, f"{low} to {high}")
    else:
        what, time_s = result.timed
        bar = result.measured_cases and result.measured_cases.factor
        interval = f"{format_seconds(time_s / bar)} to {format_seconds(time_s * bar)}" if bar else ""
        yield _tile(f"{own}{what}", format_seconds(time_s), time_s, interval)
    if cost := result.failures:
        bound = "at least, as flows have no queues" if cost.unseen else ""
        yield _tile(f"{own}cost of the failures", f"{cost.slowdown - 1:+z.1%}", cost.slowdown, bound)


def _findings(findings: Sequence[Finding], design: Design) -> Iterator[Answer]:
    """One by one, since a plan and a simulation have some in common."""
    for each in findings:
        block = Findings([each], actions=[actions_for(each, design)])
        yield {"rule": each.rule, "message": each.message, "severity": each.severity, "html": block_html(block)}


def _without_findings(page: Page) -> list[Section]:
    return [section for section in page.sections if not section.verdict]


def _changes(page: Page) -> Iterator[Section]:
    for section in page.sections:
        blocks: list[Block] = [replace(each, title="") for each in section.blocks if isinstance(each, Changes)]
        if blocks:
            yield Section("What to change", f"in {section.title}", blocks)
