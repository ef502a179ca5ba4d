"""Changes that keep a file's syntax, and so reach further than changed bytes do."""

import re
from collections.abc import Callable
from random import Random

_PUMPED_BYTES = 60_000
_NUMBER = re.compile(rb"\d+(?:\.\d+)?")
_WORD = re.compile(rb"[\w./:-]+")
_VALUE = re.compile(rb'"[^"\n]*"(?!:)|(?<=: )[\w.-]+|\[[^][]*\]|\{[^{}]*\}')
_NUMBERS = [b"%d" % number for number in (0, 1, -1, 2, 7, 8, 64, 4096, 2**31 - 1, 2**32, 2**63, 10**30)]
_NUMBERS += [b"0.5", b"1e-320", b"1e308", b"1e999", b"NaN", b"inf", b"9" * 400, b"9" * 5000, b"1-2", b"", "²".encode()]
_VALUES = [b"null", b"true", b"0", b"[]", b"{}", b'""', b"[null]", b"[[1]]", b'{"a": 1}', rb'"\ud800"', rb'"\u0000"']


def mutated(data: bytes, random: Random, fallback: Callable[[bytes], bytes]) -> bytes:
    """`fallback` changes bytes blindly."""
    for _ in range(random.choice((1, 1, 2, 4))):
        match random.randrange(7):
            case 0 | 1:
                data = _replaced(data, _NUMBER, _NUMBERS, random)
            case 2:
                data = _replaced(data, _VALUE, _VALUES, random)
            case 3:
                data = _replaced(data, _WORD, _WORD.findall(data) or [b""], random)
            case 4:
                data = _reordered(data, random)
            case 5 if random.random() < 0.15:
                data = _pumped(data, random)
            case _:
                data = fallback(data)
    return data


def _replaced(data: bytes, pattern: re.Pattern[bytes], choices: list[bytes], random: Random) -> bytes:
    """In one place or, at times, wherever the same text stands."""
    if not (found := list(pattern.finditer(data))):
        return data
    old, new = random.choice(found), random.choice(choices)
    if random.random() < 0.2:
        return pattern.sub(lambda each: new if each[0] == old[0] else each[0], data)
    return data[: old.start()] + new + data[old.end() :]


def _pumped(data: bytes, random: Random) -> bytes:
    """A short piece many times over, on which a quadratic pattern or loop hangs."""
    at = random.randrange(len(data) + 1)
    piece = random.choice((data[at : at + 1], data[at : at + random.randint(2, 12)], b" ", b"\n", b"1", b"a"))
    return data[:at] + piece * (_PUMPED_BYTES // max(len(piece), 1)) + data[at:]


def _reordered(data: bytes, random: Random) -> bytes:
    """Some lines are dropped, or repeated elsewhere, or one is cut short."""
    lines = data.split(b"\n")
    at, count = random.randrange(len(lines)), random.choice((1, 1, 3, 20))
    match random.randrange(3):
        case 0:
            del lines[at : at + count]
        case 1:
            to = random.randrange(len(lines))
            lines[to:to] = lines[at : at + count]
        case _:
            lines[at] = lines[at].rpartition(b" ")[0]
    return b"\n".join(lines)
