"""A parsed config as its statements, for a comparison line by line."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod

from railwright.devices.lines import Line, Status
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import UNREAD, Statement

_IN_ORDER = ("entry", "classes")
_IN_ORDER_BY_NAME = ("prefix_entry", "community_entry", "as_path_entry")


def listing(parsed: Parsed, defaults: Sequence[str] = ()) -> list[Line]:
    """Call it once the config is read, since a reader may find more lines that it does not understand.

    `defaults` are patterns of statements, with their context, that the switch leaves out when it prints its config.
    """
    is_default = re.compile("|".join(defaults)).fullmatch
    stated = (line for line in _modelled(parsed, parsed.root, ()) if not _is_left_out(line, is_default))
    return sorted([*stated, *_others(parsed)], key=lambda line: line.number)


def _is_left_out(line: Line, is_default: Callable[[str], object]) -> bool:
    return line.status == "modelled" and bool(is_default(f"{line.context} > {line.text}".removeprefix(" > ")))


def _text(parsed: Parsed, line: int, arguments: Sequence[str] = (), key: str | None = None) -> str:
    """With `key` in place of the range or the short name that stands for it."""
    text = " ".join(parsed.texts[line - 1].split())
    return text.replace(f" {arguments[0]}", f" {key}", 1) if key and arguments else text


def _modelled(parsed: Parsed, section: Statement, context: tuple[str, ...]) -> Iterator[Line]:
    held: list[tuple[str, str | None, Statement]] = [(name, None, one) for name, one in section.settings.items()]
    held += [(name, key, one) for name, table in section.lists.items() if name != UNREAD for key, one in table.items()]
    for name, key, statement in held:
        if key and statement.on and not statement.arguments:
            yield from _modelled(parsed, statement, context)
            continue
        text = _text(parsed, statement.line, statement.arguments, key)
        status: Status = "not understood" if statement.line in parsed.unread else "modelled"
        if name == "version":
            status = "harmless"
        yield Line(" > ".join(context), text, statement.line, status, _sequence(name, statement, context))
        yield from _modelled(parsed, statement, (*context, text))


def _sequence(name: str, statement: Statement, context: tuple[str, ...]) -> str:
    if name in _IN_ORDER_BY_NAME and not statement.arguments[2]:
        return f"{name} {statement.arguments[1]}"
    if name in _IN_ORDER and not statement.arguments[0].removeprefix("seq ")[:1].isdigit():
        return " > ".join(context)
    return ""


def _others(parsed: Parsed) -> Iterator[Line]:
    for number, modes in parsed.others.items():
        headers = [
            [_text(parsed, mode.line, mode.command.arguments, key) for key in mode.command.keys or [""]]
            for mode in modes[1:]
        ]
        parsed.budget.spend(prod(map(len, headers)) - 1)
        status: Status = "not understood" if number in parsed.unread else "harmless"
        for context in product(*headers):
            yield Line(" > ".join(context), _text(parsed, number), number, status)
