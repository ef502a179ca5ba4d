"""Indented text as statements, with an account of each line that is not modelled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from railwright.devices.model import Doubt
from railwright.devices.systems.ios.grammar import ANYTHING, Command, Grammar
from railwright.devices.systems.ios.statements import UNREAD, Setting, Statement
from railwright.devices.systems.limits import Budget, check_depth
from railwright.errors import InputError

_BANNER = re.compile(r"banner (?:motd|login|exec)(?: (\^C|.)(.*))?|comment")
_INDENTED = re.compile(r"^[ \t]+[a-z]", re.MULTILINE)
_EXITS = ("exit", "exit-address-family", "exit-vrf", "end")
_UNKNOWN = Grammar()
_NO_COMMAND = Command(status="not understood")
_new = object.__new__

_Plain = tuple[str, tuple[str, ...], bool]
"""A setting's name and arguments, and whether it is on."""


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
    parsed = Parsed(Statement(1, on=True, section=True), text.split("\n"), Budget(name))
    mode = Mode(-1, grammar, [parsed.root])
    modes, flat = [mode], not _INDENTED.search(text)
    repeats: dict[tuple[Grammar, int], dict[str, _Plain]] = defaultdict(dict)
    met: dict[str, _Plain] = {}
    settings = parsed.root.settings
    lines = enumerate(parsed.texts, 1)
    for number, line in lines:
        # Most lines are settings that stand again under each port. Those that this mode has met take a short cut.
        if line in met:
            key, arguments, on = met[line]
            settings[key] = setting = _new(Setting)
            setting.line, setting.arguments, setting.on = number, arguments, on
            continue
        words = line.lstrip()
        if (initial := words[:1]) in "!#":
            continue
        indent = len(line) - len(words)
        if "  " in words or words[-1] == " " or not words.isprintable():
            words = " ".join(words.split())
        if initial in "bc" and _skip_banner(words, lines, parsed, name, number):
            parsed.others[number] = (modes[0],)
            continue
        depth = len(modes) - 1
        while indent <= modes[depth].indent:
            depth -= 1
        command = None if flat else modes[depth].grammar.command(words)
        if command is None:
            depth = _taking(modes, None if flat else depth, words)
            command = modes[depth].grammar.command(words)
        del modes[depth + 1 :]
        current = modes[depth]
        sections = current.sections
        key, inner, keys, arguments, negation, is_plain, status, _, within = command or _NO_COMMAND
        if within and status != "harmless":
            # No mode that a range opens has inline sections.
            sections = sections and [sections[0].inline(within, number)]
        if with_history and command and key:
            parsed.history += [(section, command, number) for section in sections]
        if is_plain and len(sections) == 1:
            sections[0].settings[key] = setting = _new(Setting)
            setting.line, setting.arguments, setting.on = number, arguments, not negation
            if current is mode and not (within or flat or with_history):
                met[line] = key, arguments, not negation
                continue
        elif command and key:
            if len(sections) == 1 and (keys is None or len(keys) == 1):
                taken = sections[0].take(command, number)
            else:
                taken = _take(parsed.budget, sections, command, number)
            if inner and not negation:
                modes.append(tuple.__new__(Mode, (indent, inner, taken, number, command)))
        else:
            _pass_over(parsed, modes, sections, command, (number, indent, words), flat)
            check_depth(len(modes), name, number)
        if modes[-1] is not mode:
            mode, met = modes[-1], {}
            if len(mode.sections) == 1:
                met, settings = repeats[mode.grammar, mode.indent], mode.sections[0].settings
    return parsed


def _taking(modes: list[Mode], indented: int | None, words: str) -> int:
    """The mode of a line that is unknown where its indent puts it, or in a file without indents.

    As on a switch, that is the innermost open mode that takes it.
    """
    commands = [(depth, modes[depth].grammar.command(words)) for depth in range(indented or 0, len(modes))]
    known = [(bool(command.name), depth) for depth, command in commands if command]
    if indented is None:
        return max(known)[1] if known else len(modes) - 1
    return max(known)[1] if known and max(known)[0] else indented


def _take(budget: Budget, sections: list[Statement], command: Command, line: int) -> list[Statement]:
    budget.spend(len(sections) * len(command.keys or [command.name]))
    return [statement for section in sections for statement in section.take(command, line)]


def _pass_over(
    parsed: Parsed,
    modes: list[Mode],
    sections: list[Statement],
    command: Command | None,
    line: tuple[int, int, str],
    flat: bool,
) -> None:
    """A line that no rule takes may still leave a mode, or open one."""
    number, indent, words = line
    if words in _EXITS:
        del modes[1 if words == "end" else max(1, len(modes) - flat) :]
        parsed.has_end |= words == "end"
        return
    _note(parsed, modes, sections, command, number)
    # Without indents nothing ends a block, and one that takes any line would swallow the rest.
    if command and command.inner and not (flat and command.inner is ANYTHING):
        modes.append(Mode(indent, command.inner, [], number))
    elif number in parsed.unread and not flat:
        modes.append(Mode(indent, _UNKNOWN, [], number))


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
