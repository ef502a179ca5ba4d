"""The kinds of value in Junos statements."""

import re
from functools import lru_cache
from ipaddress import IPv4Network

from railwright.devices.systems import values

MANAGEMENT_PORTS = ("re0:mgmt-0", "re1:mgmt-0", "em0", "em1", "fxp0", "me0", "vme")
MANAGEMENT_INSTANCE = "mgmt_junos"
EXPRESSION_PARTS = re.compile(r"&&|\|\||[()!]|[^\s()!&|]+|\S")

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_LENGTH = r"/(?:3[0-2]|[12]?\d)"
_ADDRESS = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_DECIMAL = r"\d{1,15}(?:\.\d{1,9})?"
_MULTIPLES = {"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
KINDS = {
    kind: re.compile(pattern, re.ASCII | re.DOTALL)
    for kind, pattern in {
        "NAME": ".*",
        "NUMBER": r"\d{1,10}",
        "DECIMAL": _DECIMAL,
        "ASN": r"\d{1,10}|\d{1,5}\.\d{1,5}",
        "SPAN": r"\d{1,10}(?:-\d{1,10})?",
        "RATE": f"{_DECIMAL}[kmgtKMGT]?",
        "SPEED": r"\d{1,4}(?:\.\d)?[mgtMGT]|auto",
        "ADDRESS": _ADDRESS,
        "SUBNET": f"{_ADDRESS}(?:{_LENGTH})?",
        "PREFIX": rf"{_ADDRESS}(?:{_LENGTH})?|{_OCTET}(?:\.{_OCTET}){{0,2}}{_LENGTH}",
        "IPV6": r"[\da-fA-F]{0,4}:[\da-fA-F.]*:[\da-fA-F:.]*(?:%\S+)?(?:/\d{1,3})?",
        "LENGTH": _LENGTH,
        "LENGTHS": f"{_LENGTH}-{_LENGTH}",
        "UNIT": r"[a-z][a-z\d/:-]*(?:\.\d+)?",
        "BUNDLE": r"ae\d+",
    }.items()
}


@lru_cache(maxsize=1024)
def prefix(word: str) -> IPv4Network | None:
    """Junos takes `10/8` for `10.0.0.0/8`."""
    address, slash, length = word.partition("/")
    if slash:
        address += ".0" * (3 - address.count("."))
    return values.ipv4_network(f"{address}{slash}{length}")


def rate_bps(word: str) -> float:
    """Of a word of the kind RATE."""
    multiple = _MULTIPLES.get(word[-1].lower())
    return float(word[:-1]) * multiple if multiple else float(word)


def span(word: str) -> range:
    """Of a word of the kind SPAN."""
    first, _, last = word.partition("-")
    return range(int(first), int(last or first) + 1)


def unit_name(word: str) -> str:
    """An interface that is named without a unit stands for its unit 0."""
    return word if "." in word else f"{word}.0"
