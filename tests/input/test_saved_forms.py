"""Files as spreadsheets, web pages and other programs leave them."""

import pytest

from railwright.devices.audit.hosts import read_host
from railwright.devices.systems import SYSTEMS
from railwright.errors import InputError
from railwright.files.json import parse_json
from railwright.files.yaml import parse_yaml
from railwright.formats.request_trace import read_requests
from railwright.formats.table import read_table, table_text


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return tmp_path / "t.csv"

    return saved


@pytest.mark.parametrize("day", ["2025-03-14", "14/03/2025", "3/14/2025", "14.03.2025", "14 Mar 2025"])
def test_a_request_trace_takes_dates_in_any_spelling(saved, day):
    path = saved(f"Timestamp,Context Tokens,Generated Tokens\n{day} 09:26:53,5,1\n{day} 09:27:55,5,1\n")
    assert read_requests(path).sent_s.tolist() == [0, 62]


def test_a_spreadsheets_days_are_not_taken_for_seconds(saved):
    with pytest.raises(InputError, match="a spreadsheet's days"):
        read_requests(saved("timestamp,contexttokens,generatedtokens\n45730.39,5,1\n45730.41,5,1\n"))


def test_a_row_that_begins_with_a_failed_formula_is_not_dropped_as_a_comment(saved):
    with pytest.raises(InputError, match=r"t\.csv:4: a: '#N/A'"):
        read_table(saved("a,b\n1,2\n# a note\n#N/A,4\n"), ("a", "b")).numbers("a")


def test_names_that_were_kept_from_a_spreadsheet_come_back_as_they_were(saved):
    names = ["=a", "-b", "@c", "'d", "e'"]
    assert read_table(saved("".join(table_text(["name"], [[names]]))), ["name"]).text("name") == names


def test_pasted_sentences_and_names_lose_their_odd_spaces(saved):
    table = read_table(saved('name,note\nleaf\xa01,"one\xa0two\nthree\tfour"\n'), ("name", "note"))
    assert (table.text("name"), table.prose("note")) == (["leaf 1"], ["one two three four"])


def test_a_no_break_space_in_yaml_is_named():
    with pytest.raises(InputError, match="no-break space"):
        parse_yaml("a:\n  b:\xa01\n  c: 2\n", "x")


@pytest.mark.parametrize("parse", [parse_json, parse_yaml])
def test_half_a_character_is_refused_as_it_could_not_be_written(parse):
    with pytest.raises(InputError, match=r"^x:1: .* names no character"):
        parse(r'{"a": ["\ud83d"]}', "x")


def test_json_is_read_to_its_limit_with_any_whole_character():
    assert parse_json(r' ["\ud83d\ude00"] ', "x") == ["\U0001f600"]
    assert parse_json("[" * 64 + "1" + "]" * 64, "x")
    with pytest.raises(InputError, match="64 levels"):
        parse_json('{"a":' * 64 + "[]" + "}" * 64, "x")


def test_a_hosts_setting_is_found_across_empty_lines_and_comments():
    (setting,) = read_host("env:\n- name: NCCL_IB_TC\n\n  # DSCP 26\n  value: '106'\n").nccl_class
    assert setting == (106, 5)


@pytest.mark.parametrize(
    "words", ["pfc default-global switch-priority {}", "mapping default-global dscp {} switch-priority 3"]
)
def test_a_priority_of_thousands_of_digits_is_passed_over(words):
    text = f"nv set interface swp1 type swp\nnv set qos {words.format('9' * 5000)}\n"
    (port,) = SYSTEMS["cumulus"].read(text, "x").ports
    assert not port.qos.lossless
