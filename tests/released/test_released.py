"""What has been released keeps working."""

import json

import pytest
from released.surface import HERE, SURFACES, key_paths, recorded

import railwright

FIRST = HERE / "version-1"


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_is_taken_away_and_nothing_added_by_accident(name):
    now, released = set(SURFACES[name]()), recorded(name)
    assert not released - now, "users rely on these"
    assert not now - released, "if these are meant to be public for good, run tests/released/surface.py"


def test_a_design_and_a_result_of_version_1_open_whole(monkeypatch):
    monkeypatch.chdir(FIRST)
    saved = json.loads((FIRST / "result.json").read_text(encoding="utf-8"))
    design = railwright.load(saved["design"])
    assert design.workloads == railwright.load("design.yaml").workloads
    assert _within(saved["design"] | {"workloads": {}}, design.to_dict())
    assert set(key_paths(saved, "")) <= set(key_paths(railwright.simulate(design).to_dict(), ""))


def _within(old, new):
    if isinstance(old, dict):
        return all(key in new and _within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(_within, old, new))
    return old == new
