import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, ValidationError

from railwright import units
from railwright.settings import Settings

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


class Quantities(Settings):
    size: units.Bytes = Field(default=1, gt=0)
    time: units.Seconds = 0
    speed: units.BitsPerSecond | None = Field(default=None, gt=0)
    bandwidth: units.BytesPerSecond = 1.0
    compute: units.FlopsPerSecond = 1.0
    length: units.Metres = 0


@pytest.mark.parametrize("text", ["400G", "400g", "400 Gbps", "400Gb/s", "400 GbE", "0.4T", "4e5 Mbit/s", " 400 gbps "])
def test_every_spelling_of_a_speed_is_the_same_float(text):
    assert units.parse_speed(text) == 400e9


@pytest.mark.parametrize(
    ("parse", "value", "expected"),
    [
        (units.parse_bytes, "2MB", 2_000_000),
        (units.parse_bytes, "2 mib", 2 * 2**20),
        (units.parse_bytes, "0.1MiB", 104_858),
        (units.parse_bytes, 1e9, 10**9),
        (units.parse_bytes, 2**53 + 1, 2**53 + 1),
        (units.parse_seconds, "600ns", 6e-7),
        (units.parse_seconds, "1.5\N{MICRO SIGN}s", 1.5e-6),
        (units.parse_seconds, "2 min", 120),
        (units.parse_seconds, 0, 0),
        (units.parse_speed, "20 Mb/s", 2e7),
        (units.parse_bandwidth, "3.35TB/s", 3.35e12),
        (units.parse_flops, "989 TFLOP/s", 989e12),
        (units.parse_metres, "80km", 8e4),
        (units.parse_ratio, "3 : 2", 1.5),
    ],
)
def test_quantities(parse, value, expected):
    assert parse(value) == expected


@pytest.mark.parametrize(
    ("parse", "value", "cause"),
    [
        (units.parse_ratio, "3:0", "expected a ratio"),
        (units.parse_speed, 400, "needs a unit"),
        (units.parse_speed, "400", "needs a unit"),
        (units.parse_speed, "50GB/s", "bits"),
        (units.parse_bandwidth, "900Gb/s", "bits"),
        (units.parse_flops, 989, "needs a unit"),
        (units.parse_bytes, "8G", "8GB or 8GiB"),
        (units.parse_bytes, "1Gb", "bits"),
        (units.parse_bytes, 1.5, "whole number"),
        (units.parse_bytes, "1,5MB", "expected a size"),
        (units.parse_bytes, "1e999", "too large"),
        (units.parse_seconds, "-1us", "negative"),
        (units.parse_seconds, "5m", "not a unit of time"),
        (units.parse_seconds, math.nan, "expected a time"),
        (units.parse_seconds, math.inf, "expected a time"),
        (units.parse_seconds, True, "expected a time"),
    ],
)
def test_refusals(parse, value, cause):
    with pytest.raises(ValueError, match=cause):
        parse(value)


@pytest.mark.parametrize("zero", [{"size": "0MB"}, {"speed": "0G"}])
def test_constraints_apply_to_the_parsed_value(zero):
    with pytest.raises(ValidationError, match="greater than 0"):
        Quantities(**zero)


@quick
@given(st.integers(1, 2**62), st.floats(0, 1e9), st.floats(1e-3, 1e20))
def test_a_dump_loads_to_equal_settings(size, small, rate):
    first = Quantities(
        size=size, time=small, length=small, speed=f"{rate}b/s", bandwidth=f"{rate}B/s", compute=f"{rate}FLOP/s"
    )
    assert first.speed == rate
    assert Quantities.model_validate_json(first.model_dump_json()) == first == Quantities(**first.model_dump())


@quick
@given(st.floats(1e3, 1e15))
def test_formatted_quantities_parse_to_nearly_the_same(amount):
    assert units.parse_speed(units.format_speed(amount)) == pytest.approx(amount, rel=1e-3)
    assert units.parse_bytes(units.format_bytes(amount)) == pytest.approx(amount, rel=1e-2)
    assert units.parse_seconds(units.format_seconds(amount / 1e12)) == pytest.approx(amount / 1e12, rel=1e-2)


def test_formats():
    assert [units.format_bytes(n) for n in (0, 512, 2**19, 8e9)] == ["0 B", "512 B", "512 KiB", "8 GB"]
    assert [units.format_bytes(n) for n in (78, 999_999, 1_500_001, 1_500_000)] == [
        "78 B",
        "1.00 MB",
        "1.50 MB",
        "1.5 MB",
    ]
    assert [units.format_seconds(t) for t in (0, 6e-7, 0.9996, 12.34)] == ["0 s", "600 ns", "1.00 s", "12.3 s"]
    assert [units.format_seconds(t) for t in (10.98, 11, 3.4004e-6, 0.1 + 0.2)] == [
        "11.0 s",
        "11 s",
        "3.40 us",
        "300 ms",
    ]
    assert [units.format_watts(w) for w in (17_970, 45_000, 120_400)] == ["18.0 kW", "45 kW", "120 kW"]
    assert [units.format_speed(s) for s in (400e9, 1.6e12, 2e7)] == ["400G", "1.6T", "20M"]
