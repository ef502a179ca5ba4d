import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from railwright.errors import InputError
from railwright.files import write_text
from railwright.files.folder import write_files

KEPT = ".railwright-kept"


def export(folder, files, writer="eos", **options):
    return write_files(folder, {name: [text] for name, text in files.items()}, writer, remove_stale=True, **options)


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def used_folder(folder, seed):
    """It has two targets' files, some edited, and the user's own. Returns what the next export writes."""
    draw, names = random.Random(seed), [f"leaf{number}" for number in range(6)]
    export(folder, {name: f"nxos {name}" for name in draw.sample(names, 2)}, "nxos")
    export(folder, {name: f"old {name}" for name in draw.sample(names, 3)})
    for name in draw.sample(names, 3):
        (folder / name).write_text(f"mine {name}")
    return {name: f"new {name}" for name in draw.sample(names, 3)}


@contextmanager
def at_each_line(action):
    """Of the code that writes files."""

    def trace(frame, event, _):
        if Path(frame.f_code.co_filename).parts[-3:-1] != ("railwright", "files"):
            return None
        if event == "line":
            action()
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def states_during(folder, write):
    """All that kill -9 can leave: what is on disk between two lines."""
    states = [contents(folder)]
    with at_each_line(lambda: (state := contents(folder)) != states[-1] and states.append(state)):
        write()
    return states


def restore(folder, state):
    shutil.rmtree(folder)
    folder.mkdir()
    for name, text in sorted(state.items()):
        if text is False:
            (folder / name).mkdir()
        else:
            (folder / name).write_text(text)


@pytest.mark.parametrize("seed", range(6))
def test_after_a_kill_at_any_point_the_same_command_gives_the_same_folder(tmp_path, seed):
    files = used_folder(tmp_path, seed)
    old, *states, new = states_during(tmp_path, lambda: export(tmp_path, files))
    mine = {text for text in old.values() if text and text.startswith("mine")}
    assert {name: new[name] for name in files} == files
    assert len(states) > 10
    for state in [*states, new]:
        assert mine <= {text for name, text in state.items() if "staging" not in name}
        assert all(state.get(name) in (old.get(name), text) for name, text in files.items())
        restore(tmp_path, state)
        export(tmp_path, files)
        assert contents(tmp_path) == new


def test_a_killed_first_export_leaves_nothing_that_counts_as_the_user_s(tmp_path):
    for state in states_during(tmp_path, lambda: export(tmp_path, {"a": "1", "b": "1", "c": "1"})):
        restore(tmp_path, state)
        assert export(tmp_path, {"a": "2", "b": "2"}, refuse_unlisted=True).kept == []
        assert sorted(contents(tmp_path)) == [".railwright-eos.sha256", "a", "b"]


def test_the_run_after_a_kill_names_the_copy_that_the_killed_one_kept(tmp_path):
    (tmp_path / "a").write_text("mine")
    states = states_during(tmp_path, lambda: export(tmp_path, {"a": "new"}))
    restore(tmp_path, next(state for state in states if state["a"] == "new"))
    assert export(tmp_path, {"a": "new"}).kept == [tmp_path / KEPT / "a.1"]
    assert export(tmp_path, {"a": "new"}).kept == []


def test_a_killed_write_of_one_file_leaves_it_whole_and_the_next_tidies_up(tmp_path):
    (tmp_path / "report").write_text("old")
    for state in states_during(tmp_path, lambda: write_text(tmp_path / "report", "new")):
        assert state["report"] in ("old", "new")
        restore(tmp_path, state)
        write_text(tmp_path / "report", "new")
        assert contents(tmp_path) == {"report": "new"}


