import gzip
import random

import pytest

from railwright.errors import InputError
from railwright.files import read_text, write_text
from railwright.files.text import decode, read_opening


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_of_any_length_is_read_as_it_was_saved(tmp_path, encoding):
    draw = random.Random(0)
    letters = "ab1 ,\r\n!#{\b\x1béüßµ€°\xa0" + ("" if encoding == "cp1252" else "中ж😀Ã©")
    for _ in range(300):
        text = "".join(draw.choices(letters, k=draw.randrange(draw.choice([4, 30, 3000]))))
        content = (f"\ufeff{text}" if "16" in encoding else text).encode(encoding)
        is_also_utf_8 = encoding == "cp1252" and content.decode(errors="replace").encode() == content
        (tmp_path / "a").write_bytes(content)
        assert read_text(tmp_path / "a", 10**5) == (content.decode() if is_also_utf_8 else text)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_letter_at_the_end_of_a_large_file_decides(encoding):
    assert decode(b"a,b\n" * 3_000_000 + "5 €".encode(encoding)).endswith("\n5 €")


def test_an_opening_may_end_inside_a_character(tmp_path):
    for extra in range(3):
        (tmp_path / "a").write_text("\ufeff" + "a" * extra + "é\n" * 400_000, encoding="utf-8")
        assert read_opening(tmp_path / "a").startswith("a" * extra + "é\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x" * 101, "larger than the limit"),
        (gzip.compress(b"hostname leaf1", mtime=0), "a: is not text"),
        (random.Random(0).randbytes(100), "a: is not text"),
        ("no byte order mark".encode("utf-16-le"), "a: is not text"),
    ],
    ids=range(4),
)
def test_unreadable_content_is_refused(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a", 100)


@pytest.mark.parametrize(
    ("name", "message"), [(".", "is a folder"), ("x" * 5000, "no file"), ("a\0b", "no file")], ids=range(3)
)
def test_a_path_that_is_no_file_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / name, 100)


def test_writing_replaces_the_file_and_keeps_its_mode(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    path.chmod(0o600)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == ("new", 0o600, [path])


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(UnicodeEncodeError):
        write_text(path, "new \ud800")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize("name", ["missing/report.html", "."])
def test_an_unwritable_path_is_a_message(tmp_path, name):
    with pytest.raises(InputError, match="cannot be written"):
        write_text(tmp_path / name, "new")
