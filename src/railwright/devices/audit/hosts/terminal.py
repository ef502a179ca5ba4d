"""A terminal's log: prompts, commands and what they print, perhaps from several hosts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from railwright.devices.audit.hosts.commands import TOOLS
from railwright.devices.audit.hosts.outputs import Outputs
from railwright.devices.audit.hosts.scripts import ReadText, read_script
from railwright.devices.audit.hosts.signs import FROM_MACHINE, NETWORKING, OUTPUT
from railwright.devices.audit.hosts.state import HostState

_PROMPT = re.compile(
    r"^(?:\([\w.-]{1,40}\) )?(?:\[?(?:[\w.-]{1,64}@)?(?P<machine>[A-Za-z0-9][\w.-]{0,63})"
    r"(?::[~/][^\s#$]{0,200} ?| [^\s#$\]]{1,200}\])?[#$]|\$|\+{1,3})(?: |$)",
    re.MULTILINE,
)
_TOOL = rf"(?:\S*/)?(?:{'|'.join(map(re.escape, TOOLS))}|show_gids)\b"
_BARE_COMMAND = re.compile(rf"(?:[#>%] ?)?(?=(?:sudo )?{_TOOL})|# (?=(?:cat|for) )")
_RUNS_TOOL = re.compile(rf"(?:^|[ ;]){_TOOL}|/sys/class/(?:net|infiniband)/")
_FROM_MACHINE = re.compile(rf"{FROM_MACHINE}(?: |$)")


class _Row(NamedTuple):
    line: int
    machine: str
    text: str


def is_log(text: str) -> bool:
    if text.startswith("#!"):
        return False
    return bool(OUTPUT.search(text)) or any(prompt[0][0] != "+" for prompt in _PROMPT.finditer(text))


def read_log(state: HostState, text: str, first_line: int, step: int, read_text: ReadText) -> None:
    """`read_text` gets the lines that no tool prints, such as a file's that `cat` shows."""
    outputs, outer = Outputs(state), (state.machine, state.context)
    others: list[_Row] = []
    is_tool_output, last_word = False, ""

    def read_others() -> None:
        if others:
            state.context = state.machine
            read_text(state, "\n".join(row.text for row in others), others[0].line, step)
            others.clear()

    rows = _rows(text, first_line, step)
    for row in rows:
        prompt = _PROMPT.match(row.text) or _BARE_COMMAND.match(row.text)
        machine = row.machine or (prompt and prompt.groupdict().get("machine")) or state.machine
        if prompt or machine != state.machine:
            read_others()
            outputs.next_command()
            state.machine = state.context = machine
        if prompt:
            parts = [row.text[prompt.end() :]]
            while parts[-1].endswith("\\") and (following := next(rows, None)):
                parts.append(following.text.removeprefix("> "))
            state.asked = []
            read_script(state, "\n".join(parts), row.line, step, read_text)
            is_tool_output = bool(_RUNS_TOOL.search(parts[0][:500]))
            last_word = parts[-1].rstrip().rpartition(" ")[2]
            continue
        # Inside a listed file, only a tool's unmistakable line ends it.
        if others and not is_tool_output and not OUTPUT.match(row.text) and not row.text.startswith("DCBX mode"):
            others.append(row)
            continue
        state.line = row.line
        if status := outputs.read(row.text):
            read_others()
            state.line, state.context = row.line, " > ".join(filter(None, [machine, outputs.subject()]))
            state.note(row.text, status)
        elif is_tool_output and row.text.strip() and not re.match(r"\S+ ?= ?\S", row.text):
            # cma_roce_tos prints the value that it was given.
            is_harmless = row.text.strip() == last_word or row.text.startswith("#")
            state.note(row.text, "harmless" if is_harmless else "not understood")
        elif is_tool_output or (row.text[:1].isspace() and NETWORKING.search(row.text)):
            read_text(state, row.text, row.line, step)
        elif row.text.strip():
            others.append(row)
    read_others()
    state.machine, state.context = outer


def _rows(text: str, first_line: int, step: int) -> Iterator[_Row]:
    """Lines that several machines printed at once are put together by machine."""
    lines = text.split("\n")
    machines = {
        match[1] for line in lines if (match := _FROM_MACHINE.match(line)) and OUTPUT.match(line[match.end() :])
    }
    gathered: list[_Row] = []
    for at, line in enumerate(lines):
        if (match := _FROM_MACHINE.match(line)) and match[1] in machines:
            gathered.append(_Row(first_line + step * at, match[1], line[match.end() :]))
        else:
            yield from sorted(gathered, key=lambda row: row.machine)
            gathered = []
            yield _Row(first_line + step * at, "", line)
    yield from sorted(gathered, key=lambda row: row.machine)
