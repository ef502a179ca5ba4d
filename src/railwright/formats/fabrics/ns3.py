"""What the topology files of HPCC and SimAI share: numbered nodes, and links as ns-3 reads them, word by word."""

from collections.abc import Iterator
from functools import cache
from typing import NoReturn

from railwright.errors import InputError
from railwright.formats.fabrics.cabling import MAX_CABLES, Cable, Cabling, Remark, Source
from railwright.units import parse_bandwidth, parse_seconds, parse_speed


def first_words(opening: str) -> list[str]:
    return opening.lstrip().partition("\n")[0].split()


class Words:
    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._line = 1
        self._words = self._each(source.text)

    def _each(self, text: str) -> Iterator[str]:
        for number, line in enumerate(text.split("\n"), start=1):
            for word in line.split():
                self._line = number
                yield word

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(cause, place=f"{self._name}:{self._line}")

    def take(self, what: str) -> str:
        return next(self._words, None) or self.refuse(f"the file ends before {what}")

    def whole(self, what: str, below: int = MAX_CABLES + 1) -> int:
        word = self.take(what)
        if not (word.isdecimal() and len(word) < 20 and int(word) < below):
            self.refuse(f"{what} must be a whole number from 0 to {below - 1:,}, not {word[:40]!r}")
        return int(word)

    def nodes(self, count: int, kind: str, nodes: int) -> set[int]:
        found = {self.whole(f"{kind} {at + 1:,} of {count:,}", nodes) for at in range(count)}
        if len(found) < count:
            self.refuse(f"a {kind} is listed twice. Does the header declare too many?")
        return found

    def links(self, count: int, nodes: int, cabling: Cabling) -> list[Cable]:
        """Between the file's node numbers. As in ns-3, whatever follows the declared count is not read."""
        cables = []
        lossy = 0
        for at in range(count):
            link = f"link {at + 1:,} of the {count:,} declared"
            a, b = self.whole(f"a node of {link}", nodes), self.whole(f"a node of {link}", nodes)
            rate, delay, errors = (self.take(f"the end of {link}") for _ in range(3))
            try:
                cables.append(Cable(a, "", b, "", _bps(rate), delay_s=_seconds(delay)))
                lossy += float(errors) > 0
            except ValueError as error:
                self.refuse(f"a link is two nodes, a rate, a delay and an error rate: {error}")
        if lossy:
            message = f"The error rates of {lossy:,} of the links are not imported."
            cabling.remarks.append(Remark("not-imported", "warning", message, "Add losses under `failures`."))
        if next(self._words, None):
            message = f"The header declares {count:,} links, and more follows from {self._name}:{self._line}."
            fix = f"{cabling.format} does not read it either. Raise the count if those links are meant."
            cabling.remarks.append(Remark("unread-lines", "warning", message, fix))
        return cables


@cache
def _bps(word: str) -> float:
    """ns-3 takes a capital B for bytes."""
    bps = parse_bandwidth(word.replace("Bps", "B/s")) * 8 if word.endswith(("Bps", "B/s")) else parse_speed(word)
    if not 1e3 <= bps <= 1e18:
        raise ValueError(f"{word} is not a link's speed")
    return bps


@cache
def _seconds(word: str) -> float:
    if (seconds := parse_seconds(word)) > 0.5:
        raise ValueError(f"{word} is over half a second. Is a unit missing?")
    return seconds
