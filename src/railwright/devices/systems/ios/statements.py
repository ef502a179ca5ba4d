"""The statements that hold once all of a config has been typed: the last word wins, and sections merge."""

from collections.abc import Iterable, Iterator
from typing import Any

from railwright.devices.systems.ios.grammar import Command

UNREAD = "unread"
"""The list of a section's lines that are not understood and may change where packets go. The value of each is what."""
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

    @property
    def unread(self) -> Iterable["Statement"]:
        return self.all(UNREAD).values()

    def all(self, name: str) -> dict[str, "Statement"]:
        """With those that are negated."""
        return self.lists.get(name, {})

    def each(self, name: str) -> dict[str, "Statement"]:
        return {key: statement for key, statement in self.all(name).items() if statement.on}

    def named(self, name: str, key: str) -> "Statement":
        return self.lists[name].get(key, ABSENT) if name in self.lists else ABSENT

    def lines(self) -> Iterator[int]:
        if self.line:
            yield self.line
        for table in (self.settings, *self.lists.values()):
            for held in table.values():
                yield from held.lines()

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

    def inline(self, within: tuple[str, str], line: int) -> "Statement":
        """Enters a section that has no line of its own, and so no arguments."""
        table = self.lists.setdefault(within[0], {})
        section = table.get(within[1])
        if section is None or not section.on:
            section = table[within[1]] = Statement(line, (), True, True)
        return section

    def take(self, command: Command, line: int) -> list["Statement"]:
        """Types a command here, and gives the statements that it makes or enters."""
        name, inner, keys, arguments, negation, _, _, _, _ = command
        table = self.settings if keys is None else self.lists.setdefault(name, {})
        taken = []
        for key in (name,) if keys is None else keys:
            if key in table:
                if inner and not negation and _stands(table, key):
                    taken.append(table[key])
                    continue
                # Taken out first, so that a table keeps the order of the lines.
                del table[key]
            if negation != "default":
                table[key] = statement = Statement(line, arguments, not negation, inner is not None)
                taken.append(statement)
        return taken


class Setting(Statement):
    """One that holds no others, so that the parser has only its line, arguments and state to fill in."""

    __slots__ = ()
    settings = lists = _NOTHING


def layered(*layers: Statement) -> Statement:
    """The settings and the unread lines of several sections, of which the first to have one decides."""
    merged = Statement(layers[0].line, (), True, True)
    for layer in reversed(layers):
        merged.settings |= layer.settings
        if UNREAD in layer.lists:
            merged.lists[UNREAD] = merged.all(UNREAD) | layer.lists[UNREAD]
    return merged


def _stands(table: dict[str, Statement], key: str) -> bool:
    """Whether a section is there to be entered again. `no route-map A` also ends `route-map A permit 10`."""
    if not (section := table.get(key)):
        return False
    whole = table.get(key.partition(" ")[0], ABSENT)
    return whole.on or whole.line < section.line


ABSENT = Statement()
