"""Indented text as the statements that hold once all of it has been typed: the last word wins, and sections merge."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from railwright.devices.systems.ios.grammar import Command, Grammar
from railwright.devices.systems.limits import Budget, check_depth
from railwright.errors import InputError

_BANNER = re.compile(r"banner (?:motd|login|exec)(?: (\^C|.)(.*))?|comment")
_INDENTED = re.compile(r"^[ \t]+[a-z]", re.MULTILINE)
_NOTHING: dict[str, Any] = {}


class Statement:
    """True if it is there and not negated. One that is absent has line 0, and nothing in it."""

    __slots__ = ("arguments", "line", "lists", "on", "settings")

    def __init__(self, line: int = 0, arguments: tuple[str, ...] = (), on: bool = False, section: bool = False) -> None:
        self.line = line
        self.arguments = arguments
        self.on = on
        # Most statements hold no others, and are quicker to make without tables of their own.
        self.settings: dict[str, Statement] = {} if section else _NOTHING
        self.lists: dict[str, dict[str, Statement]] = {} if section else _NOTHING

    def __bool__(self) -> bool:
        return self.on

    def __getitem__(self, name: str) -> "Statement":
        return self.settings.get(name, ABSENT)

    @property
    def value(self) -> str:
        return self.arguments[0] if self.on and self.arguments else ""

    @property
    def negated(self) -> bool:
        return bool(self.line) and not self.on

    def all(self, name: str) -> dict[str, "Statement"]:
        """With those that are negated."""
        return self.lists.get(name, {})

    def each(self, name: str) -> dict[str, "Statement"]:
        return {key: statement for key, statement in self.all(name).items() if statement.on}

    def named(self, name: str, key: str) -> "Statement":
        return self.all(name).get(key, ABSENT)

    def over(self, base: "Statement") -> "Statement":
        """With whatever `base` sets and this does not."""
        if not base.on or not self.on:
            return self if self.line else base
        merged = Statement(self.line, self.arguments, on=True)
        merged.settings = base.settings | self.settings
        merged.lists = base.lists | {
            name: base.all(name) | {key: one.over(base.named(name, key)) for key, one in listed.items()}
            for name, listed in self.lists.items()
        }
        return merged

    def take(self, command: Command, line: int) -> list["Statement"]:
        """Types a command here, and gives the statements that it makes or enters."""
        name, inner, keys, arguments, negation = command[:5]
        table = self.settings if keys is None else self.lists.setdefault(name, {})
        taken = []
        for key in (name,) if keys is None else keys:
            if negation or not inner or not table.get(key):
                table.pop(key, None)
                if negation == "default":
                    continue
                table[key] = Statement(line, arguments, not negation, section=bool(inner))
            taken.append(table[key])
        return taken


ABSENT = Statement()


@dataclass(frozen=True)
class Parsed:
    root: Statement
    not_understood: tuple[int, ...]
    ignored: int
    budget: Budget
    """What is left for following its profiles and access lists."""


_Mode = tuple[int, Grammar, list[Statement]]
"""The indent of the line that opened it, what it takes, and the sections that it fills."""
_UNKNOWN = Grammar()


@lru_cache(4096)
def _command(mode: Grammar, words: str) -> Command | None:
    """Most lines stand many times in a file, or in every file."""
    return mode.command(words)


def count_signs(text: str, signs: Iterable[str]) -> int:
    """JSON is no command line, and its files are the longest to search."""
    return 0 if text.startswith("{") else sum(sign in text for sign in signs)


def parse(text: str, name: str, grammar: Grammar) -> Parsed:
    root = Statement(1, on=True, section=True)
    modes: list[_Mode] = [(-1, grammar, [root])]
    flat = not _INDENTED.search(text)
    not_understood, ignored, budget = [], 0, Budget(name)
    for line, indent, words in _lines(text, name):
        if flat:
            _leave_modes(modes, words)
        else:
            while indent <= modes[-1][0]:
                modes.pop()
        _, mode, sections = modes[-1]
        if (command := _command(mode, words)) and command.name:
            if len(sections) == 1 and command.is_plain:
                sections[0].settings[command.name] = Statement(line, command.arguments, not command.negation)
                continue
            taken = sections[0].take(command, line) if sections else []
            if len(sections) > 1 or len(taken) > 1:
                budget.spend(len(sections) * len(command.keys or "1"))
                taken += [statement for section in sections[1:] for statement in section.take(command, line)]
            if command.inner and not command.negation:
                modes.append((indent, command.inner, taken))
            continue
        if (command and command.status == "harmless") or words in ("exit", "end"):
            ignored += 1
        else:
            not_understood.append(line)
        if not flat:
            modes.append((indent, (command and command.inner) or _UNKNOWN, []))
            check_depth(len(modes), name, line)
        elif words in ("exit", "end"):
            del modes[max(1, len(modes) - 1) if words == "exit" else 1 :]
    return Parsed(root, tuple(not_understood), ignored, budget)


def _leave_modes(modes: list[_Mode], words: str) -> None:
    """Without indents, a command belongs to the innermost mode that takes it, as it does on a switch."""
    for status in ("modelled", "harmless"):
        for depth in reversed(range(len(modes))):
            if (command := _command(modes[depth][1], words)) and command.status == status:
                del modes[depth + 1 :]
                return


def _lines(text: str, name: str) -> Iterator[tuple[int, int, str]]:
    """The number, indent and words of each line that is no comment. A banner gives only its first."""
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        words = " ".join(line.split())
        if not words or words[0] in "!#":
            continue
        if words[0] in "bc" and (banner := _BANNER.fullmatch(words)):
            end = banner[1]
            ends = (end in later if end else later.strip() == "EOF" for _, later in lines)
            if not (end and end in banner[2]) and not any(ends):
                raise InputError("this banner or comment never ends. Is the file cut short?", place=f"{name}:{number}")
            words = "banner"
        yield number, len(line) - len(line.lstrip()), words
