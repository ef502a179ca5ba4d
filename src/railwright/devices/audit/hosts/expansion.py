"""Fills in a shell word's variables and sums. Nothing is run, and what is not known keeps its `$`."""

import ast
import operator
import re
from collections.abc import Callable

from railwright.devices.audit.hosts.environment import IS_NAME, set_variable
from railwright.devices.audit.hosts.shell_syntax import DOUBLE_QUOTED, PARAMETER, PLAIN_WORD, SUBSTITUTION
from railwright.devices.audit.hosts.state import HostState

LONGEST_RANGE = 64
_EXPANSION = rf"{SUBSTITUTION}|{PARAMETER}|\$(?:[A-Za-z_]\w*+|[0-9@*])"
_IN_QUOTES = re.compile(rf'\\[$"`\\]|{_EXPANSION}')
_PART = re.compile(rf"'[^']*+'|{DOUBLE_QUOTED}|\\.|{_EXPANSION}", re.DOTALL)
_PARAMETER = re.compile(r"([!#]?)(\w++|[@*])(?:\[([^\]]*+)\])?(?:(:?[-=?])(.*))?", re.DOTALL)
_PLAIN = re.compile(PLAIN_WORD)
_ALL_ITEMS = re.compile(r'"\$(?:@|\{!?\w+\[@\]\})"')
_SEQ = re.compile(r"(?:\$\(|`) ?seq (?:([0-9]{1,4}) )?([0-9]{1,4}) ?[)`]")
_BRACES = re.compile(r"(?<!\$)\{(?:([0-9]{1,4})\.\.([0-9]{1,4})|([\w.-]++(?:,[\w.-]++)++))\}")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.LShift: lambda value, bits: value << min(bits, 64),
    ast.RShift: operator.rshift,
}


def expanded(state: HostState, word: str) -> str:
    def part(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "'":
            return text[1:-1]
        return expanded_text(state, text[1:-1]) if text[0] == '"' else _value(state, text)

    return _PART.sub(part, word)


def expanded_text(state: HostState, text: str) -> str:
    """As between double quotes."""
    return _IN_QUOTES.sub(lambda match: _value(state, match[0]), text)


def fields(state: HostState, word: str) -> list[str]:
    """The arguments that a word becomes."""
    if _PLAIN.fullmatch(word):
        return [word]
    text = expanded(state, word)
    is_quoted = "'" in word or '"' in word
    if "$(" not in text and (_ALL_ITEMS.fullmatch(word) or (text != word and not is_quoted)):
        return text.split()
    if not is_quoted and (braces := _BRACES.search(text)):
        choices = braces[3].split(",") if braces[3] else _range(int(braces[1]), int(braces[2]))
        if choices and _spend(state, len(choices) * len(text)):
            return [text[: braces.start()] + each + text[braces.end() :] for each in choices]
    return [text]


def _range(first: int, last: int) -> list[str]:
    return [str(each) for each in range(first, last + 1)] if last - first < LONGEST_RANGE else []


def _spend(state: HostState, size: int) -> bool:
    state.budget -= size
    return state.budget > 0


def _value(state: HostState, text: str) -> str:
    if text[0] == "\\":
        return text[1:].removeprefix("\n")
    if state.budget <= 0 or len(text) > 200:
        return text
    if text.startswith("$(("):
        value = _sum(state, text[3:-2])
    elif text.startswith(("$(", "`")):
        counted = _SEQ.fullmatch(text)
        value = (counted and " ".join(_range(int(counted[1] or 1), int(counted[2])))) or None
    else:
        value = _parameter(state, text[2:-1] if text[1] == "{" else text[1:])
    return value if value is not None and _spend(state, len(value)) else text


def _parameter(state: HostState, text: str) -> str | None:
    if not (match := _PARAMETER.fullmatch(text)):
        return None
    prefix, name, index, fallback, default = match.groups()
    value = state.shell_variables.get(name)
    if not value and fallback and "?" not in fallback:
        value = expanded(state, default)
        if "=" in fallback:
            state.shell_variables[name] = value
            if IS_NAME(name):
                state.note(f"{name}={value}", set_variable(state, name, value))
        return value
    if value is None or not (prefix or index):
        return value
    if "$" in value or not index or not _spend(state, len(value)):
        return None
    items = value.split()
    if index in ("@", "*"):
        return {"": value, "#": str(len(items)), "!": " ".join(map(str, range(len(items))))}[prefix]
    at = _sum(state, index)
    return items[int(at)] if at and not prefix and 0 <= int(at) < len(items) else None


def _sum(state: HostState, text: str) -> str | None:
    def worked_out(node: ast.expr) -> int:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](worked_out(node.left), worked_out(node.right))
        if isinstance(node, ast.Name) and len(state.shell_variables[node.id]) < 20:
            return int(state.shell_variables[node.id], 0)
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return node.value
        raise ValueError

    text = expanded_text(state, text).strip()
    if not re.fullmatch(r"(?:[A-Za-z_]\w*+|(?:0x[0-9a-fA-F]++|[0-9]++)\b|[-+*/%|&<>() ]){1,80}", text[:200]):
        return None
    try:
        return str(worked_out(ast.parse(text, mode="eval").body))
    except (SyntaxError, ValueError, KeyError, ZeroDivisionError):
        return None
