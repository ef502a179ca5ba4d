import pytest

from railwright.wording import counted, inflected, listed


def test_only_one_takes_the_singular():
    assert [counted(count, "switch", "switches") for count in (0, 1, 2048)] == [
        "0 switches",
        "1 switch",
        "2,048 switches",
    ]
    assert [inflected(count, "rail") for count in (0, 1, 2)] == ["rails", "rail", "rails"]


@pytest.mark.parametrize(
    ("items", "options", "text"),
    [
        ("", {}, ""),
        ("a", {}, "a"),
        ("ab", {"last": "or"}, "a or b"),
        ([3, 4, 10], {}, "3, 4 and 10"),
        ("abc", {"most": 2}, "a, b and c"),
        ("abcd", {"most": 2}, "a, b and 2 more"),
    ],
)
def test_lists(items, options, text):
    assert listed(items, **options) == text
