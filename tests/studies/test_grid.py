import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railwright import InputError, load
from railwright.studies.sweeping.grid import Grid
from railwright.studies.wording import value_text


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,3", [1, 3]),
        (" 400 Gb/s , 1.6T,", ["400 Gb/s", "1.6T"]),
        ("3:1,1:1", ["3:1", "1:1"]),
        ("{kind: ecmp, queue_pairs: 4},spray", [{"kind": "ecmp", "queue_pairs": 4}, "spray"]),
        ("[1MiB,1GiB],[2GiB]", [["1MiB", "1GiB"], ["2GiB"]]),
        ("'0-63,128-191',0-127", ["0-63,128-191", "0-127"]),
        ("true,false,null", [True, False, None]),
        ("3..6", [3, 4, 5, 6]),
        ("1,0.001,0", [1, 0.001, 0]),
        ("../a.csv,b=c.csv", ["../a.csv", "b=c.csv"]),
    ],
)
def test_values_are_read_as_typed(text, values):
    assert Grid(f"key={text}").values == {"key": values}


_WORDS = st.sampled_from(["spray", "400 Gb/s", "a,b", "x: y", "[1]", "it's", "#1", "3:1"])
_VALUES = st.recursive(
    st.integers(0, 10**6) | st.booleans() | st.none() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "base"]), inner),
    max_leaves=4,
)


@given(st.lists(_VALUES, min_size=1, max_size=4, unique_by=value_text))
def test_values_as_we_show_them_can_be_typed_again(values):
    assert Grid("key=" + ",".join(map(value_text, values))).values == {"key": values}


def test_python_may_give_any_iterable_and_the_last_key_changes_fastest():
    grid = Grid({"a": np.array([1, 2]), "b": (word for word in "xy")})
    assert [tuple(each.values()) for each in grid] == [(1, "x"), (1, "y"), (2, "x"), (2, "y")]


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        (["cluster.gpus"], "expected KEY=A,B"),
        (["cluster.gpus= "], "expected KEY=A,B"),
        (["cluster.gpus=1,024,2,048"], "write 1,024 as 1024"),
        (["cluster.gpus=8,16,8"], "lists 8 twice"),
        (["cluster.gpus=8", "cluster.gpus=16"], "varied twice"),
        (["cluster..gpus=8"], "not a key path"),
        (["a={kind: ecmp"], "Write values between commas"),
        (["a=5..1"], "no values"),
        (["a=.nan"], "not a value"),
        ({"a": 3}, "expected a list"),
        ([], "give a key"),
        (["a=1..101", "b=1..100"], "101 × 100 = 10,100 runs, over the limit of 10,000"),
        (["a=1..1000000000000"], "1,000,000,000,000 runs"),
        ({"a": itertools.count()}, "the limit of 200,000 values"),
    ],
)
def test_refusals(vary, cause):
    with pytest.raises(InputError, match=f"^vary: .*{cause}"):
        Grid(vary)


@pytest.mark.parametrize("outer", ["topology", "topology.kind"])
def test_a_new_kind_does_not_drop_a_key_that_is_varied_below_it(outer):
    grid = Grid(["networks.backend.topology.rails=2", f"networks.backend.{outer}=dragonfly_plus"])
    topology = grid.apply(next(iter(grid)), load({})).networks.backend.topology
    assert (topology.kind, topology.rails) == ("dragonfly_plus", 2)
