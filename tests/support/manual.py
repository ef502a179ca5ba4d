"""Follows a page of the manual as a reader would. Run this module to refresh the output that the pages show.

A page's steps, in their order:

- A line that starts with `railwright`, in an indented or a `sh` block, is run.
- "Save this as `NAME`:", above a fenced block, writes that file.
- "Change `OLD` to `NEW` in `NAME`" edits one.
- `<!-- output from "A" until "B" -->`, above a `text` block, quotes the last command: from the first line that holds A,
  and up to the next that holds B. Both may be left out.
"""

import contextlib
import re
import shlex
import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from railwright.cli import app
from support.studying import run_in_process
from support.surroundings import SURROUNDINGS

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
COLUMNS = "88"
"""What the site's code blocks hold without scrolling."""

ONLY_PARSED = {
    r"--scheduler ": "It is a study for four nodes of Slurm. tests/studies/test_cluster.py runs a small one.",
    r"workloads\.mine=gather": "It needs the plugin, with which tests/test_plugin.py runs it.",
}
RUN_ELSEWHERE = {"gallery.md": "tests/test_gallery.py runs each pair, and checks what the fix gains."}
MAY_FIND_ERRORS = ("audit", "diagnose")

_COMMAND = r"^[ ]*railwright (?P<command>(?:.*\\\n)*.*)$"
_FILE = r"Save\sthis\sas\s`(?P<name>\S+)`:\n\n```\w+\n(?P<text>(?s:.*?))```"
_EDIT = r"[Cc]hange\s`(?P<old>[^`]+)`\sto\s`(?P<new>[^`]+)`\sin\s`(?P<edited>\S+)`"
_OUTPUT = r'<!-- output(?: from "(?P<first>[^"]+)")?(?: until "(?P<end>[^"]+)")? -->\n+```text\n(?P<shown>(?s:.*?))```'
_STEP = re.compile("|".join([_COMMAND, _FILE, _EDIT, _OUTPUT]), re.MULTILINE)
_WALL_TIME = re.compile(r"Railwright \d")


def commands(text):
    return [_words(step) for step in _STEP.finditer(text) if step["command"]]


def _words(step):
    return shlex.split(step["command"].replace("\\\n", ""), comments=True)


def parse(words):
    """Raises if the command, an option or the form of a value does not exist. Nothing is run."""
    group = typer.main.get_command(app)
    if words[0].startswith("-"):
        assert words[0] in {flag for each in group.params for flag in each.opts}
    else:
        group.commands[words[0]].make_context(words[0], words[1:])
    assert [word for word in words if word.startswith("examples/") and not (ROOT / word).exists()] == []


class Reader:
    """Each page gets a folder of its own, which holds only the examples."""

    def __init__(self, folder):
        self._folder = folder
        self._examples = shutil.copytree(ROOT / "examples", folder / "examples")
        self._finished = {}

    def follow(self, page):
        """Gives the page's text, with the output that its commands print now."""
        text, folder, printed = page.read_text(encoding="utf-8"), self._new_folder(), ""

        def take(step):
            nonlocal printed
            if step["command"]:
                printed = self._run_or_parse(_words(step), page, folder)
            elif step["name"]:
                (folder / step["name"]).write_text(step["text"], encoding="utf-8")
            elif step["edited"]:
                before = (folder / step["edited"]).read_text(encoding="utf-8")
                assert step["old"] in before
                (folder / step["edited"]).write_text(before.replace(step["old"], step["new"]), encoding="utf-8")
            else:
                return text[step.start() : step.start("shown")] + _excerpt(printed, step["first"], step["end"]) + "```"
            return step[0]

        return _STEP.sub(take, text)

    def _new_folder(self):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        (folder / "examples").symlink_to(self._examples)
        return folder

    def _run_or_parse(self, words, page, folder):
        line = " ".join(words)
        if page.name in RUN_ELSEWHERE or any(re.search(pattern, line) for pattern in ONLY_PARSED):
            parse(words)
            return ""
        for pattern, surroundings in SURROUNDINGS.items():
            if re.search(pattern, line):
                with contextlib.chdir(folder), surroundings(words) as adapted:
                    return _run(adapted, folder)
        if any((folder / word).exists() for word in words if not word.startswith("examples/")):
            return _run(words, folder)
        # It reads only examples, so every page that shows it can share one run.
        if line not in self._finished:
            own = self._new_folder()
            self._finished[line] = own, _run(words, own)
            (own / "examples").unlink()
        own, printed = self._finished[line]
        shutil.copytree(own, folder, dirs_exist_ok=True)
        return printed


def _run(words, folder):
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
        for module in ("comparing", "sweeping", "tuning", "recommending"):
            run_in_process(module, patch)
        done = CliRunner().invoke(app, words, env={"COLUMNS": COLUMNS}, catch_exceptions=False)
    allowed = (0, 1) if words[0] in MAY_FIND_ERRORS else (0,)
    assert done.exit_code in allowed, f"railwright {shlex.join(words)}\n{done.output}"
    if "--report" in words:
        assert "</html>" in (folder / words[words.index("--report") + 1]).read_text(encoding="utf-8")
    return done.stdout


def _excerpt(printed, first, end):
    lines = [line.rstrip() for line in printed.splitlines()]
    starts = [at for at, line in enumerate(lines) if (first or "") in line]
    assert starts, f"no line holds {first!r}:\n{printed}"
    lines = lines[starts[0] :]
    ends = [at for at, line in enumerate(lines) if at and (end in line if end else _WALL_TIME.search(line))]
    assert ends or not end, f"no line holds {end!r}:\n{printed}"
    return textwrap.dedent("\n".join(lines[: min(ends, default=None)])).rstrip() + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reader = Reader(Path(scratch))
        for each in [Path(name) for name in sys.argv[1:]] or PAGES:
            if "<!-- output" in each.read_text(encoding="utf-8"):
                each.write_text(reader.follow(each), encoding="utf-8")
