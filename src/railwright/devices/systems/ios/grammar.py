"""The commands that one mode of a command line takes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Rule:
    pattern: str
    """It begins with a plain word. Its groups are the statement's arguments, and `#` stands for a number's."""
    inner: "Grammar | None" = None
    """The mode that it opens."""
    keys: Callable[[str], list[str]] | None = None
    """For a command that may stand many times: what its first argument names. It may raise ValueError."""


def each(pattern: str, inner: "Grammar | None" = None) -> Rule:
    """A command that stands once for each first argument."""
    return Rule(pattern, inner, lambda key: [key])


class Command(NamedTuple):
    name: str
    inner: "Grammar | None"
    keys: list[str] | None
    arguments: tuple[str, ...]
    negation: str
    """`no`, `default` or nothing."""
    is_plain: bool = False
    """Whether it only takes the place of the last of its name."""


class Grammar:
    def __init__(self, ignored: str = "(?!)", /, **rules: str | Rule) -> None:
        """`ignored` matches the first words of commands that have no bearing on the audit. A rule goes before it."""
        self._ignored = re.compile(rf"(?:no |default )?(?:{ignored})(?: |$)")
        self._rules: dict[str, list[tuple[str, Rule, re.Pattern[str]]]] = {}
        for name, given in rules.items():
            rule = Rule(given) if isinstance(given, str) else given
            pattern = re.compile(rule.pattern.replace("#", r"(\d{1,9})"), re.ASCII)
            self._rules.setdefault(re.split(r"[ (]", rule.pattern)[0], []).append((name, rule, pattern))

    def ignores(self, text: str) -> bool:
        return bool(self._ignored.match(text))

    def command(self, text: str) -> Command | None:
        negation, _, rest = text.partition(" ")
        if negation not in ("no", "default"):
            negation, rest = "", text
        candidates = self._rules.get(rest.partition(" ")[0], ())
        for name, rule, pattern in candidates:
            if match := pattern.fullmatch(rest):
                try:
                    keys = rule.keys(match[1]) if rule.keys else None
                except ValueError:
                    return None
                is_plain = not (rule.inner or rule.keys or negation == "default")
                return Command(name, rule.inner, keys, match.groups(""), negation, is_plain)
        for name, rule, _ in candidates if negation else ():
            # A negation may leave out the arguments.
            if not rule.keys and rule.pattern.startswith((f"{rest} (", f"{rest} #")):
                return Command(name, None, None, (), negation)
        return None
