"""How a command ends: its exit status, and one message if it could not finish."""

import errno
import os
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, NoReturn, ParamSpec

import typer

from railwright.caller import on_command_line
from railwright.errors import InputError, file_and_line
from railwright.report.printable import printable, printable_lines

if TYPE_CHECKING:
    from railwright.results.records import Finding

FOUND_ERRORS, NO_RESULT = 1, 2
INTERRUPTED = 130
CLOSED_PIPE = 141
"""As a shell reports SIGPIPE. Typer and Rich would give 1, which says that an audit failed."""

_Parameters = ParamSpec("_Parameters")


def without_tracebacks(command: Callable[_Parameters, None]) -> Callable[_Parameters, None]:
    @wraps(command)
    def run(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> None:
        try:
            try:
                with on_command_line():
                    command(*args, **kwargs)
            finally:
                print(end="", flush=True)
        except InputError as error:
            _refuse("\n".join(map(_message, sorted((error, *error.others), key=file_and_line))))
        except MemoryError:
            _refuse("This needs more memory than the process may use. Use a smaller design, or a larger machine.")
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
            if error.errno == errno.ENOSPC:
                _refuse(f"The output cannot be written: {error.strerror}")
            raise typer.Exit(CLOSED_PIPE) from None

    return run


def exit_on_errors(findings: "Iterable[Finding]") -> None:
    if any(finding.severity == "error" for finding in findings):
        raise typer.Exit(FOUND_ERRORS)


def _message(error: InputError) -> str:
    """Only the cause may take several lines."""
    return printable(str(error).removesuffix(error.cause)) + printable_lines(error.cause)


def _refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise typer.Exit(NO_RESULT) from None
