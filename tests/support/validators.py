"""Other projects' checkers. A test that lacks its checker is skipped, except where all must run, as in CI."""

import importlib
import os
import shutil

import pytest


def _lacking(name):
    if os.environ.get("RAILWRIGHT_VALIDATORS"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def program(name):
    return shutil.which(name) or _lacking(name)


def module(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return _lacking(name)
