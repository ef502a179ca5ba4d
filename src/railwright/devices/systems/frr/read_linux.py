"""The commands that an exported frr.conf holds as comments, which set up Linux before FRR starts."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from railwright.devices.lines import Line, Status
from railwright.devices.systems.frr.write import COMMAND
from railwright.devices.systems.ios.parser import Parsed

_LINK = re.compile(r"ip link (?:set(?: dev)?|add(?: name)?) (\S+) (.+)")
_SYSCTL = re.compile(r"echo (\d) > /proc/sys/net/ipv4/(\S+)|sysctl -q?w net\.ipv4\.(\S+)=(\d)")
_HARMLESS = re.compile(r"ip route add unreachable default metric 4278198272 table \d{4,9}")
_EXPECTED_SYSCTLS = {"fib_multipath_hash_policy": ("1",), "conf/all/rp_filter": ("0", "2")}
_WITH_A_VALUE = ("mtu", "master", "type", "table", "id", "local", "dstport", "tos")
_ONLY_VALUES = {"dstport": ("4789",), "tos": ("inherit",), "type": ("vrf", "vxlan", "bridge", "dummy")}


class Value(NamedTuple):
    text: str = ""
    line: int = 0


class Link(dict[str, Value]):
    """What `ip link` has set, by its word for it. `state` is `up` or `down`."""

    def __missing__(self, key: str) -> Value:
        return Value()


@dataclass
class Linux:
    links: dict[str, Link]
    lines: list[Line]
    forwarding: Value


def read_linux(parsed: Parsed) -> Linux:
    linux = Linux({}, [], Value())
    for number, text in enumerate(parsed.texts, 1):
        if text.startswith(COMMAND) and (command := " ".join(text.removeprefix(COMMAND).split())):
            status = _run(linux, parsed, command, number)
            linux.lines.append(Line("", COMMAND + command, number, status))
            if status == "not understood":
                parsed.unread.add(number)
    return linux


def _run(linux: Linux, parsed: Parsed, command: str, line: int) -> Status:
    if link := _LINK.fullmatch(command):
        if _set_link(linux.links.setdefault(link[1], Link(name=Value(link[1], line))), link[2], line):
            return "modelled"
    elif sysctl := _SYSCTL.fullmatch(command):
        name, value = sysctl[2] or sysctl[3].replace(".", "/"), sysctl[1] or sysctl[4]
        if name == "ip_forward":
            linux.forwarding = Value(value, line)
            return "modelled"
        if value in _EXPECTED_SYSCTLS.get(name, ()):
            return "harmless"
        if name == "fib_multipath_hash_policy":
            return "not understood"
    elif _HARMLESS.fullmatch(command):
        return "harmless"
    parsed.doubt(line, "a command for Linux")
    return "not understood"


def _set_link(link: Link, settings: str, line: int) -> bool:
    words = iter(settings.split())
    for word in words:
        if word in ("up", "down"):
            link["state"] = Value(word, line)
        elif word in _WITH_A_VALUE and (value := next(words, "")) in _ONLY_VALUES.get(word, (value,)) and value:
            link[word] = Value(value, line)
            if word in ("mtu", "id") and not (value.isascii() and value.isdigit() and len(value) < 10):
                return False
        elif word != "nolearning":
            return False
    return True
