import io
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

import railwright
from railwright.caller import on_command_line
from railwright.report.html import page_html
from railwright.report.terminal import print_page
from railwright.results.page.blocks import Bar, Bars, Column, Page, Section, Sentences, Table
from railwright.units import format_seconds


def test_the_summary_fits_80_columns_and_has_the_headlines(every_kind):
    text = str(every_kind)
    assert max(map(len, text.splitlines())) <= 80
    for expected in (format_seconds(every_kind.workloads["train"].step_s), "MFU", "bound GB/s", "p99", "cannot see"):
        assert expected in text
    assert all(finding.rule in text for finding in every_kind.findings)


def test_a_printed_option_gives_the_printed_gain(every_kind):
    with on_command_line():
        _, assignment = shlex.split(re.search("--set .*", str(every_kind))[0])
    assert f'"{assignment}",' in str(every_kind)
    changed = railwright.simulate(railwright.load(every_kind.to_dict()["design"], set=[assignment]), "train")
    gain = changed.workloads["train"].tokens_per_s / every_kind.workloads["train"].tokens_per_s - 1
    assert f"{gain:+.1%}" in str(every_kind)


@pytest.mark.parametrize(("gpus", "explained"), [(8, True), (64, False)])
def test_bandwidth_beyond_the_nics_is_explained(gpus, explained):
    cluster = {"gpus": gpus, "server": {"base": "dgx-h100", "nics": 4}}
    result = railwright.simulate({"cluster": cluster, "workloads": {"w": {"kind": "collective", "sizes": ["8GiB"]}}})
    assert ("NVLink" in str(result)) == explained


def test_names_stay_text(oddly_named):
    assert r"[red]</script><img src=x onerror=alert(1)>\x1b[2J" in str(oddly_named)
    assert "\x1b" not in str(oddly_named)


def test_an_ascii_terminal_gets_ascii(every_kind):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    print_page(every_kind.to_page(), Console(file=stream, width=80))
    assert b"####" in stream.buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "html"),
    [("Run `a <b>` <i>", "Run <code>a &lt;b&gt;</code> &lt;i&gt;"), ("a lone ` <b>", "a lone ` &lt;b&gt;")],
)
def test_a_page_sets_commands_as_code(text, html):
    assert f"<li>{html}</li>" in page_html(Page("", "", [Section("", "", [Sentences([text])])], ""))


def table_lines(columns, rows, width):
    text = io.StringIO()
    print_page(Page("", "", [Section("t", "", [Table(columns, rows)])], ""), Console(file=text, width=width))
    return text.getvalue().splitlines()[2:-1]


def test_a_narrow_table_wraps_its_headers_before_its_words_and_numbers():
    columns = [Column("size"), Column("slowdown p50", numeric=True), Column("time", numeric=True)]
    assert table_lines(columns, [("elephants", "1.70×", "359 us")], width=29) == [
        "  size       slowdown    time",
        "                  p50",
        "  elephants     1.70×  359 us",
    ]


def test_a_number_is_never_split():
    columns = [Column("網"), Column("tokens", numeric=True), Column("time", numeric=True)]
    assert table_lines(columns, [("網絡", "544,395", "0.0175")], width=12)[-1].split() == ["網絡", "544,395", "0.0175"]


def test_a_bar_beside_wide_characters_takes_one_line():
    text = io.StringIO()
    print_page(
        Page("", "", [Section("t", "", [Bars([Bar("網絡網絡", "1 s", 1, "compute")])])], ""),
        Console(file=text, width=40),
    )
    assert text.getvalue().splitlines()[2:-1] == ["  網絡網絡  1 s  100.0%  " + "█" * 15]


@given(st.lists(st.tuples(*[st.text("ab 網", max_size=150)] * 3), max_size=4), st.integers(36, 120))
def test_a_table_fits_its_width_and_loses_nothing(rows, width):
    lines = table_lines([Column("x"), Column("y", numeric=True), Column("z")], rows, width)
    assert max(map(cell_len, lines)) <= width
    assert sorted("".join(lines).replace(" ", "")) == sorted("".join(map("".join, rows)).replace(" ", "") + "xyz")