def test_after_ctrl_c_at_any_point_the_folder_is_all_old_or_all_new(tmp_path):
    files = used_folder(tmp_path, seed=1)
    old, lines, outcomes = contents(tmp_path), itertools.count(), []
    with at_each_line(lambda: next(lines)):
        export(tmp_path, files)
    new = contents(tmp_path)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for point in sorted(random.Random(0).sample(range(next(lines)), 100)):
            restore(tmp_path, old)
            passed = itertools.count(-point)
            with pytest.raises(KeyboardInterrupt), at_each_line(lambda: next(passed) or signal.raise_signal(2)):  # noqa: B023
                export(tmp_path, files)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            outcomes.append([old, new].index(contents(tmp_path)))
    finally:
        signal.signal(signal.SIGINT, handler)
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


ENDED = """
import os, signal, sys
from pathlib import Path
from railwright.files.folder import write_files
def ending(call):
    def wrapped(*arguments, **options):
        call(*arguments, **options)
        signal.raise_signal(int(sys.argv[2]))
    return wrapped
signal.signal(int(sys.argv[2]), signal.SIG_DFL)
setattr(os, sys.argv[3], ending(getattr(os, sys.argv[3])))
write_files(Path(sys.argv[1]), {"a": ["new"], "b": ["new"]}, "eos")
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(("after", "text"), [("mkdir", "old"), ("replace", "old"), ("rmdir", "new")])
def test_a_signal_to_end_still_ends_the_process_but_between_exports(tmp_path, number, after, text):
    export(tmp_path, {"a": "old", "b": "old"})
    assert subprocess.run([sys.executable, "-c", ENDED, tmp_path, str(int(number)), after]).returncode == -number
    assert contents(tmp_path) | {".railwright-eos.sha256": ""} == {"a": text, "b": text, ".railwright-eos.sha256": ""}


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_failure_of_any_rename_leaves_all_as_it_was(tmp_path, monkeypatch, has_hard_links):
    files = used_folder(tmp_path, seed=1)
    old, replace = contents(tmp_path), Path.replace

    def fail(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", fail)
    for failing in range(len(files) + 2):
        calls = itertools.count(-failing)
        monkeypatch.setattr(Path, "replace", lambda *paths, calls=calls: replace(*paths) if next(calls) else fail())
        with pytest.raises(InputError, match="cannot be written: Input/output error"):
            export(tmp_path, files)
        assert contents(tmp_path) == old


def test_exports_at_once_take_turns(tmp_path):
    def of_size(size):
        return export(tmp_path / "out", {f"leaf{number}": str(size) for number in range(size)}, refuse_unlisted=True)

    with ThreadPoolExecutor(6) as pool:
        assert not any(each.kept for each in pool.map(of_size, range(10, 22)))
    found = contents(tmp_path / "out")
    assert found.pop(".railwright-eos.sha256").count("\n") == len(found)
    assert found == {f"leaf{number}": str(len(found)) for number in range(len(found))}


def test_no_kept_copy_is_overwritten(tmp_path):
    for edit in ("first", "second", "first"):
        (tmp_path / "a").write_text(edit)
        (kept,) = export(tmp_path, {"a": "new"}).kept
        assert kept.read_text() == edit
    assert contents(tmp_path / KEPT) == {"a.1": "first", "a.2": "second"}


@pytest.mark.parametrize("leads_to", ["../elsewhere", "../nothing"])
def test_a_link_is_kept_and_what_it_leads_to_is_untouched(tmp_path, leads_to):
    (tmp_path / "elsewhere").write_text("old")
    export(tmp_path / "out", {"a": "old", "b": "old"})
    for name in "ab":
        (tmp_path / "out" / name).unlink()
        (tmp_path / "out" / name).symlink_to(leads_to)
    done = export(tmp_path / "out", {"a": "new"})
    assert [path.resolve() for path in (*done.kept, *done.edited)] == [(tmp_path / "out" / leads_to).resolve()] * 2
    assert [(tmp_path / name).read_text() for name in ("elsewhere", "out/a")] == ["old", "new"]


def test_an_edit_made_while_the_files_are_drafted_is_kept(tmp_path):
    def slowly():
        yield "new"
        (tmp_path / "a").write_text("mine")

    export(tmp_path, {"a": "old"})
    assert [path.read_text() for path in write_files(tmp_path, {"a": slowly()}, "eos").kept] == ["mine"]
