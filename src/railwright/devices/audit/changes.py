"""The lines by which a config differs from its baseline, or from what the design exports."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from railwright.devices.lines import Line

_LONGEST_QUOTE = 160
_SENSITIVE = re.compile(
    r"pass(?!ive)|pwd|secret|key|token|cred|auth|hash|md5|sha-?\d|psk|priv|snmp|community|user|banner|licen|cert|://",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[a-z][a-z_-]{0,30}|[\d./]{1,18}|(?:swp|et-|eth)[\d/:s]{1,12}", re.ASCII)
_ADDRESS = re.compile(r" \d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?$", re.ASCII)


class Change(NamedTuple):
    kind: Literal["added", "removed", "moved"]
    line: Line
    """Of the earlier config, if it was removed."""
    place: int
    """In the config as it is now: the line itself, or the one after which it stood."""

    @property
    def quote(self) -> str:
        """As much as can hold no secret. Of a line that the model does not read, that is only its keywords."""
        shown = self.line.text if self.line.status == "modelled" else _keywords(self.line.text)
        whole = " > ".join(filter(None, (self.line.context, self.line.text)))
        text = " > ".join(filter(None, (self.line.context, shown)))[:_LONGEST_QUOTE]
        if sensitive := _SENSITIVE.search(text):
            rest_of_word = re.match("[A-Za-z_-]{0,12}(?= |$)|", text[sensitive.end() :])
            text = text[: sensitive.end()] + (rest_of_word[0] if rest_of_word and sensitive[0] != "://" else "")
        return text if text == whole or text.endswith("…") else f"{text} …"


def _keywords(text: str) -> str:
    """The last word is a value, so it is shown only if it is an address."""
    words = text.split()
    shown = list(takewhile(_PLAIN_WORD.fullmatch, words if _ADDRESS.search(text) else words[:-1]))
    return text if shown == words else " ".join([*shown, "…"])


def _quotable(line: Line, unread: set[str]) -> Line:
    """The sections around it are quoted as they would be themselves."""
    sections = (_keywords(each) if each in unread else each for each in line.context.split(" > "))
    return line._replace(context=" > ".join(sections))


def changes_between(before: Sequence[Line], after: Sequence[Line]) -> list[Change]:
    """In the order of the config as it is now."""
    earlier, now = {line[:2]: line for line in before}, {line[:2]: line for line in after}
    changes = [Change("added", line, line.number) for key, line in now.items() if key not in earlier]
    # Comments may lie between a kept line and an added one, which is still the edit of a line that was removed there.
    last_gap = {kept.number: new.number - 1 for kept, new in pairwise(after) if new[:2] not in earlier}
    place = 0
    for key, line in earlier.items():
        if key in now:
            place = max(now[key].number, last_gap.get(now[key].number, 0))
        else:
            changes.append(Change("removed", line, place))
    changes += _moved([earlier[key] for key in earlier if key in now], [now[key] for key in now if key in earlier])
    unread = {line.text for line in (*before, *after) if line.status != "modelled"}
    changes = [change._replace(line=_quotable(change.line, unread)) for change in changes]
    return sorted(changes, key=lambda change: (change.place, change.kind == "removed"))


def _moved(before: list[Line], after: list[Line]) -> Iterator[Change]:
    """Of the lines that both have, those whose order has a meaning and has changed."""
    lists: dict[str, tuple[list[Line], list[Line]]] = {}
    for side, lines in enumerate((before, after)):
        for line in lines:
            if line.sequence:
                lists.setdefault(line.sequence, ([], []))[side].append(line)
    for earlier, now in lists.values():
        if (old := [line[:2] for line in earlier]) != (new := [line[:2] for line in now]):
            for tag, _, _, first, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                if tag != "equal":
                    yield from (Change("moved", line, line.number) for line in now[first:end])
