"""Lays a page out for a terminal. Colour only repeats what the words say."""

import io
from collections.abc import Iterable
from functools import singledispatch
from itertools import islice

from rich import table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from railwright.report.document import Bars, Block, Changes, Figures, Findings, Listing, Page, Section, Sentences, Table
from railwright.report.printable import printable
from railwright.report.words import percent

TEXT_WIDTH = 80
MAX_WIDTH = 110
_INDENT = 2
_LINES_PER_WRITE = 10_000
_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold blue"}
_ASCII = str.maketrans({"→": ">", "█": "#", "▌": "|", "─": "-", "×": "x", "•": "*", "–": "-"})


class _Screen:
    """Writes text as text: without markup, control characters or trailing spaces."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.width = min(console.width, MAX_WIDTH)

    def show(self, content: RenderableType, indent: int = _INDENT) -> None:
        options = self._console.options.update_width(self.width)
        for segments in self._console.render_lines(Padding(content, (0, 0, 0, indent)), options, pad=False):
            line = Text.assemble(*((self._encodable(segment.text), segment.style or "") for segment in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)

    def verbatim(self, lines: Iterable[str], indent: int = _INDENT, style: str = "") -> None:
        """Never wrapped, so that the lines can be copied."""
        padded = (" " * indent + self._encodable(printable(line)) for line in lines)
        while batch := "\n".join(islice(padded, _LINES_PER_WRITE)):
            self._console.print(Text(batch, style), soft_wrap=True)

    def gap(self) -> None:
        self._console.line()

    def _encodable(self, text: str) -> str:
        return text.translate(_ASCII) if self._console.options.ascii_only else text


def print_page(page: Page, console: Console) -> None:
    screen = _Screen(console)
    screen.show(_text(page.title, "bold"), indent=0)
    screen.show(_text(page.subtitle), indent=0)
    for section in sorted(page.sections, key=lambda section: section.verdict):
        if blocks := [block for block in section.blocks if block.in_terminal]:
            _print_section(screen, section, blocks)
    screen.gap()
    screen.show(_text(page.footer, "dim"), indent=0)


def print_sections(sections: list[Section], console: Console) -> None:
    """Without a page around them."""
    screen = _Screen(console)
    for section in sections:
        _print_section(screen, section, list(section.blocks))
    if sections:
        screen.gap()


def page_text(page: Page) -> str:
    text = io.StringIO()
    print_page(page, Console(file=text, width=TEXT_WIDTH, color_system=None, force_jupyter=False))
    return text.getvalue().rstrip()


def _print_section(screen: _Screen, section: Section, blocks: list[Block]) -> None:
    title = _text(section.title, "bold")
    screen.gap()
    screen.show(Text.assemble(("── ", "dim"), title, (" " + "─" * (screen.width - title.cell_len - 4), "dim")), 0)
    if section.subtitle:
        screen.show(_text(section.subtitle))
    for at, block in enumerate(blocks):
        if at or section.subtitle:
            screen.gap()
        if block.title:
            screen.show(_text(block.title, "bold"))
        _print(block, screen)
        if block.note:
            screen.show(_text(block.note, "dim"))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _grid(*numeric: bool, gap: int = 2) -> table.Table:
    """Numbers keep their width, and words wrap."""
    columns = (table.Column(justify="right" if flag else "left", no_wrap=flag, overflow="fold") for flag in numeric)
    return table.Table.grid(*columns, padding=(0, gap, 0, 0))


@singledispatch
def _print(block: Block, screen: _Screen) -> None:
    raise TypeError(f"a terminal cannot show a {type(block).__name__}")


@_print.register
def _figures(block: Figures, screen: _Screen) -> None:
    grid = _grid(*(False for _ in block.figures), gap=4)
    grid.add_row(*(_text(figure.value, "bold cyan") for figure in block.figures))
    grid.add_row(*(_text(figure.label) for figure in block.figures))
    screen.show(grid)


@_print.register
def _bars(block: Bars, screen: _Screen) -> None:
    grid = _grid(False, True, True, False)
    words = max(len(bar.label) for bar in block.bars) + max(len(bar.value) for bar in block.bars)
    room = max(screen.width - words - len("100.0%") - 4 * _INDENT, 1)
    for bar in block.bars:
        full, half = divmod(round(2 * room * bar.share), 2)
        drawn = Text("█" * full + "▌" * half, "cyan")
        grid.add_row(_text(bar.label), _text(bar.value), percent(bar.share), drawn)
    screen.show(grid)


@_print.register
def _table(block: Table, screen: _Screen) -> None:
    grid = _grid(*(column.numeric for column in block.columns))
    grid.add_row(*(_text(column.name, "dim") for column in block.columns))
    for row in block.rows:
        grid.add_row(*map(_text, row))
    screen.show(grid)


@_print.register
def _changes(block: Changes, screen: _Screen) -> None:
    width = max(len(change.gain) for change in block.changes)
    for change in block.changes:
        grid = _grid(True, False)
        grid.add_row(_text(change.gain.rjust(width), "bold"), _text(change.words))
        screen.show(grid)
        screen.verbatim(change.options, width + 2 * _INDENT, "cyan")


@_print.register
def _findings(block: Findings, screen: _Screen) -> None:
    width = max((len(finding.severity) for finding in block.findings), default=0)
    for finding, (where, place, commands) in block.detailed():
        grid, indent = _grid(False, False), width + 2 * _INDENT
        heading = Text.assemble(_text(finding.rule, "bold"), " ", _text(where), overflow="fold")
        grid.add_row(_text(finding.severity.ljust(width), _SEVERITY_STYLES[finding.severity]), heading)
        grid.columns[0].no_wrap = True
        screen.show(grid)
        screen.verbatim(filter(None, [place]), indent, "dim")
        screen.show(_text(finding.message), indent)
        screen.show(_text(f"→ {finding.fix}"), indent)
        screen.verbatim(commands, indent + _INDENT, "cyan")
    if not block.findings:
        screen.show("None.")


@_print.register
def _sentences(block: Sentences, screen: _Screen) -> None:
    grid = _grid(True, False, gap=1)
    for sentence in block.sentences:
        grid.add_row("•", _text(sentence))
    screen.show(grid)


@_print.register
def _listing(block: Listing, screen: _Screen) -> None:
    screen.verbatim(block.lines())
