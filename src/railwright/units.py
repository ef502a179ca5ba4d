"""Quantities with units: parsing, formatting, and the pydantic types that settings use.

Inside the program, units are bytes, seconds, metres and, for links, bits per second.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from math import isclose
from numbers import Real
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_QUANTITY = re.compile(rf"({_NUMBER})\s*([^\d\s.,]*)")
_RATIO = re.compile(rf"\s*({_NUMBER})\s*:\s*({_NUMBER})\s*")
_DECIMAL = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12, "P": 10**15}
_BINARY = {"": 1, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "Pi": 2**50}
_TIMES = {"ps": "1e-12", "ns": "1e-9", "us": "1e-6", "ms": "1e-3", "s": "1", "min": "60", "h": "3600", "d": "86400"}


@dataclass(frozen=True)
class _Dimension:
    name: str
    examples: str
    units: Mapping[str, int | str]
    """Factors by case-folded unit. Without the empty unit, a bare number is refused."""
    limit: float
    lookalike: str = ""
    """Units that differ from ours only in case but mean something else, such as GB/s for Gb/s."""

    def parse(self, value: object) -> Decimal:
        """Decimal arithmetic makes 0.4T and 400G the same float."""
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        text = str(value).strip() if is_number or isinstance(value, str) else ""
        advice = f"Write it like {self.examples}."
        if not (match := _QUANTITY.fullmatch(text)):
            found = f", not {text[:40]!r}" if text else ""
            raise ValueError(f"expected a {self.name}{found}. {advice}")
        number, unit = match.groups()
        if self.lookalike and re.fullmatch(self.lookalike, unit):
            raise ValueError(f"{text} mixes up bits (b) and bytes (B). {advice}")
        if unit.casefold() not in self.units:
            if f"{unit.casefold()}ib" in self.units:
                start = number[:40] + unit.upper()
                raise ValueError(f"{text[:40]} could mean {start}B or {start}iB. Write one of those.")
            problem = f"{unit[:40]!r} is not a unit of {self.name}" if unit else f"{text[:40]} needs a unit"
            raise ValueError(f"{problem}. {advice}")
        amount = Decimal(number) * Decimal(self.units[unit.casefold()])
        if amount < 0:
            raise ValueError(f"a {self.name} cannot be negative")
        if amount > self.limit:
            raise ValueError(f"{text[:40]} is too large for a {self.name}")
        return abs(amount)

    def json_schema(self, *names: str) -> WithJsonSchema:
        bare = "" in self.units
        pattern = rf"^\s*{_NUMBER}\s*[^0-9\s.,]{'*' if bare else '+'}\s*$"
        pattern += "".join(f"|^{name}$|^{name.lower()}$" for name in names)
        forms = {"type": ["number", "string"], "minimum": 0} if bare else {"type": "string"}
        return WithJsonSchema({**forms, "pattern": pattern, "format": self.name.replace(" ", "-")})


def _spellings(prefixes: Mapping[str, int], *suffixes: str) -> dict[str, int]:
    return {(prefix + suffix).casefold(): factor for prefix, factor in prefixes.items() for suffix in suffixes}


_SIZE = _Dimension(
    "size", "4096, 2MB or 2MiB", {"": 1} | _spellings(_DECIMAL | _BINARY, "B", "byte", "bytes"), 2**62, "[KMGTP]i?b"
)
_TIME = _Dimension(
    "time", "600ns, 1.5us or 2s", _TIMES | {"": 1, "sec": 1, "usec": "1e-6", "\N{GREEK SMALL LETTER MU}s": "1e-6"}, 1e12
)
_SPEED = _Dimension(
    "speed",
    "400G or 400 Gb/s",
    {unit: n for unit, n in _spellings(_DECIMAL, "", "b", "bps", "b/s", "bit", "bit/s", "bE").items() if unit},
    1e21,
    "[kKMGTP]?B(/[sS]|ps)?",
)
_BANDWIDTH = _Dimension(
    "bandwidth", "450GB/s or 3.35TB/s", _spellings(_DECIMAL | _BINARY, "B/s", "Bps"), 1e21, "[KMGTP]i?b(/s|ps)"
)
_COMPUTE = _Dimension("compute rate", "989 TFLOP/s", _spellings(_DECIMAL, "FLOP/s", "FLOPS", "FLOPs/s"), 1e24)
_IMPERIAL: dict[str, int | str] = {"ft": "0.3048", "in": "0.0254", "mi": "1609.344"}
_LENGTH = _Dimension("length", "30m or 80km", {"": 1, "cm": "0.01", "m": 1, "km": 1000, **_IMPERIAL}, 1e9)
_POWER = _Dimension("power", "750W, 10.2kW or 12MW", {"": 1, "w": 1, "kw": 1000, "mw": 10**6, "gw": 10**9}, 1e11)
_INFINIBAND_GBPS = {"SDR": 8, "DDR": 16, "QDR": 32, "FDR10": 40, "FDR": 54.54, "EDR": 100, "HDR100": 100, "HDR": 200}
_INFINIBAND_GBPS |= {"NDR200": 200, "NDR": 400, "XDR": 800}
"""The data rate of a port of four lanes, or of two where a number follows. Line coding is taken off."""


def parse_bytes(value: object) -> int:
    """Bytes, from a number or from text such as 2MB (decimal) or 2MiB (binary)."""
    amount = _SIZE.parse(value)
    # 0.1MiB is fair to round, but a bare 1.5 has most likely lost its unit.
    if amount != round(amount) and re.fullmatch(_NUMBER, str(value).strip()):
        raise ValueError(f"{value} is not a whole number of bytes. Is a unit missing, as in {value}MB?")
    return round(amount)


def parse_seconds(value: object) -> float:
    return float(_TIME.parse(value))


def parse_speed(value: object) -> float:
    """Bits per second. A bare number is refused, since 400 could be in any unit."""
    if isinstance(value, str) and (gbps := _INFINIBAND_GBPS.get(value.strip().upper())):
        value = f"{gbps}G"
    return float(_SPEED.parse(value))


def parse_bandwidth(value: object) -> float:
    """Bytes per second."""
    return float(_BANDWIDTH.parse(value))


def parse_flops(value: object) -> float:
    """Floating-point operations per second."""
    return float(_COMPUTE.parse(value))


def parse_metres(value: object) -> float:
    return float(_LENGTH.parse(value))


def parse_watts(value: object) -> float:
    return float(_POWER.parse(value))


def parse_ratio(value: object) -> object:
    """3:1 is 3. Anything without a colon is left to be read as a number."""
    if not isinstance(value, str) or ":" not in value:
        return value
    if not (match := _RATIO.fullmatch(value)) or not float(match[2]):
        raise ValueError(f"expected a ratio, not {value[:40]!r}. Write it like 3 or 3:1.")
    return float(match[1]) / float(match[2])


def _scaled(amount: float, units: Mapping[str, int | str], digits: int | None = None) -> tuple[str, str]:
    """The number and unit that read best: the largest unit that fits. Exact, unless `digits` is given."""
    number = Decimal(str(amount) if digits is None else f"{amount:.{digits}g}")
    fitting = [unit for unit, factor in units.items() if Decimal(factor) <= abs(number)]
    unit = fitting[-1] if fitting else next(iter(units))
    number /= Decimal(units[unit])
    if digits is not None:
        number = Decimal(f"{number:.{digits}g}")
    return f"{number.normalize():f}", unit


def _measured(amount: float, units: Mapping[str, int | str]) -> str:
    """Three digits. Zeros at the end are kept if the amount was rounded: 10.98 s is 11.0 s, and 11 s stays so."""
    number, unit = _scaled(amount, units, digits=3)
    if abs(float(number)) < 100 and not isclose(float(number) * float(units[unit]), amount):
        number = f"{Decimal(number):.{2 - Decimal(number).adjusted()}f}"
    return f"{number} {unit}"


def format_bytes(size: float) -> str:
    """Binary units for sizes that were plainly given in them (512 KiB), and decimal units otherwise (1.5 GB)."""
    number, prefix = _scaled(size, _BINARY)
    if size % 1000 == 0 or size % 512 or len(number.partition(".")[2]) > 1:
        return format_decimal_bytes(size)
    return f"{number} {prefix}B"


def format_decimal_bytes(size: float) -> str:
    """For a measured size, such as a queue's, which may be a multiple of 1,024 by chance."""
    return _measured(size, _DECIMAL) + "B" if size >= 1000 else f"{size:.0f} B"


