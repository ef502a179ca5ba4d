"""The commands that one mode of a command line takes.

A pattern is a regular expression for a whole statement, without its `no` or `default`. In it, `#` stands for a number
and ` ...` for any further words, or none.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from railwright.devices.lines import Status


@dataclass(frozen=True)
class Rule:
    pattern: str
    """Its groups and numbers are the statement's arguments. One that begins with a plain word is quicker to find."""
    inner: "Grammar | None" = None
    """The mode that it opens."""
    keys: Callable[[str], list[str]] | None = None
    """For a command that may stand many times: what its first argument names. It may raise ValueError."""
    is_inline: bool = False


def each(pattern: str, inner: "Grammar | None" = None) -> Rule:
    """A command that stands once for each first argument."""
    return Rule(pattern, inner, lambda key: [key])


def inline(pattern: str, inner: "Grammar") -> Rule:
    """Like `each`, for a section whose commands follow on the same line, as those of `neighbor NAME` do on EOS."""
    return Rule(f"{pattern}(?: (.+))?", inner, lambda key: [key], is_inline=True)


class Block(NamedTuple):
    """A line that is harmless in itself, and opens a mode. By default, nothing in that mode can have a bearing."""

    pattern: str
    inner: "Grammar | None" = None


class Doubtful(NamedTuple):
    """Commands that may change where packets go, and are beyond the model."""

    what: str
    pattern: str
    when_negated: bool = False
    """Whether a negation casts doubt too. Otherwise it is harmless."""


def unknown_forms(*commands: str) -> list[Doubtful]:
    """For commands that the model reads in other forms."""
    return [Doubtful(f"an unknown form of `{each}`", f"{each} ...", when_negated=True) for each in commands]


ABBREVIATED = Doubtful(
    "a command that is abbreviated or in capitals",
    r"(?i:(?:no |def\w* )?(?:int\w*|rou[\w-]*|ip (?:ro|pr(?!o)|acc)[\w-]*|fea\w* bgp?)) ...",
    when_negated=True,
)
"""A switch takes these as it takes the full words. It goes after all that a grammar knows."""
REPLACING = Doubtful(
    "a command that loads another config",
    r"conf\w* rep\w* ...|rollback ...|copy \S+ (?:system:)?run\S* ...",
)


class Command(NamedTuple):
    name: str = ""
    inner: "Grammar | None" = None
    keys: list[str] | None = None
    arguments: tuple[str, ...] = ()
    negation: str = ""
    """`no`, `default` or nothing."""
    is_plain: bool = False
    """Whether it only takes the place of the last of its name."""
    status: Status = "modelled"
    doubt: str = ""
    """For one that is not understood: what it is, if it may change where packets go."""
    within: tuple[str, str] | None = None
    """The list and the key of the inline section that it is typed in."""


_Candidate = tuple[str, Rule, re.Pattern[str]]
_NEGATIONS = ("no", "default")
_made = tuple.__new__
"""Makes a Command from all its fields, in a third of the time."""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("#", r"(\d{1,9})").replace(" ...", "(?: .*)?"), re.ASCII)


def _shortened(rule: Rule) -> Iterator[str]:
    """Its pattern up to each argument, since a negation may leave out all but the one that names something."""
    pattern, depth, stops, last_keyword = rule.pattern, 0, [], 0
    for place, sign in enumerate(pattern):
        depth += (sign == "(") - (sign == ")")
        if not depth and pattern.startswith((" (", " #"), place):
            stops.append(place)
        elif not depth and sign.isalpha() and pattern[place - 1] != "\\":
            last_keyword = place
    for place in stops[1:] if rule.keys else stops:
        # Before a keyword, a group that captures nothing is a part of the command's name.
        if place > last_keyword or not pattern.startswith(" (?", place):
            yield pattern[:place]


