"""Words that command lines spell alike. Each function gives None for a word that is not of its kind."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_network
from typing import TypeVar

from railwright.devices.addresses import parse_address
from railwright.devices.model import Located, Password

T = TypeVar("T")
Network = IPv4Network | IPv6Network

DSCP_NAMES = (
    {"default": 0, "be": 0, "ef": 46, "nc1": 48, "nc2": 56}
    | {f"cs{selector}": 8 * selector for selector in range(8)}
    | {f"af{major}{drop}": 8 * major + 2 * drop for major in range(1, 5) for drop in range(1, 4)}
)
PORT_NAMES = {"ftp": 21, "ssh": 22, "telnet": 23, "finger": 79, "www": 80, "http": 80, "snmp": 161, "https": 443}
_SPEED = re.compile(r"(\d{1,7}(?:\.\d)?)([mgt]?)", re.ASCII)
_MASK = re.compile(r"[*.#xX]*|<.*>|(?i:redacted|removed|hidden)")
"""What a system or a backup tool shows in place of a secret."""
_ENCRYPTED = re.compile(r"\$\w+\$")
"""Such as Junos's `$9$` or NVUE's `$nvsec$`."""
_ROCE = re.compile("roce(?!ss|ed)|rdma", re.IGNORECASE)


def number(word: str) -> int | None:
    return int(word) if len(word) <= 10 and word.isascii() and word.isdigit() else None


def asn(word: str) -> int | None:
    """Plain, or as two halves with a dot."""
    if "." not in word:
        found = number(word)
    else:
        high, low = map(number, word.split(".", 1))
        found = None if high is None or low is None or low >> 16 else high << 16 | low
    return None if found is None or found >> 32 else found


def password(text: str, is_encrypted: bool = False) -> Password:
    if _MASK.fullmatch(text):
        return Password()
    return Password(sha256(text.encode()).digest(), is_clear=not (is_encrypted or _ENCRYPTED.match(text)))


def route_target(word: str) -> str | None:
    """In one spelling, whichever system wrote it."""
    owner, _, assigned = word.removeprefix("target:").partition(":")
    administrator = "*" if owner in ("*", "ANY") else address(owner) or asn(owner.removesuffix("L"))
    return None if administrator is None or number(assigned) is None else f"{administrator}:{int(assigned)}"


def route_targets(words: Iterable[str], auto: str = "") -> frozenset[str]:
    """The valid ones. `auto` is the target that this word stands for."""
    return frozenset(filter(None, (route_target(auto if word == "auto" else word) for word in words)))


@lru_cache(maxsize=64)
def speed_bps(word: str) -> float | None:
    """Such as `400g-4`, `1.6t` or, in Mb/s, `400000`."""
    match = _SPEED.match(word.lower())
    return float(match[1]) * {"": 1e6, "m": 1e6, "g": 1e9, "t": 1e12}[match[2]] if match else None


def address(word: str) -> IPv4Address | None:
    return found.ip if (found := parse_address(word)) else None


def network(word: str) -> Network | None:
    try:
        return ip_network(word, strict=False)
    except ValueError:
        return None


def ipv4_network(word: str) -> IPv4Network | None:
    return found.network if (found := parse_address(word)) else None


def ipv4_networks(words: Iterable[str]) -> tuple[IPv4Network, ...]:
    return tuple(filter(None, map(ipv4_network, words)))


def names_roce(things: Iterable[Located]) -> bool:
    distinct = {id(thing.names): thing.names for thing in things}
    return any(_ROCE.search(" ".join(names.values())) for names in distinct.values())


def set_lines(**lines: int) -> dict[str, int]:
    return {name: line for name, line in lines.items() if line}


def by_priority(by_class: Mapping[int, T], priorities: Mapping[int, int]) -> dict[int, T]:
    return {priorities[key]: value for key, value in by_class.items() if key in priorities}