def format_seconds(seconds: float) -> str:
    if seconds == 0:
        return "0 s"
    largest = "s" if abs(seconds) < 600 else "min" if abs(seconds) < 7200 else "h" if abs(seconds) < 172800 else "d"
    names = list(_TIMES)
    return _measured(seconds, {unit: _TIMES[unit] for unit in names[: names.index(largest) + 1]})


def format_speed(speed_bps: float) -> str:
    """Text such as 400G or 1.6T."""
    return _speed_text(speed_bps, digits=4)


def format_metres(metres: float) -> str:
    return " ".join(_scaled(metres, {"m": 1, "km": 1000}, digits=4))


def format_watts(watts: float) -> str:
    return _measured(watts, _DECIMAL) + "W"


def _speed_text(speed_bps: float, digits: int | None = None) -> str:
    number, prefix = _scaled(speed_bps, _DECIMAL, digits)
    return number + (prefix or "b/s")


def _exact_text(unit: str) -> Callable[[float], str]:
    return lambda amount: " ".join(_scaled(amount, _DECIMAL)) + unit


# Rates are dumped as exact text, because a bare number would be refused when the dump is loaded.
Bytes = Annotated[int, BeforeValidator(parse_bytes), _SIZE.json_schema()]
Seconds = Annotated[float, BeforeValidator(parse_seconds), _TIME.json_schema()]
Metres = Annotated[float, BeforeValidator(parse_metres), _LENGTH.json_schema()]
Watts = Annotated[float, BeforeValidator(parse_watts), _POWER.json_schema()]
Ratio = Annotated[
    float,
    BeforeValidator(parse_ratio),
    WithJsonSchema({"type": ["number", "string"], "minimum": 0, "pattern": f"^{_RATIO.pattern}$", "format": "ratio"}),
]
BitsPerSecond = Annotated[
    float, BeforeValidator(parse_speed), PlainSerializer(_speed_text), _SPEED.json_schema(*_INFINIBAND_GBPS)
]
BytesPerSecond = Annotated[
    float, BeforeValidator(parse_bandwidth), PlainSerializer(_exact_text("B/s")), _BANDWIDTH.json_schema()
]
FlopsPerSecond = Annotated[
    float, BeforeValidator(parse_flops), PlainSerializer(_exact_text("FLOP/s")), _COMPUTE.json_schema()
]
