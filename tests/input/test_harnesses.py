"""The fuzzer's harnesses still reach their readers."""

from random import Random

import pytest

from fuzz.harnesses import HARNESSES, survives
from fuzz.mutations import mutated


@pytest.mark.parametrize("name", HARNESSES)
def test_each_seed_is_read_and_a_damaged_one_gives_at_most_a_message(name, tmp_path):
    harness, random = HARNESSES[name], Random(1)
    seeds = list(harness.seeds())
    assert seeds
    for seed in seeds:
        harness.run(seed, tmp_path)
        survives(harness, mutated(seed, random, lambda data: data[: len(data) // 2]), tmp_path)
