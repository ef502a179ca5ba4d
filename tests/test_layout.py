"""What import-linter's contracts cannot hold."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import railwright
from railwright.settings import kind_of
from railwright.workloads.kinds import BUILT_IN, kind_named

PACKAGE = Path(railwright.__file__).parent


def test_no_module_imports_itself_through_others():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph("railwright", cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()


def test_nothing_outside_workloads_asks_for_a_kind():
    asking = []
    for path in PACKAGE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if path.relative_to(PACKAGE).parts[0] == "workloads" or not any(f'"{kind}"' in text for kind in BUILT_IN):
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Compare | ast.Match) and "kind" in ast.unparse(node):
                words = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                if words & set(BUILT_IN):
                    asking.append(f"{path}:{node.lineno}")
    assert asking == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_kind_is_registered_under_its_own_name(name):
    assert kind_of(kind_named(name).settings) == name
