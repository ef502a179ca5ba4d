"""Text in columns. Rich measures, wraps and colours it; its tables are slow, and cut numbers short."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from railwright.report.printable import printable

MAX_WIDTH = 110
INDENT = 2
_LONGEST_WHOLE = 10
"""No word or number up to this length is split. Rather a line runs past the edge."""
_LINES_PER_WRITE = 10_000
_ASCII = str.maketrans({"→": ">", "█": "#", "▌": "|", "─": "-", "×": "x", "•": "*", "–": "-"})


class Cell(NamedTuple):
    text: str
    style: str = ""


class Screen:
    """Writes text as text: without markup, control characters or trailing spaces."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._ascii_only = console.options.ascii_only
        self.width = min(console.width, MAX_WIDTH)

    def paragraph(self, text: str, style: str = "", indent: int = INDENT) -> None:
        self.grid([[Cell(text, style)]], indent=indent)

    def grid(
        self, rows: Iterable[Sequence[Cell]], numeric: Collection[int] = (), gap: int = 2, indent: int = INDENT
    ) -> None:
        """The `numeric` columns are set to the right, and are the last to be narrowed."""
        cells = [[Cell(self._plain(text), style) for text, style in row] for row in rows]
        columns = [[cell.text for cell in column] for column in zip_longest(*cells, fillvalue=Cell(""))]
        widths = _fitted(columns, numeric, self.width - indent - gap * (len(columns) - 1))
        self._write(part for row in cells for part in self._row(row, widths, numeric, gap, indent))

    def verbatim(self, lines: Iterable[str], style: str = "", indent: int = INDENT) -> None:
        """Never wrapped, so that the lines can be copied."""
        padded = (" " * indent + self._plain(line) for line in lines)
        while batch := "\n".join(islice(padded, _LINES_PER_WRITE)):
            self._write([Segment(batch, Style.parse(style)), Segment.line()])

    def gap(self) -> None:
        self._write([Segment.line()])

    def _row(
        self, row: Sequence[Cell], widths: Sequence[int], numeric: Collection[int], gap: int, indent: int
    ) -> Iterator[Segment]:
        wrapped = [self._wrapped(cell.text, width) for cell, width in zip(row, widths, strict=False)]
        for line in zip_longest(*wrapped, fillvalue=""):
            spaces = indent
            for column, text in enumerate(line):
                spare = widths[column] - cell_len(text)
                before, after = (spare, 0) if column in numeric else (0, spare)
                spaces += before
                if text:
                    yield Segment(" " * spaces)
                    yield Segment(text, Style.parse(row[column].style))
                    spaces = 0
                spaces += after + gap
            yield Segment.line()

    def _wrapped(self, text: str, width: int) -> list[str]:
        if cell_len(text) <= width:
            return [text.rstrip()]
        return [line.plain.rstrip() for line in Text(text).wrap(self._console, width, overflow="fold")]

    def _plain(self, text: str) -> str:
        return printable(text).translate(_ASCII) if self._ascii_only else printable(text)

    def _write(self, segments: Iterable[Segment]) -> None:
        self._console.print(Segments(segments), crop=False)


def _fitted(columns: Sequence[Sequence[str]], numeric: Collection[int], room: int) -> list[int]:
    """The widest column gives way: between words, then in the headers of numbers, and then within long words."""
    widths = [min(_widest(texts), MAX_WIDTH) for texts in columns]
    if sum(widths) <= room:
        return widths
    floors = []
    for at, texts in enumerate(columns):
        word = _widest(word for text in texts for word in text.split())
        number = max(word, _widest(texts[1:]))
        least = min(word, _LONGEST_WHOLE)
        floors.append((widths[at], number, least) if at in numeric else (word, word, least))
    for floor in zip(*floors, strict=True):
        while sum(widths) > room and (loose := [at for at, width in enumerate(widths) if width > floor[at]]):
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _widest(texts: Iterable[str]) -> int:
    return max(map(cell_len, texts), default=0)
