"""The one YAML loader: plain data, the line of every key, and limits that keep any file quick to refuse."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.scanner import Scanner

from railwright.errors import InputError, Key
from railwright.files.paths import display
from railwright.files.text import SURROGATE, read_text

MAX_BYTES = 500_000
MAX_DEPTH = 32
MAX_VALUES = 20_000
"""Counted with aliases expanded."""

_TAG_PREFIX = "tag:yaml.org,2002:"
_BLANKS = re.compile(r"[ \t]+")


@dataclass(frozen=True)
class Document:
    data: Any
    lines: dict[Key, int]


def read_yaml(path: Path) -> Document:
    return parse_yaml(read_text(path, MAX_BYTES), display(path))


def parse_yaml(text: str, name: str, *, trusted: bool = False) -> Document:
    """`name` stands for the text in messages. Our own text is `trusted` to libyaml: fast, but it cannot be stopped."""
    yaml = YAML(typ="safe", pure=not trusted)
    if not trusted:
        yaml.Composer, yaml.Scanner = _LimitedComposer, TabScanner
    builder = _Builder(yaml)
    with _explained(text, name):
        root = yaml.compose(text)
        return Document(None if root is None else builder.build(root, ()), builder.lines)


def parse_leaves(text: str, name: str) -> list[tuple[tuple[str, ...], int]]:
    """For large files that programs write: the keys that lead to each value, then the value, and its line.

    Everything stays text, so `on` and `11:11` are not converted. Lists add no key, and an empty value adds no word.
    It runs on libyaml, and is many times faster than `parse_yaml`.
    """
    leaves: list[tuple[tuple[str, ...], int]] = []
    path: tuple[str, ...] = ()
    opened: list[tuple[tuple[str, ...], bool, int]] = []
    """Each open collection's path, whether it is a mapping, and how many leaves came before it."""
    anchors: dict[str, list[tuple[str, ...]]] = {}
    names: list[str | None] = []
    wants_key, copies = False, 0
    with _explained(text, name):
        for event in YAML(typ="base").parse(text):
            kind, line = type(event), event.start_mark.line + 1
            if kind is events.ScalarEvent:
                if wants_key:
                    path, wants_key = path if event.value == "<<" else (*path, event.value), False
                    continue
                leaves.append(((*path, event.value) if event.value else path, line))
                if event.anchor:
                    anchors[event.anchor] = [leaves[-1][0][len(path) :]]
            elif isinstance(event, events.CollectionEndEvent):
                (path, _, before), anchor = opened.pop(), names.pop()
                if before == len(leaves):
                    leaves.append((path, line))
                if anchor:
                    anchors[anchor] = [words[len(path) :] for words, _ in leaves[before:]]
            elif not isinstance(event, events.NodeEvent):
                continue
            elif wants_key:
                _refuse(event, "a key must be plain text")
            elif kind is events.AliasEvent:
                copied = (
                    anchors[event.anchor] if event.anchor in anchors else _refuse(event, "this alias has no anchor")
                )
                copies += len(copied)
                if copies > MAX_VALUES or len(path) + max(map(len, copied)) > MAX_DEPTH:
                    _refuse(event, f"aliases add more than {MAX_VALUES:,} values, or {MAX_DEPTH} levels")
                leaves += (((*path, *words), line) for words in copied)
            elif len(opened) > MAX_DEPTH:
                _refuse(event, f"nested more than {MAX_DEPTH} levels deep")
            else:
                opened.append((path, kind is events.MappingStartEvent, len(leaves)))
                names.append(event.anchor)
            path, wants_key, _ = opened[-1] if opened else ((), False, 0)
    return leaves


@contextmanager
def _explained(text: str, name: str) -> Iterator[None]:
    try:
        # The parser warns of legal YAML, such as an anchor that is defined twice.
        with warnings.catch_warnings(action="ignore"):
            yield
    except MarkedYAMLError as error:
        if error.problem_mark is None:
            # One of ruamel's errors has only a context.
            error.problem, error.problem_mark, error.context_mark = error.context, error.context_mark, None
        raise InputError(_describe(error, text), place=f"{name}:{error.problem_mark.line + 1}") from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        # The last three come from an unknown %YAML version and from escapes that name no character.
        raise InputError(f"this is not valid YAML: {str(error).splitlines()[0]}", place=name) from None


def yaml_text(data: object, inline_width: int | None = None) -> str:
    """In block style, with keys in their order. Given a width, the innermost collections are written on lines of it."""
    yaml, text = YAML(typ="safe"), io.StringIO()
    yaml.default_flow_style, yaml.width = None if inline_width else False, inline_width
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(data, text)
    return text.getvalue()