class Grammar:
    def __init__(self, *others: str | Block | Doubtful, doubt: str = "", **rules: str | Rule) -> None:
        """`rules` go first, and then `others` in their order, of which a plain pattern is of harmless lines.

        A harmless pattern covers its negation too, and one that begins with `no ` covers only that. `doubt` is what an
        unknown line here is called, in a mode where it may change where packets go.
        """
        self._given_others, self._given_rules = others, rules
        self.doubt = doubt
        self.command = lru_cache(1024)(self._find)
        """None for a line that this mode does not know. Most lines stand many times in a file, or in every file."""

    @cached_property
    def _rules(self) -> dict[str, list[_Candidate]]:
        """By first word, or "" for any. Compiled on first use, since a run meets few of the modes."""
        rules: dict[str, list[_Candidate]] = {}
        for name, given in self._given_rules.items():
            rule = Rule(given) if isinstance(given, str) else given
            rules.setdefault(re.split(r"[ (#]", rule.pattern)[0], []).append((name, rule, _compiled(rule.pattern)))
        return {word: listed + rules.get("", []) if word else listed for word, listed in rules.items()}

    @cached_property
    def _others(self) -> list[tuple[re.Pattern[str], str | Block | Doubtful]]:
        return [(_compiled(one if isinstance(one, str) else one.pattern), one) for one in self._given_others]

    def _find(self, text: str) -> Command | None:
        """One function, since it runs for each line that has an address or a name of its own."""
        word, _, rest = text.partition(" ")
        negation, whole = "", text
        if word in _NEGATIONS:
            negation, text, word = word, rest, rest.partition(" ")[0]
        candidates = self._rules.get(word) or self._rules.get("", [])
        for name, rule, pattern in candidates:  # noqa: B007
            if match := pattern.fullmatch(text):
                arguments = match.groups("")
                break
        else:
            if not (negation and (shortened := _without_arguments(candidates, text))):
                return self._other(whole, text, negation)
            name, rule, arguments = shortened
        inner, keys = rule.inner, None
        if rule.is_inline and inner:
            return _inline(name, inner, arguments[0], arguments[1], negation)
        if rule.keys:
            try:
                keys = rule.keys(arguments[0])
            except ValueError:
                return self._other(whole, text, negation)
        is_plain = not (inner or rule.keys or negation == "default")
        return _made(Command, (name, inner, keys, arguments, negation, is_plain, "modelled", "", None))

    def _other(self, whole: str, text: str, negation: str) -> Command | None:
        for pattern, other in self._others:
            if not (pattern.fullmatch(text) or (negation and pattern.fullmatch(whole))):
                continue
            if isinstance(other, Doubtful) and (other.when_negated or not negation):
                return Command(status="not understood", doubt=other.what)
            if isinstance(other, Block) and not negation:
                return Command(inner=other.inner or ANYTHING, status="harmless")
            return Command(status="harmless")
        return None


def _without_arguments(candidates: list[_Candidate], text: str) -> tuple[str, Rule, tuple[str, ...]] | None:
    for name, rule, pattern in candidates:
        for shortened in _shortened(rule):
            if match := _compiled(shortened).fullmatch(text):
                return name, rule, match.groups("") + ("",) * (pattern.groups - match.re.groups)
    return None


def _inline(name: str, inner: Grammar, key: str, rest: str, negation: str) -> Command | None:
    if not rest:
        return Command(name, None, [key], (), negation) if negation else None
    typed = inner.command(f"{negation} {rest}" if negation else rest)
    if typed is None:
        return Command(status="not understood", doubt=inner.doubt, within=(name, key))
    return _made(Command, (*typed[:-1], (name, key)))


ANYTHING = Grammar(
    Doubtful(
        "a command of the top level inside a block",
        r"(?:ip route|ip routing|router bgp|feature) ...|interface Ethernet[\d/,-]+",
        when_negated=True,
    ),
    Block(".*"),
)
"""A mode in which nothing can have a bearing. A command that it lacks goes to the mode above it."""
