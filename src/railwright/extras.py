"""Libraries that only some commands need."""

import shlex
import sys
from importlib import import_module
from types import ModuleType

from railwright.errors import InputError


class MissingExtraError(InputError, ModuleNotFoundError):
    """One message on the command line, and the usual exception in Python."""


def import_extra(module: str, *, needed_by: str, extra: str | None = None) -> ModuleType:
    """`extra` is the name under which pyproject.toml lists the module, if it does."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        pip = f"{shlex.quote(sys.executable)} -m pip install"
        how = f"In Railwright's source folder, run: {pip} -e '.[{extra}]'" if extra else f"Run: {pip} {module}"
        raise MissingExtraError(f"{needed_by} needs {module}, which is not installed. {how}") from None
