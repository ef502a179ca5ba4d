"""Indented text as statements, with an account of each line that is not modelled."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from railwright.devices.model import Doubt
from railwright.devices.systems.ios._modes import Mode, read_lines
from railwright.devices.systems.ios.grammar import Command, Grammar
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_INDENTED = re.compile(r"^[ \t]+[a-z]", re.MULTILINE)


@dataclass
class Parsed:
    root: Statement
    texts: list[str]
    """The file's lines. The first line of a banner holds all of it."""
    budget: Budget
    """What is left for following its profiles and access lists."""
    others: dict[int, tuple[Mode, ...]] = field(default_factory=dict)
    """The lines that no rule takes, with the modes around each."""
    unread: set[int] = field(default_factory=set)
    """A reader adds the lines that a rule took, but whose values it cannot use."""
    doubts: dict[Doubt, None] = field(default_factory=dict)
    has_end: bool = False
    history: list[tuple[Statement, Command, int]] = field(default_factory=list)
    """If asked for: every command that a rule took, even one that a later overrides, with its section and line."""

    @property
    def not_understood(self) -> tuple[int, ...]:
        return tuple(sorted(self.unread))

    @property
    def ignored(self) -> int:
        return len(self.others.keys() - self.unread)

    def doubt(self, line: int, what: str, port: str = "") -> None:
        self.unread.add(line)
        self.doubts[Doubt(line, what, port)] = None

    def reject(self, statement: Statement) -> None:
        """Counts a statement, with all that it holds, as not understood."""
        self.unread.update(statement.lines())

    def doubt_unread(self, section: Statement, port: str = "") -> None:
        """For a section that is in use: its unknown lines, and those that it inherits, cast doubt."""
        for unread in section.unread:
            self.budget.spend(1)
            self.doubt(unread.line, unread.value, port)


def count_signs(text: str, signs: Iterable[str]) -> int:
    """JSON is no command line, and its files are the longest to search."""
    return 0 if text.startswith("{") else sum(sign in text for sign in signs)


def parse(text: str, name: str, grammar: Grammar, with_history: bool = False) -> Parsed:
    text = text.expandtabs() if "\t" in text else text
    parsed = Parsed(Statement(1, on=True, section=True), text.split("\n"), Budget(name))
    read_lines(parsed, name, grammar, not _INDENTED.search(text), with_history)
    return parsed