class _RefusalError(MarkedYAMLError):
    """Valid YAML that we do not take."""


def _refuse(where: Any, cause: str) -> NoReturn:
    raise _RefusalError(problem=cause, problem_mark=where.start_mark)


def _describe(error: MarkedYAMLError, text: str) -> str:
    if isinstance(error, _RefusalError):
        return str(error.problem)
    if text[error.problem_mark.index :].startswith("\t"):
        return "YAML does not allow a tab here. Use spaces."
    near = text.split("\n")[max(error.problem_mark.line - 1, 0) : error.problem_mark.line + 1]
    if any("\N{NO-BREAK SPACE}" in line.partition("#")[0] for line in near):
        return "this line or the one above has a no-break space, as web pages leave. Type a plain space in its place."
    context = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"this is not valid YAML: {error.problem}{context}"


class TabScanner(Scanner):
    """YAML lets a tab separate, as before a comment, but never indent. ruamel's own scanner refuses both."""

    def scan_to_next_token(self) -> Any:
        super().scan_to_next_token()
        while blanks := _BLANKS.match(self.reader.buffer, self.reader.pointer):
            line_so_far = self.reader.buffer[self.reader.pointer - self.reader.column : self.reader.pointer]
            if not line_so_far.strip() and self.reader.peek(len(blanks[0])) not in "#\r\n\0":
                return
            self.reader.forward(len(blanks[0]))
            super().scan_to_next_token()


class _LimitedComposer(Composer):
    """Stops at the limits while parsing, which is slow and recursive."""

    _nesting = 0
    _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self._nesting > MAX_DEPTH:
            _refuse(self.parser.peek_event(), f"nested more than {MAX_DEPTH} levels deep")
        self._values += not (isinstance(parent, MappingNode) and index is None)  # keys are not values
        if self._values > MAX_VALUES:
            _refuse(self.parser.peek_event(), f"the file holds more than {MAX_VALUES:,} values")
        self._nesting += 1
        node = super().compose_node(parent, index)
        self._nesting -= 1
        return node


def _text(node: Node) -> Any:
    if isinstance(node.value, str) and SURROGATE.search(node.value):
        _refuse(node, r"a \u escape here names no character. Write the character itself.")
    return node.value


class _Builder:
    """Turns nodes into dicts, lists and scalars, expanding aliases."""

    def __init__(self, yaml: YAML) -> None:
        self.lines: dict[Key, int] = {}
        self._yaml = yaml
        self._values = 0

    def build(self, node: Node, key: Key, depth: int = 0) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            _refuse(node, f"the file holds more than {MAX_VALUES:,} values, with its aliases expanded")
        if depth > MAX_DEPTH:
            _refuse(node, f"aliases nest more than {MAX_DEPTH} levels deep")
        if isinstance(node, MappingNode):
            return self._mapping(node, key, depth)
        if isinstance(node, SequenceNode):
            self.lines |= {(*key, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
            return [self.build(item, (*key, index), depth + 1) for index, item in enumerate(node.value)]
        return self._scalar(node)

    def _mapping(self, node: MappingNode, key: Key, depth: int) -> dict[str, Any]:
        own: dict[str, tuple[int, Node]] = {}
        for name, value in node.value:
            if not isinstance(name, ScalarNode):
                _refuse(name, "a key must be plain text")
            if _text(name) in own:
                path = ".".join(map(str, (*key, name.value)))
                _refuse(name, f"{path}: this key is repeated; it is first set on line {own[name.value][0]}")
            own[name.value] = name.start_mark.line + 1, value
        mapping = self._inherited(own.pop("<<")[1], key, depth) if "<<" in own else {}
        for name, (line, value) in own.items():
            self.lines[(*key, name)] = line
            mapping[name] = self.build(value, (*key, name), depth + 1)
        return mapping

    def _inherited(self, node: Node, key: Key, depth: int) -> dict[str, Any]:
        """What `<<: *anchor` brings in. Of several anchors, the first wins."""
        mapping: dict[str, Any] = {}
        for parent in reversed(node.value) if isinstance(node, SequenceNode) else [node]:
            if not isinstance(parent, MappingNode):
                _refuse(parent, "<< takes a mapping or a list of mappings")
            mapping |= self.build(parent, key, depth + 1)
        return mapping

    def _scalar(self, node: Node) -> Any:
        tag = str(node.tag).removeprefix(_TAG_PREFIX)
        if tag in ("str", "timestamp", "value", "merge"):
            return _text(node)
        if tag not in ("int", "float", "bool", "null"):
            _refuse(node, f"the YAML tag {tag} is not supported")
        try:
            return self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            _refuse(node, f"{node.value[:40]!r} is not a usable {tag}")
