"""Changes a design's YAML text in place, so that its comments and layout survive."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from railwright.design.assignments import Assignments, assign, key_parts, pairs_in
from railwright.design.draft import Draft
from railwright.design.sources import Source
from railwright.errors import InputError
from railwright.files.yaml import TabScanner, parse_yaml

_CHOICES = ("kind", "base")
"""The keys for which a bare word stands."""
_BEFORE_COMMENT = re.compile(r" +(?=#)")
_COLON = re.compile(r"\s*:")
_COMMA = re.compile(r"(?:\s|#.*)*+, *")
_REFUSED = "cannot be changed here without changing more, as when an anchor shares it. Edit the text."
_PLAIN = re.compile(r"[\w/][\w./+-]*")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class _AsWritten(Composer):
    """An alias becomes a word at its own place, and not the node at its anchor."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.parser.check_event(AliasEvent):
            return super().compose_node(parent, index)
        alias = self.parser.get_event()
        return ScalarNode("tag:yaml.org,2002:str", alias.anchor, alias.start_mark, alias.end_mark)


def edited(text: str, path: Path, assignments: Assignments, below: Draft) -> str:
    """The text of the file at `path`, with these changes made. `below` holds the files that it is merged onto."""
    before = below.overlaid(Source.of_text(text, path))
    for key, value in pairs_in(assignments, path.name):
        after = assign(before, [(key, value)], path.name)
        if isinstance(root := _composed(text), MappingNode):
            text = _patched(text, root, list(_edits(text, root, before.tree, after.tree)))
        else:
            text = "\n".join([*text.splitlines(), *_block_lines(_added(before.tree, after.tree), 0), ""])
        before = _checked(text, path, below, after, key)
    return text


def without(text: str, path: Path, key: str, below: Draft) -> str:
    """The text with the key left to `below` or its default. A mapping that held nothing else goes too."""
    source, parts = Source.of_text(text, path), key_parts(key, path.name)
    root = node = _composed(text)
    data, removal = source.data, None
    for name in parts:
        pairs = node.value if isinstance(node, MappingNode) else []
        if (pair := next((each for each in pairs if each[0].value == name), None)) is None:
            if not below.tree:
                return text
            raise InputError("is not written in this text. Give it a value instead.", key=tuple(parts))
        if len(pairs) > 1 or removal is None:
            removal = data, name, _removal(text, node, *pair)
        node, data = pair[1], data[name]
    assert removal
    holder, name, edit = removal
    del holder[name]
    text = _patched(text, root, [edit])
    _checked(text, path, below, below.overlaid(source), key)
    return text


def _checked(text: str, path: Path, below: Draft, wanted: Draft, key: str) -> Draft:
    with suppress(InputError):
        if (draft := below.overlaid(Source.of_text(text, path))).tree == wanted.tree:
            return draft
    raise InputError(_REFUSED, key=tuple(key.split(".")))


def _composed(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer, yaml.Scanner = _AsWritten, TabScanner
    return yaml.compose(text)


def _patched(text: str, root: Node, edits: list[_Edit]) -> str:
    edits = [*edits, *(kept for each in edits for kept in _comments_kept(text, root, each))]
    for start, end, new in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        if "\n" not in text[start:end] + new and (gap := _BEFORE_COMMENT.match(text, end)):
            new, end = f"{new} ".ljust(gap.end() - start), gap.end()  # The comment keeps its column.
        text = text[:start] + new + text[end:]
    return text


def _comments_kept(text: str, root: Node, edit: _Edit) -> Iterator[_Edit]:
    """Those in the replaced text move to lines of their own above it."""
    if "#" not in text[edit.start : edit.end]:
        return
    line = text.rfind("\n", 0, edit.start) + 1
    indent = " " * (len(text) - line - len(text[line:].lstrip(" ")))
    inside = [each for each in _scalars(root) if edit.start <= each.start_mark.index < edit.end and not _is_empty(each)]
    gaps = zip([edit.start, *map(_end, inside)], [*(each.start_mark.index for each in inside), edit.end], strict=True)
    for start, end in gaps:
        yield from (_Edit(line, line, f"{indent}{each}\n") for each in re.findall("#.*", text[start:end]))


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node, ScalarNode):
        yield node
        return
    for child in chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value:
        yield from _scalars(child)


def _edits(text: str, node: Node, before: Any, after: Any) -> Iterator[_Edit]:
    if before == after:
        return
    if isinstance(node, MappingNode) and isinstance(before, dict) and isinstance(after, dict):
        yield from _mapping_edits(text, node, before, after)
    elif isinstance(node, SequenceNode) and node.value and isinstance(after, list) and after[:-1] == before:
        if node.flow_style:
            yield _Edit(_end(node.value[-1]), _end(node.value[-1]), f", {_flow(after[-1])}")
        else:
            yield _lines_after(text, node, [f"{' ' * node.start_mark.column}- {_flow(after[-1])}"])
    else:
        written = text[node.start_mark.index : _end(node)]
        line_ends = written[len(written.rstrip()) :]  # A block scalar takes them in.
        yield _Edit(node.start_mark.index, _end(node), _replacement(before, after) + line_ends)


