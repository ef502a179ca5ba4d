import pytest
from hypothesis import given
from hypothesis import strategies as st

from railwright.devices.systems.ranges import condense, expand


def test_ranges_include_both_ends():
    assert expand("1-4,7 9") == [1, 2, 3, 4, 7, 9]
    assert condense([7, 1, 2, 3, 4]) == "1-4,7"


@given(st.sets(st.integers(0, 40)))
def test_a_condensed_list_expands_to_itself(numbers):
    assert expand(condense(numbers)) == sorted(numbers)


@pytest.mark.parametrize("text", ["4-1", "1-", "one", "0-999999999", "1-4000,1-4000"])
def test_bad_and_huge_lists_are_refused(text):
    with pytest.raises(ValueError, match="list"):
        expand(text)
