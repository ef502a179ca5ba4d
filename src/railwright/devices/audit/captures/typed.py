"""Commands that were typed to change a config, as the lines that the config would show for them."""

import re
from typing import NamedTuple

_AT_A_SHELL = re.compile(
    r"(?:sudo +)?(?:nv +(?:set|unset|config +(?:patch|replace))|net +(?:add|del)|config +(?!save|term|sess|t$)\w"
    r"|if(?:up|down)|ip +(?:-\w+ +)*(?:l|a|r)\w* +(?:set|add|del|replace|flush)|sonic-cfggen .*(?:-w|--write-to-db)"
    r"|(?:redis|sonic-db)-cli .*\b(?i:hset|hmset|hdel|del)|vtysh .*-c +.conf)"
)
_CHANGES_NOTHING = re.compile(
    r"$|[!#]|sh |(?:do|run|sho|show|end|exit|quit|wr|write|commit|edit|top|up|status|ping|conf|config|configure)(?: |$)"
    r"|copy run|\^[CZ]"
)
_LOADS = re.compile(
    r"(?:do )?(?:conf\w* +rep|rollback +(?:run|clean)|copy +\S+ +(?:system:)?run|(?:sudo +)?nv +config +apply +[^- ])"
)
"""Another config takes the place of the one that was listed, or is laid over it."""
_REJECTED = re.compile(r"[ ^]*(?:% ?(?:Invalid|Incomplete|Ambiguous|Unknown)|syntax error|unknown command)")
_ENTERS_CONFIG = re.compile(r"conf\w*(?: t\w*| session.*| private| exclusive)?$")
_ECHO = re.compile(r"\s*(?:description |[a-z](?!.*(?:: |\bis )))")
_JUNOS_LEVEL = re.compile(r"(?:\{[\w:]+\})?\[edit ?([^\]]*)\]")
_JUNOS_VERBS = (
    "set",
    "delete",
    "deactivate",
    "activate",
    "insert",
    "rename",
    "replace",
    "rollback",
    "load",
    "wildcard",
)
_SESSION = re.compile(r"^config-s(?:-[^-]+)?(?=-|$)")


class Typed(NamedTuple):
    at: int
    """Its line, counted from 0."""
    command: str
    mode: str
    """What the prompt has in brackets, such as `config-if`."""
    mark: str
    """The prompt's last character."""


def as_statements(commands: list[Typed], lines: list[str]) -> dict[int, str]:
    """By line. Commands that only show or move, and those that the device rejected, are left out."""
    statements: dict[int, str] = {}
    modes: list[tuple[str, str]] = []
    """Those below the top, each with the first word of the command that entered it."""
    for typed, following in zip(commands, [*commands[1:], None], strict=False):
        verb, _, rest = typed.command.partition(" ")
        printed = range(typed.at + 1, following.at if following else len(lines))
        if any(_REJECTED.match(lines[at]) for at in printed[:2]):
            continue
        if _LOADS.match(typed.command):
            statements[typed.at] = typed.command.removeprefix("do ")
        elif typed.mode.startswith("conf"):
            depth = _enter(modes, verb, _mode(typed), _mode(following or typed))
            if not _CHANGES_NOTHING.match(typed.command):
                statements[typed.at] = "   " * depth + typed.command
        elif typed.mark == "#" and verb in _JUNOS_VERBS:
            level = _JUNOS_LEVEL.match(lines[typed.at]) or _JUNOS_LEVEL.match(lines[typed.at - 1])
            statements[typed.at] = " ".join(filter(None, (verb, level[1] if level else "", rest)))
        elif _AT_A_SHELL.match(typed.command):
            statements[typed.at] = typed.command
        if typed.at in statements or _ENTERS_CONFIG.match(typed.command):
            # Pasted lines may be echoed before their prompts.
            statements |= {at: lines[at] for at in printed if _ECHO.match(lines[at])}
    return statements


def _mode(typed: Typed) -> str:
    """NX-OS puts the `c` of a class before its policy's type, where other inner modes only add to the outer's name."""
    return re.sub(r"-pmap-c-(\w+)", r"-pmap-\1-c", _SESSION.sub("config", typed.mode))


def _enter(modes: list[tuple[str, str]], verb: str, before: str, after: str) -> int:
    """Follows the prompt from one mode to the next, and gives the depth of the mode that took the command."""
    if after == before or not after.startswith("conf"):
        depth = len(modes) - (bool(modes) and modes[-1][1] == verb and verb not in ("no", "exit"))
        if after != before:
            modes.clear()
        return depth
    while modes and not f"{after}-".startswith(f"{modes[-1][0]}-"):
        modes.pop()
    depth = len(modes)
    if "-" in after and not (modes and modes[-1][0] == after):
        modes.append((after, verb))
    return depth
