import math
from typing import Literal

import pytest
from pydantic import ValidationError

from railwright.design.schema import json_schema
from railwright.errors import InputError
from railwright.settings import InputFile, Settings


class Sample(Settings):
    count: int = 1
    """How many."""
    ratios: tuple[float, ...] = ()
    limit: float | Literal[False] = False
    file: InputFile | None = None


@pytest.mark.parametrize("given", [{"count": True}, {"ratios": [1, False]}])
def test_a_boolean_is_not_a_number(given):
    with pytest.raises(InputError, match="not an on/off setting"):
        Sample(**given)


def test_a_boolean_is_taken_where_the_type_has_one():
    assert Sample(limit=False).limit is False
    with pytest.raises(InputError, match="cannot be true"):
        Sample(limit=True)


@pytest.mark.parametrize("given", [{"ratios": [math.inf]}, {"ratios": [math.nan]}, {"other": 1}])
def test_infinities_and_unknown_keys_are_refused(given):
    with pytest.raises(ValidationError):
        Sample(**given)


def test_the_docstring_under_a_field_describes_it():
    assert json_schema(Sample)["properties"]["count"]["description"] == "How many."


def test_an_input_file_is_absolute_and_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flows.csv").touch()
    assert Sample(file="flows.csv").file == tmp_path / "flows.csv"
    with pytest.raises(InputError, match=r"no file flow\.csv\. Did you mean flows\.csv\?"):
        Sample(file="flow.csv")
