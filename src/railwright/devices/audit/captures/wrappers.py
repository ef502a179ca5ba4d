"""The text inside the replies of eAPI and NX-API, and the results of Ansible and NAPALM."""

import ast
import html
import re
import warnings
from collections.abc import Iterator
from typing import Any

from railwright.errors import InputError
from railwright.files.json import json_at
from railwright.files.text import SURROGATE

_OUTPUTS = frozenset(
    {
        *("output", "body", "msg", "result", "response", "stdout", "stdout_lines"),
        *("ansible_net_config", "config", "config_lines", "configuration-output", "running", "running_config"),
    }
)
_NOT_RUNNING = frozenset({"startup", "candidate", "fix", "advice", "message", "text"})
"""Under any other key a whole config counts too. The last four are in an audit's own results."""
_WHOLE_CONFIG = re.compile(r"(?:^|\n)(?:hostname|switchname|set system host-name|nv set system hostname) ")
_ANSIBLE_RESULT = re.compile(
    r"^(?:[\w.-]+ \| [A-Z]+!?|(?:ok|changed|fatal): \[[^\]\n]+\][^\n=]*) => (?=\{)", re.MULTILINE
)
_XML_OUTPUT = re.compile(r"<(body|configuration-output|configuration-text|configuration-set)\b[^<>]*>([^<]+)</\1>")
_LONGEST_LITERAL = 2_000_000


def outputs_in(text: str) -> list[str]:
    """Each command's output once. Nothing, if the text is no wrapper."""
    start = text.lstrip()
    if start.startswith("<"):
        found = [html.unescape(match[2]) for match in _XML_OUTPUT.finditer(text)]
    elif start.startswith(("{", "[", '"')):
        found = list(_outputs(_value(start), is_output=True))
    else:
        results = _ANSIBLE_RESULT.split(text)[1:] if " => {" in text else []
        found = [output for result in results for output in _outputs(_value(result), is_output=True)]
    found = [output for output in found if "Command: show startup-config" not in output] or found
    return [SURROGATE.sub("?", output) for output in {output.strip(): output for output in found}.values()]


def is_broken_wrapper(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and "\\nhostname " in text and _value(text.lstrip()) is None


def _value(text: str) -> Any:
    try:
        return json_at(text, 0, "")[0]
    except InputError:
        pass
    if not text.startswith(("['", "[['", "[u'", "{'")) or len(text) > _LONGEST_LITERAL:
        return None
    try:
        # A playbook that writes a registered result to a file leaves it as Python prints it.
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _outputs(value: Any, is_output: bool) -> Iterator[str]:
    if isinstance(value, str):
        if is_output:
            yield value
    elif isinstance(value, list):
        if is_output and all(isinstance(each, str) and "\n" not in each for each in value):
            yield "\n".join(value)
            return
        for each in value:
            yield from _outputs(each, is_output)
    elif isinstance(value, dict):
        if isinstance(value.get("cmds"), dict):
            header = value.get("header")
            yield "\n".join([*map(str, header if isinstance(header, list) else ()), *_commands(value, ""), "end"])
            return
        for key, each in value.items():
            name = str(key).rpartition(".")[2].partition("[")[0]
            is_whole = isinstance(each, str) and name not in _NOT_RUNNING and bool(_WHOLE_CONFIG.search(each))
            yield from _outputs(each, is_whole or name in _OUTPUTS)


def _commands(mode: Any, indent: str) -> Iterator[str]:
    """eAPI's JSON format gives a config as a tree of its lines."""
    if isinstance(mode, dict) and isinstance(mode.get("cmds"), dict):
        for command, inner in mode["cmds"].items():
            yield f"{indent}{command}"
            yield from _commands(inner, f"{indent}   ")
