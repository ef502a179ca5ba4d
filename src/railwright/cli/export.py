"""`railwright export`."""

from pathlib import Path
from typing import Annotated

import typer

import railwright
from railwright.cli.completion import TARGETS_BY_USE, targets
from railwright.cli.options import DesignFiles, JsonOption, SetOption
from railwright.cli.output import console, named, print_json
from railwright.errors import InputError

_TARGETS = " ".join(f"{use}: {', '.join(names)}." for use, names in TARGETS_BY_USE.items())


def export(
    files: DesignFiles,
    target: Annotated[str, typer.Option("--target", metavar="TARGET", help=_TARGETS, autocompletion=targets)],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder. Your own files in it stay.")],
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write switch and host configs, or lists to order and cable by."""
    from railwright.exporters import target_named
    from railwright.exporters.base import CANNOT_EXPRESS, TO_SUPPLY
    from railwright.files import display
    from railwright.report.terminal import print_sections
    from railwright.results.page.blocks import Findings, Section, Sentences

    try:
        target_named(target)
    except InputError as error:
        raise InputError(error.cause, place="--target") from None
    done = railwright.plan(railwright.load(*files, set=assignments or ())).export(target, out)
    written, removed = list(map(display, done)), list(map(display, done.removed))
    if as_json:
        findings = [finding.model_dump(mode="json") for finding in done.findings]
        kept, left = list(map(display, done.kept)), list(map(display, done.left))
        print_json({"files": written, "removed": removed, "kept": kept, "left": left, "findings": findings})
        return
    headings, sections = {CANNOT_EXPRESS: "Not in these files", TO_SUPPLY: "For the site to supply"}, []
    for rule, heading in headings.items():
        if sentences := [finding.message for finding in done.findings if finding.rule == rule]:
            sections.append(Section(heading, "", [Sentences(sentences)]))
    if others := [finding for finding in done.findings if finding.rule not in headings]:
        sections.append(Section("Findings", "", [Findings(others)]))
    print_sections(sections, console())
    if removed:
        print(f"Removed {named(removed)}, which the design no longer has")
    print(f"Wrote {named(written)}")
