"""Lists whose entries may have sequence numbers, and may be taken out by them."""

from collections.abc import Iterable

from railwright.devices.systems.ios.statements import Statement


def in_sequence(statements: Iterable[Statement], step: int = 10) -> list[tuple[int, Statement]]:
    """The entries that are left, with their numbers, in the order in which they are tried.

    The last two arguments of each statement are its number and its words. A negation with neither empties the list.
    """
    numbered: dict[int, Statement] = {}
    by_words: dict[str, int] = {}
    last = 0
    for statement in sorted(statements, key=lambda one: one.line):
        number, words = statement.arguments[-2:]
        if statement.on:
            if words:
                by_words[words] = place = int(number or last + step)
                numbered[place], last = statement, max(last, place)
        elif number or words:
            numbered.pop(int(number) if number else by_words.get(words, -1), None)
        else:
            numbered, last = {}, 0
    return sorted(numbered.items())
