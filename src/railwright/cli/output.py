"""What every command prints in the same way: JSON, and text without markup."""

import errno
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from railwright.errors import InputError
from railwright.report.printable import printable

if TYPE_CHECKING:
    from rich.console import Console

    from railwright.api.shown import Shown
    from railwright.design import Design
    from railwright.results.page.blocks import Page

JSON_VERSION = 1
_MOST_NAMED = 4


def print_json(document: Mapping[str, Any]) -> None:
    """Print a command's result, with the `version` and `findings` that every document has."""
    print(json.dumps({"version": JSON_VERSION, "findings": [], **document}, indent=2, allow_nan=False))


def console() -> "Console":
    """Standard output, on which text such as [red] stays text."""
    from rich.console import Console

    class Passing(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError(errno.EPIPE, "")  # for `endings`

    return Passing(markup=False, highlight=False, emoji=False)


def check_report(report: Path | None, design: "Design | None", out: Path | None = None) -> None:
    """Before the work, so that a bad path costs no time. It may lie in `out`, a folder that the command makes."""
    if report and not (report.parent == out and not report.parent.exists()):
        from railwright.design.origin import input_files
        from railwright.files import absolute
        from railwright.report.html import check_destination

        check_destination(absolute(report), input_files(design) if design else ())


def same_file(path: Path, other: Path | None) -> bool:
    from railwright.files import absolute

    return other is not None and os.path.realpath(absolute(path)) == os.path.realpath(absolute(other))


def check_apart_from_report(path: Path, report: Path | None, option: str, example: str) -> None:
    if same_file(path, report):
        raise InputError(f"names the same file as --report. Use another name, such as {example}.", place=option)


def named(paths: list[str]) -> str:
    return printable(", ".join(paths) if len(paths) <= _MOST_NAMED else f"{paths[0]} and {len(paths) - 1:,} more files")


def show(result: "Shown", report: Path | None, content: "dict[str, Any] | Page", *also: Path | None) -> None:
    """Write the report, if one is asked for, and print the JSON document or the summary."""
    if report:
        result.save_report(report)
    if isinstance(content, dict):
        print_json(content)
    else:
        from railwright.report.terminal import print_page

        print_page(content, console())
        if written := [str(path) for path in (report, *also) if path]:
            print(f"Wrote {named(written)}")
