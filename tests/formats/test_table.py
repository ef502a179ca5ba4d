import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from railwright.errors import InputError
from railwright.formats import table as table_module
from railwright.formats.table import read_table


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def read(text):
        path.write_bytes(text.encode())
        return read_table(path, ("name", "size_bytes"), ("length_m",))

    return read


SAVED = {
    "clean": "name,size_bytes,length_m\na,1500000,0.5\nb,2000,2\n",
    "mark and CRLF": "\ufeffname,size_bytes,length_m\r\na,1500000,0.5\r\nb,2000,2\r\n",
    "CR": "name,size_bytes,length_m\ra,1500000,0.5\rb,2000,2",
    "tabs": "name\tsize_bytes\tlength_m\na\t1500000\t0.5\nb\t2000\t2\n",
    "German": "sep=;\nname;size_bytes;length_m\na;1.500.000;0,5\nb;2.000;2\n",
    "French": "name;size_bytes;length_m\na;1\xa0500\xa0000;0,5\nb;2 000;2\n",
    "mark shown by another column": "name;size_bytes;length_m\na;1500000;0,5\nb;2.000;2\n",
    "tabs and German": "name\tsize_bytes\tlength_m\na\t1500000\t0,5\nb\t2.000\t2\n",
    "quoted thousands": 'name,size_bytes,length_m\na,"1,500,000",0.5\nb, "2,000",2\n',
    "quoted decimal commas": 'name,size_bytes,length_m\na,1500000,"0,5"\nb,2000,2\n',
    "title and gaps": 'My "links,,\n\n NAME ,Size (bytes),Length-m,\na,1.5E+06,.5,\n,,\n# b is new\n b ,2e3,2,\n\n',
    "other order": 'length_m,note,size_bytes,name\n0.5,"two\nlines",1500000,a\n2,,2000,b\n',
    "run-together names": "Name,SizeBytes,LengthM\na,1500000,0.5\nb,2000,2\n",
    "comment as header": "# name,size_bytes,length_m\na,1500000,0.5\nb,2000,2\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_reads_like_a_clean_one(read, form):
    table = read(SAVED[form])
    assert table.text("name") == ["a", "b"]
    assert table.numbers("size_bytes").tolist() == [1.5e6, 2000]
    assert table.numbers("length_m").tolist() == [0.5, 2]


def test_a_default_fills_empty_cells_short_rows_and_absent_columns(read):
    assert read("name,size_bytes,length_m\na,1,\nb,1\nc,1,7\n").numbers("length_m", 3).tolist() == [3, 3, 7]
    table = read("name,size_bytes\na,1\n")
    assert ("length_m" in table, len(table), table.numbers("length_m", 3).tolist()) == (False, 1, [3])


BAD = {
    "t.csv:4: size_bytes: 'lots' is not a finite number": "title\nname,size_bytes\na,1\nb,lots\n",
    "t.csv:2: size_bytes: 'nan' is not": "name,size_bytes\na,nan\n",
    "t.csv:2: size_bytes: '1e999' is not": "name,size_bytes\na,1e999\n",
    "t.csv:4: size_bytes is empty": 'name,size_bytes\n"a\nb",1\nc,\n',
    "t.csv:2: size_bytes: '1.500' could mean 1.5 or 1500": "name;size_bytes\na;1.500\n",
    "t.csv:2: size_bytes: '1,500' could mean": "name\tsize_bytes\na\t1,500\n",
    "t.csv:3: size_bytes: '0.25' is not": "name;size_bytes\na;0,5\nb;0.25\n",
    "t.csv:2: .* 3 cells and the header 2": "name,size_bytes\na,1,500\n",
    "t.csv:2: .* quote is not closed": 'name,size_bytes,note\na,1,"x\nb,2,y\n',
    "t.csv:1: the column size_bytes is missing. Should size be size_bytes": "name,size\na,1\n",
    "t.csv:1: unknown column lenght_m. Did you mean length_m": "name,size_bytes,lenght_m\na,1,1\n",
    "t.csv:1: the column name is repeated": "name,Name,size_bytes\na,b,1\n",
    "t.csv:1: found no header": "a,1\n",
    "t.csv:1: there are no rows": "name,size_bytes\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_table_is_refused_at_its_line(read, message):
    with pytest.raises(InputError, match=message):
        read(BAD[message]).numbers("size_bytes")


@pytest.mark.parametrize(("row", "message"), [(",2", "name is empty"), ("b\0,2", "name: .* invisible character")])
def test_a_name_that_cannot_be_seen_is_refused(read, row, message):
    with pytest.raises(InputError, match=rf"t\.csv:3: {message}"):
        read(f"name,size_bytes\na,1\n{row}\n").text("name")


def test_require_names_the_first_bad_row(read):
    table = read("name,size_bytes\na,1\n\nb,-5\nc,-6\n")
    with pytest.raises(InputError, match=r"t\.csv:4: size_bytes: '-5' must be positive"):
        table.require(table.numbers("size_bytes") > 0, "size_bytes", "must be positive")


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_ROWS", 2)
    with pytest.raises(InputError, match=r"t\.csv: .* limit of 2 rows"):
        read("name,size_bytes\n" + "a,1\n" * 3)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_survive_any_delimiter_and_locale(read, values, delimiter, marks):
    text = io.StringIO()
    rows = [("x", f"{value:,.2f}".translate(str.maketrans(",.", marks))) for value in values]
    csv.writer(text, delimiter=delimiter).writerows([("name", "size_bytes"), *rows])
    assert np.array_equal(read(text.getvalue()).numbers("size_bytes"), [round(value, 2) for value in values])
