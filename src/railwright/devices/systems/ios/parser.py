"""Indented text as statements, with an account of each line that is not modelled."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from railwright.devices.model import Doubt
from railwright.devices.systems.ios.grammar import Command, Grammar
from railwright.devices.systems.ios.statements import UNREAD, Statement
from railwright.devices.systems.limits import Budget, check_depth
from railwright.errors import InputError

_BANNER = re.compile(r"banner (?:motd|login|exec)(?: (\^C|.)(.*))?|comment")
_INDENTED = re.compile(r"^[ \t]+[a-z]", re.MULTILINE)
_EXITS = ("exit", "exit-address-family", "exit-vrf", "end")
_UNKNOWN = Grammar()


class Mode(NamedTuple):
    indent: int
    """Of the line that opened it."""
    grammar: Grammar
    sections: list[Statement]
    """Those that it fills."""
    line: int = 0
    command: Command = Command()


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


def parse(text: str, name: str, grammar: Grammar) -> Parsed:
    parsed = Parsed(Statement(1, on=True, section=True), text.split("\n"), Budget(name))
    mode = Mode(-1, grammar, [parsed.root])
    modes, flat = [mode], not _INDENTED.search(text)
    lines = enumerate(parsed.texts, 1)
    for number, line in lines:
        words = line.lstrip()
        if not words or words[0] in "!#":
            continue
        indent = len(line) - len(words)
        if "  " in words or words[-1] == " " or not words.isprintable():
            words = " ".join(words.split())
        if words[0] in "bc" and _skip_banner(words, lines, parsed, name, number):
            parsed.others[number] = (modes[0],)
            continue
        if flat or indent <= mode.indent:
            del modes[_depth(modes, None if flat else indent, words) + 1 :]
            mode = modes[-1]
        command, sections = mode.grammar.command(words), mode.sections
        if command and command.within and command.status != "harmless":
            sections = [section.inline(*command.within, number) for section in sections]
        if command and command.is_plain and len(sections) == 1:
            sections[0].settings[command.name] = Statement(number, command.arguments, not command.negation)
        elif command and command.name:
            taken = _take(parsed.budget, sections, command, number)
            if command.inner and not command.negation:
                modes.append(mode := Mode(indent, command.inner, taken, number, command))
        elif words in _EXITS:
            del modes[1 if words == "end" else max(1, len(modes) - flat) :]
            mode = modes[-1]
            parsed.has_end |= words == "end"
        else:
            _note(parsed, modes, sections, command, number)
            if command and command.inner:
                modes.append(mode := Mode(indent, command.inner, [], number))
            elif number in parsed.unread and not flat:
                modes.append(mode := Mode(indent, _UNKNOWN, [], number))
            check_depth(len(modes), name, number)
    return parsed


def _depth(modes: list[Mode], indent: int | None, words: str) -> int:
    """The mode of a line. Where its indent does not tell, it is the innermost that takes it, as on a switch."""
    depth = len(modes) - 1
    if indent is not None:
        while indent <= modes[depth].indent:
            depth -= 1
        if modes[depth].grammar.command(words) or words in _EXITS:
            return depth
    commands = [mode.grammar.command(words) for mode in modes]
    lowest = 0 if indent is None else depth
    known = [(bool(one.name), place) for place, one in enumerate(commands) if one and place >= lowest]
    if known and (indent is None or max(known)[0]):
        return max(known)[1]
    return depth


def _take(budget: Budget, sections: list[Statement], command: Command, line: int) -> list[Statement]:
    statements = len(sections) * len(command.keys or [command.name])
    if statements == 1:
        return sections[0].take(command, line)
    budget.spend(statements)
    return [statement for section in sections for statement in section.take(command, line)]


def _note(parsed: Parsed, modes: list[Mode], sections: list[Statement], command: Command | None, line: int) -> None:
    parsed.others[line] = tuple(modes)
    if command and command.status == "harmless":
        return
    parsed.unread.add(line)
    if what := command.doubt if command else modes[-1].grammar.doubt:
        sections = sections or next(mode.sections for mode in reversed(modes) if mode.sections)
        _take(parsed.budget, sections, Command(UNREAD, keys=[str(line)], arguments=(what,)), line)


def _skip_banner(words: str, lines: Iterator[tuple[int, str]], parsed: Parsed, name: str, number: int) -> bool:
    if not (banner := _BANNER.fullmatch(words)):
        return False
    end, text = banner[1], [words]
    if end and end in banner[2]:
        return True
    for _, later in lines:
        text.append(later)
        if end in later if end else later.strip() == "EOF":
            parsed.texts[number - 1] = " ".join(text)
            return True
    raise InputError("this banner or comment never ends. Is the file cut short?", place=f"{name}:{number}")