def _replacement(before: Any, after: Any) -> str:
    return _flow(_with_choice(after, _added(before, after)) if isinstance(after, dict) else after)


def _mapping_edits(text: str, node: MappingNode, before: dict[str, Any], after: dict[str, Any]) -> Iterator[_Edit]:
    written = {key.value: (key, value) for key, value in node.value}
    new = {name: value for name, value in _added(before, after).items() if name not in written}
    if node.flow_style and (written.keys() - after.keys() or not written):
        kept = {name: after[name] for name in written if name in after}
        yield _Edit(node.start_mark.index, _end(node), _flow(kept | new))
        return
    for name, (key, value) in written.items():
        if name in after and _is_empty(value):
            if before.get(name) != after[name]:
                colon = _COLON.match(text, _end(key))
                end = colon.end() if colon else _end(key)
                yield _Edit(_end(key), end, f": {_replacement(before.get(name), after[name])}")
        elif name in after:
            yield from _edits(text, value, before.get(name), after[name])
        elif name in before:
            yield _removal(text, node, key, value)
    if new and node.flow_style:
        end = _end(node.value[-1][1])
        yield _Edit(end, end, "".join(f", {_flow(name)}: {_flow(value)}" for name, value in new.items()))
    elif new:
        yield _lines_after(text, node, list(_block_lines(new, node.value[0][0].start_mark.column)))


def _added(before: Any, after: dict[str, Any]) -> dict[str, Any]:
    """What a later file would have to say."""
    if not isinstance(before, dict) or any(before.get(key) != after.get(key) for key in _CHOICES):
        return after
    changed = {name: value for name, value in after.items() if name not in before or before[name] != value}
    return {name: _added(before.get(name), each) if isinstance(each, dict) else each for name, each in changed.items()}


def _with_choice(whole: dict[str, Any], part: dict[str, Any]) -> dict[str, Any]:
    return {key: whole[key] for key in _CHOICES if key in whole} | part


def _removal(text: str, mapping: Node, key: Node, value: Node) -> _Edit:
    start, end = key.start_mark.index, _end(key if _is_empty(value) else value)
    if not _is_block(mapping):
        if comma := _COMMA.match(text, end):
            return _Edit(start, comma.end(), "")
        return _Edit(_end(mapping.value[-2][1]) if len(mapping.value) > 1 else start, end, "")
    line = text.rfind("\n", 0, start) + 1
    if text[line:start].strip():  # It shares its line with a list's dash.
        return _Edit(start, end, "")
    return _Edit(line, min(_line_end(text, end) + 1, len(text)), "")


def _lines_after(text: str, node: Node, lines: list[str]) -> _Edit:
    end = _line_end(text, _end(node))
    if end == len(text):
        return _Edit(end, end, "".join(f"\n{line}" for line in lines))
    return _Edit(end + 1, end + 1, "".join(f"{line}\n" for line in lines))


def _line_end(text: str, at: int) -> int:
    found = text.find("\n", at - 1 if text[at - 1 : at] == "\n" else at)
    return len(text) if found < 0 else found


def _is_empty(node: Node) -> bool:
    """Its key stands alone. Its marks are those of whatever follows."""
    return isinstance(node, ScalarNode) and not node.value and not node.style


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _end(node: Node) -> int:
    """A block's own end lies after the comments that follow it."""
    if not _is_block(node):
        return int(node.end_mark.index)
    if isinstance(node, SequenceNode):
        return _end(node.value[-1])
    key, value = node.value[-1]
    return _end(key if _is_empty(value) else value)


def _block_lines(mapping: dict[str, Any], column: int) -> Iterator[str]:
    for name, value in mapping.items():
        opening = f"{' ' * column}{_flow(name)}:"
        if isinstance(value, list) and any(isinstance(each, dict) for each in value):
            yield opening
            yield from (f"{' ' * column}  - {_flow(each)}" for each in value)
        elif isinstance(value, dict) and any(isinstance(each, dict) for each in value.values()):
            yield opening
            yield from _block_lines(value, column + 2)
        else:
            yield f"{opening} {_flow(value)}"


def _flow(value: object) -> str:
    if isinstance(value, dict):
        if len(value) == 1 and isinstance(word := value.get("kind", value.get("base")), str):
            return _flow(word)
        return "{" + ", ".join(f"{_flow(name)}: {_flow(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and parse_yaml(value, "").data == value:
        return value
    return json.dumps(value, ensure_ascii=False)
