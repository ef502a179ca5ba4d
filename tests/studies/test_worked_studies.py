import shlex

import pytest

from railwright import load
from railwright.studies.sweeping.grid import Grid
from validation.studies import FOLDER, STUDIES


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_the_page_shows_each_command_and_its_designs_load(study):
    assert study.command() in (FOLDER / "README.md").read_text(encoding="utf-8")
    words = shlex.split(" ".join(study.lines))
    design = load(*(FOLDER / word for word in words if word.endswith(".yaml")))
    assert {"dense", "experts"} <= set(design.workloads)
    if vary := [word for word in words if "=" in word]:
        grid = Grid(vary)
        assert len({grid.apply(settings, design).model_dump_json() for settings in grid}) == grid.runs
