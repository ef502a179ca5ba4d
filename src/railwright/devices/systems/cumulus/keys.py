"""A grammar of NVUE's statements as a tree of keys, and the kinds of word that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from railwright.devices.systems.ranges import MOST, expand

_RANGE = re.compile(r"([A-Za-z_]+)?(\d{1,9}(?:-\d{1,9})?)(?:([s.])(\d{1,9}(?:-\d{1,9})?))?", re.ASCII)
_REPEATED_STEM = re.compile(r"\b([A-Za-z_]{1,15}(?:\d{1,9}s)?)(\d{1,9})-\1(?=\d)", re.ASCII)
_MOST_VLANS = 512


@lru_cache(1024)
def interface_names(text: str) -> tuple[str, ...]:
    """Of a list such as `swp1-3,7,swp9s0-1,swp11-swp12`, where a bare number continues the name before it."""
    names: list[str] = []
    stem = prefix = ""
    for part in _REPEATED_STEM.sub(r"\1\2-", text).split(","):
        if not (match := _RANGE.fullmatch(part)) or not (match[1] or stem) or ("-" not in part and match[1]):
            names.append(part)
            if match and match[1]:
                prefix, stem = match[1], f"{match[1]}{match[2]}{match[3]}" if match[3] else match[1]
        elif match[3]:
            prefix = match[1] or prefix
            for outer in expand(match[2]):
                stem = f"{prefix}{outer}{match[3]}"
                names += (f"{stem}{inner}" for inner in expand(match[4], MOST - len(names)))
        else:
            prefix, stem = match[1] or prefix, match[1] or stem
            names += (f"{stem}{number}" for number in expand(match[2], MOST - len(names)))
    return tuple(names)


def _numbers_below(limit: int) -> Callable[[str], Sequence[str]]:
    def members(text: str) -> list[str]:
        numbers = expand(text, 64)
        if max(numbers, default=limit) >= limit:
            raise ValueError("out of range")
        return [str(number) for number in numbers]

    return members


def _vlans(text: str) -> list[str]:
    """A trunk's thousands stay one word."""
    vlans = expand(text)
    return [str(vlan) for vlan in vlans] if len(vlans) <= _MOST_VLANS else [text]


_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}\.{_OCTET}\.{_OCTET}\.{_OCTET}"
_PATTERNS = {
    "<text>": r"(?s:.*)",
    "<word>": r"\S+",
    "<name>": r"\w[\w.:+-]*",
    "<number>": r"\d{1,10}",
    "<asn>": r"[1-9]\d{0,9}",
    "<priority>": "[0-7]",
    "<speed>": r"\d{1,6}(?:\.\d)?[MGT]",
    "<alpha>": r"alpha_(?:1_)?(?:1|2|4|8|16|32|64)|alpha_1_128",
    "<mac>": r"[\da-fA-F:]{17}",
    "<ipv4>": _IPV4,
    "<prefix>": rf"{_IPV4}/(?:3[0-2]|[12]?\d)",
    "<ipv6>": r"[\da-fA-F]{0,4}:[\da-fA-F:.]{1,44}(?:/\d{1,3})?",
    "<interfaces>": r"[\w:][\w.:,-]*",
    "<priorities>": r"[0-7]|\d[,-][\d,-]+",
    "<dscps>": r"[1-5]?\d|6[0-3]|\d\d?[,-][\d,-]+",
    "<ports>": r"\d{1,5}(?:[,-][\d,-]+)?",
    "<vlans>": r"\d{1,4}(?:[,-][\d,-]+)?",
}
_LISTS: dict[str, Callable[[str], Sequence[str]]] = {
    "<interfaces>": interface_names,
    "<priorities>": _numbers_below(8),
    "<dscps>": _numbers_below(64),
    "<ports>": _numbers_below(65_536),
    "<vlans>": _vlans,
}


@dataclass(slots=True, eq=False)
class Key:
    """A place in the grammar."""

    harmless: bool = True
    keywords: dict[str, "Key"] = field(default_factory=dict)
    kinds: dict[str, tuple[Callable[[str], object], "Key"]] = field(default_factory=dict)
    takes_value: bool = False
    """The one word that follows it replaces the one before."""
    is_open: bool = False
    """Anything may follow, and is harmless."""
    members: Callable[[str], Sequence[str]] | None = None
    """Expands its word, if that may be a list. Raises ValueError."""

    def after(self, word: str) -> "Key | None":
        if key := self.keywords.get(word):
            return key
        for matches, key in self.kinds.values():
            if matches(word):
                return key
        return _ANYTHING if self.is_open else None

    def add(self, word: str) -> "Key":
        if word not in _PATTERNS:
            return self.keywords.get(word) or self.keywords.setdefault(word, Key())
        if word not in self.kinds:
            self.kinds[word] = re.compile(_PATTERNS[word], re.ASCII).fullmatch, Key(members=_LISTS.get(word))
        return self.kinds[word][1]


_ANYTHING = Key(is_open=True)


def compiled(grammar: str) -> Key:
    """The notation is explained in `grammar`."""
    root = Key()
    outer = [([root], False)]
    for line in filter(str.strip, grammar.split("\n")):
        del outer[(len(line) - len(line.lstrip())) // 2 + 1 :]
        keys, harmless = outer[-1]
        for word in line.split():
            if word == "~":
                harmless = True
            elif word in ("=", "..."):
                for key in keys:
                    key.takes_value, key.is_open = word == "=", word == "..."
            else:
                keys = [key.add(each) for key in keys for each in word.split("|")]
                for key in keys:
                    key.harmless &= harmless
        outer.append((keys, harmless))
    return root
