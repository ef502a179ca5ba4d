"""What is installed: our own version, and libraries that only some commands need."""

import shlex
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

from railwright.errors import InputError


class MissingExtraError(InputError, ModuleNotFoundError):
    """One message on the command line, and an ImportError in Python."""


def import_extra(module: str, *, needed_by: str, extra: str) -> ModuleType:
    """`extra` is the name under which pyproject.toml lists the module."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        # pip keeps the Railwright that is installed, wherever it came from, and adds only what the extra lists.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"railwright[{extra}]"])
        raise MissingExtraError(f"{needed_by} needs {module}, which is not installed. Run: {command}") from None


@cache
def own_version() -> str:
    """Looking it up takes as long as a tenth of a small plan, and a search makes hundreds."""
    return str(import_module("importlib.metadata").version("railwright"))
