"""Whatever is looked up by name is listed in a table, and the tables leave nothing out."""

import pkgutil
import re
from importlib import import_module
from importlib.resources import files
from typing import get_args

import pytest

from railwright import exporters
from railwright.formats import counters, fabrics
from railwright.operations import diagnosing
from railwright.operations.diagnosing.base import Diagnosis
from railwright.operations.diagnosing.kinds import KINDS
from railwright.report.pages.diagnosis import VIEWS
from railwright.report.terminal import page
from railwright.results.page.blocks import Block
from railwright.workloads.traces import reading
from railwright.workloads.traces.settings import Replay

BLOCKS = [each for each in Block.__subclasses__() if each.__module__.startswith("railwright.")]


def members(package, name):
    """What each of the package's modules defines under that name."""
    modules = [import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)]
    return {getattr(module, name) for module in modules if hasattr(module, name)}


def test_every_kind_of_evidence_is_registered_with_its_result_and_its_view():
    assert members(diagnosing, "KIND") == set(KINDS.values())
    assert {each.model_fields["kind"].default for each in Diagnosis.__subclasses__()} == set(KINDS) == set(VIEWS)


def test_every_format_is_registered():
    assert members(counters, "FORMAT") == set(counters.FORMATS)
    assert members(fabrics, "recognises") == {each.recognises for each in fabrics.FORMATS}
    assert set(get_args(Replay.model_fields["format"].annotation)) == set(reading.FORMATS)


def test_every_exporter_is_a_target():
    assert members(exporters, "export") == {getattr(each, "func", each) for each in exporters.TARGETS.values()}


@pytest.mark.parametrize("block", BLOCKS)
def test_every_block_is_laid_out_as_html_and_for_the_terminal(block):
    macros = re.findall(r"macro (\w+)\(", (files("railwright.report.html") / "assets/blocks.html").read_text())
    assert block.__name__ in macros
    assert (block in page._print.registry) == block.__dataclass_fields__["in_terminal"].default
