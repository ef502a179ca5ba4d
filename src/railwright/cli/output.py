"""What every command prints in the same way: JSON, and text without markup."""

import errno
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from railwright.errors import InputError
from railwright.files import absolute, display
from railwright.report.printable import printable

if TYPE_CHECKING:
    from rich.console import Console

    from railwright.api.result import CommandResult
    from railwright.design import Design

_MOST_NAMED = 4


def _console() -> "Console":
    """Standard output, on which text such as [red] stays text."""
    from rich.console import Console

    class Passing(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError(errno.EPIPE, "")  # for `exit_status`

    return Passing(markup=False, highlight=False, emoji=False)


def check_report(report: Path | None, design: "Design | None", out: Path | None = None) -> None:
    """Before the work, so that a bad path costs no time. It may lie in `out`, a folder that the command makes."""
    if report and not (report.parent == out and not report.parent.exists()):
        from railwright.design.origin import input_files
        from railwright.report.html import check_destination

        check_destination(absolute(report), input_files(design) if design else ())


def same_file(path: Path, other: Path | None) -> bool:
    return other is not None and os.path.realpath(absolute(path)) == os.path.realpath(absolute(other))


def check_apart_from_report(path: Path, report: Path | None, option: str, example: str) -> None:
    if same_file(path, report):
        raise InputError(f"names the same file as --report. Use another name, such as {example}.", place=option)


def _named(paths: list[str]) -> str:
    return printable(", ".join(paths) if len(paths) <= _MOST_NAMED else f"{paths[0]} and {len(paths) - 1:,} more files")


def show(
    result: "CommandResult[Any]", report: Path | None, as_json: bool, *written: Path | None, **detail: bool
) -> None:
    """Write the report, if one is asked for, and print the JSON document or the summary, with the given detail."""
    if report:
        result.save_report(report)
    if as_json:
        print(json.dumps(result.to_dict(**detail), indent=2, allow_nan=False))
        return
    from railwright.report.terminal import print_page

    print_page(result.to_page(**detail), _console())
    if paths := [display(path) for path in (report, *written) if path]:
        print(f"Wrote {_named(paths)}")
