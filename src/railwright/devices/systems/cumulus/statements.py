"""Either form of an NVUE config, as the words that would follow `nv set` or `nv unset`."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from railwright.errors import InputError
from railwright.files.yaml import parse_leaves

_ROOTS = "acl|bridge|evpn|interface|mlag|nve|platform|qos|router|service|system|vrf"
_PROMPT = r"(?:[\w.-]{1,64}@[\w.:~/-]{1,128}[$#] {1,8})?(?:sudo {1,8})?"
_COMMAND = re.compile(rf"^[ \t]{{0,80}}{_PROMPT}nv[ \t]+set[ \t]+({_ROOTS})\b", re.MULTILINE)
_SET = re.compile(rf"""^[- \[{{]{{0,8}}"?set"?:\s{{1,80}}\{{?\s{{0,80}}"?(?:{_ROOTS})"?:""", re.MULTILINE)
_PREFIX = re.compile(rf"\s*{_PROMPT}")
_LINE = re.compile(r"""(?:[^'"\\\n#]++|(?<=\S)#|'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\.)*+(?:#[^\n]*+)?""", re.DOTALL)
"""A shell's line: quotes and backslashes carry it past a line break, unless they are in a comment."""
_SPECIAL = re.compile(r"""['"\\#]""")
_SINGLY_QUOTED = re.compile(r"""([^'"\\#]*\s)'([^']*)'\s*""")
_LONGEST_QUOTED = 100_000


class Statement(NamedTuple):
    verb: str
    """`set`, `unset`, `header`, `other` for what changes no setting, or empty for what is not NVUE's."""
    words: Sequence[str]
    line: int


def resemblance(text: str) -> int:
    if "set" not in text:
        return 0
    return len(set(_COMMAND.findall(text) if "nv" in text else ())) or 2 * bool("set:" in text and _SET.search(text))


def statements(text: str, name: str) -> Iterator[Statement]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if "set:" in text and _SET.search(text):
        for words, line in parse_leaves(text, name):
            yield Statement(words[0] if words and words[0] in ("set", "unset", "header") else "", words[1:], line)
        return
    start, line = 0, 1
    while start < len(text):
        command = match[0] if (match := _LINE.match(text, start)) else ""
        end = start + len(command)
        if text[end : end + 1] not in ("\n", ""):
            raise InputError("a quote opens here and never closes", place=f"{name}:{line + command.count(chr(10))}")
        if parts := _split(command if command.startswith("nv") else _PREFIX.sub("", command, 1)):
            yield Statement(_verb(parts), parts[2:], line)
        start, line = end + 1, line + command.count("\n") + 1


def _split(command: str) -> list[str]:
    """shlex is slow, so only the rare line with more than one plain quotation goes to it."""
    if not _SPECIAL.search(command):
        return command.split()
    if command.startswith("#"):
        return []
    if match := _SINGLY_QUOTED.fullmatch(command):
        return [*match[1].split(), match[2]]
    try:
        words = shlex.split(command.replace("\\\n", ""), comments=True) if len(command) < _LONGEST_QUOTED else ["?"]
    except ValueError:
        return ["?"]
    return words


def _verb(words: list[str]) -> str:
    if words[0] == "nv" and len(words) > 1:
        return words[1] if words[1] in ("set", "unset") else "other"
    return "other" if words[0] in ("set", "echo", "sleep") else ""
