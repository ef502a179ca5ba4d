"""docs/limits.md says what the program does."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to RLIMIT_AS")
def test_input_past_each_limit_is_refused_within_little_memory_and_time(tmp_path):
    done = subprocess.run([sys.executable, HERE / "past_limits.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    page = (HERE.parents[1] / "docs/limits.md").read_text()
    stated = dict(re.findall(r"^\| (.+?) \| (.*\d.*) \|$", page, re.MULTILINE))
    refusals = json.loads(done.stdout)
    assert {row for row, _, _ in refusals} == set(stated)
    assert [each for each in refusals if each[1] not in stated[each[0]] or each[1] not in each[2]] == []
