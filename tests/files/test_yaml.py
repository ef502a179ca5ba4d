import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from railwright.errors import InputError
from railwright.files.yaml import parse_leaves, parse_yaml

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def test_every_key_and_item_has_its_line():
    document = parse_yaml("# title\na:\n  b: 1\n  c:\n    - x\n    - y\n", "f")
    assert document.data == {"a": {"b": 1, "c": ["x", "y"]}}
    assert document.lines == {("a",): 2, ("a", "b"): 3, ("a", "c"): 4, ("a", "c", 0): 5, ("a", "c", 1): 6}


def test_keys_dates_and_words_stay_text():
    assert parse_yaml("2024: [2024-01-31, no, 1e3, 010, ~]", "f").data == {"2024": ["2024-01-31", "no", 1e3, 10, None]}


def test_a_merge_key_brings_in_what_the_mapping_does_not_set():
    data = parse_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}", "f").data
    assert data["c"] == {"x": 3, "y": 1, "z": 2}


BAD = {
    "f:3: a.b: this key is repeated; it is first set on line 2": "a:\n  b: 1\n  b: 2\n",
    "f:2: YAML does not allow a tab": "a:\n\tb: 1\n",
    "f:2: this is not valid YAML": "a: [1\nb: 2\n",
    "another document": "a: 1\n---\na: 2\n",
    "tag python/name:len is not supported": "a: !!python/name:len ''",
    "a key must be plain text": "[a]: 1",
    "not a usable int": "a: " + "9" * 5000,
    "nested more than 32": "a: " + "[" * 5000 + "]" * 5000,
    "aliases nest more than 32": "a: &a [*a]",
    "holds more than 20,000 values$": "- 1\n" * 100_000,
    "20,000 values, with its aliases": "a0: &a0 x\n"
    + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_yaml_is_refused_quickly(message):
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        parse_yaml(BAD[message], "f")
    assert time.process_time() - start < 10


words = st.text(st.characters(codec="ascii"), max_size=8)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words


@quick
@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=10))
def test_json_is_read_as_json(data):
    assert parse_yaml(json.dumps(data), "f").data == data


@quick
@given(st.text("ab1 \n\t:-[]{},&*!|>'\"%#<=?._\\", max_size=30))
def test_any_text_is_data_or_a_message_with_a_place(text):
    try:
        parse_yaml(text, "f")
        place = "f"
    except InputError as error:
        place = error.place
    assert place.startswith("f")


def test_leaves_stay_text_and_have_their_lines():
    text = "- a:\n    b: on\n    c: {}\n    d: &shared {e: '11:11'}\n- f:\n    <<: *shared\n    g: [1, 2]\n    h:\n"
    assert [(" ".join(words), line) for words, line in parse_leaves(text, "x")][:-1] == [
        ("a b on", 2),
        ("a c", 3),
        ("a d e 11:11", 4),
        ("f e 11:11", 6),
        ("f g 1", 7),
        ("f g 2", 7),
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [(BOMB, "aliases add"), ("[" * 99, "nested"), ("a: *b", "no anchor"), ("[a]: b", "plain text"), ("a:\n\tb", "tab")],
    ids=["aliases", "nesting", "anchor", "key", "tab"],
)
def test_leaves_have_limits_too(text, message):
    with pytest.raises(InputError, match=rf"x:\d+: .*{message}"):
        parse_leaves(text, "x")


def test_a_block_that_is_indented_past_its_empty_first_line_is_a_message():
    with pytest.raises(InputError, match=r"x:3: this is not valid YAML: more indented"):
        parse_yaml("a: |\n \n   b\n", "x")


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\t# one\nb:\t\t# a list\n  - x\t# text\n",
        "a:\t1\t\nb:\n  -\tx\n",
        "\t# a comment\na: 1\n\t\nb: [x]\t# inline\n\t",
        "a: 1\r\n \t# a comment\r\nb:\t['x']\t\r\n",
    ],
)
def test_a_tab_may_separate_wherever_it_does_not_indent(text):
    assert parse_yaml(text, "f").data == {"a": 1, "b": ["x"]}


def test_a_tab_in_quoted_or_literal_text_stays():
    assert parse_yaml('a: "x\t# y"\t# z\nb: |\n  x\t# y\n', "f").data == {"a": "x\t# y", "b": "x\t# y\n"}
