"""`key.path=value`, as one more source to merge."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from railwright.design.draft import Draft, Item
from railwright.design.shapes import Shape
from railwright.design.sources import Source, plain
from railwright.errors import InputError, unexpected
from railwright.files.yaml import MAX_DEPTH, parse_yaml

Assignments = Sequence[str] | Mapping[str, object]

ASSIGNMENT = re.compile(r"""((?:"[^"]*"|'[^']*'|[^="'])+)=(\s*\S.*)""", re.DOTALL)
_PART = r"""(?:(?:"[^"]*")+|'[^']*'|[^."'\[\]]+)"""
_PATH = re.compile(rf"{_PART}(?:\.{_PART}|\[[0-9]+\])*")


def assign(draft: Draft, pairs: list[tuple[str, object]], place: str) -> Draft:
    for path, value in pairs:
        nested = _nested(draft.shape, draft.tree, key_parts(path, place), value, place)
        draft = draft.overlaid(Source(nested, place))
    return draft


def pairs_in(assignments: Assignments, place: str) -> list[tuple[str, object]]:
    given = plain(assignments, place)
    return list(given.items()) if isinstance(given, dict) else [_split(text, place) for text in texts_in(given, place)]


def texts_in(given: object, place: str) -> list[str]:
    texts: list[Any] = given if isinstance(given, list) else [] if given is None else [given]
    for wrong in (text for text in texts if not isinstance(text, str)):
        raise unexpected("texts such as cluster.gpus=1024, or a mapping", wrong, place)
    return texts


def key_parts(path: str, place: str) -> list[str]:
    parts = [_unquoted(part) for part in re.findall(_PART, path)]
    if not _PATH.fullmatch(path) or len(parts) > MAX_DEPTH:
        raise InputError(f"{path!r} is not a key path such as cluster.gpus", place=place)
    return parts


def key_part(name: str) -> str:
    """A name as it stands in a key path."""
    return name if re.fullmatch(r"[\w-]+", name) else '"' + name.replace('"', '""') + '"'


def _unquoted(part: str) -> str:
    return part[1:-1].replace('""', '"') if part[0] == '"' else part.strip("'")


def _split(text: str, place: str) -> tuple[str, object]:
    if not (match := ASSIGNMENT.fullmatch(text)):
        raise InputError(f"expected KEY=VALUE, such as cluster.gpus=1024, not {text!r}", place=place)
    path = match[1].strip()
    try:
        return path, parse_yaml(match[2], place).data
    except InputError as error:
        raise InputError(error.cause, place=place, key=(path,)) from None


def _nested(shape: Shape | None, earlier: Any, parts: list[str], value: object, place: str) -> object:
    """The value, wrapped in one mapping or list item for each step of the path."""
    if not parts:
        # A result's `set` spells a mapping of settings as the command line does.
        is_mapping_text = isinstance(value, str) and value.startswith("{")
        return parse_yaml(str(value), place).data if is_mapping_text and shape and shape.models else value
    if shape and shape.items and re.fullmatch("[0-9]{1,9}", parts[0]):
        index = int(parts[0])
        item = earlier[index] if isinstance(earlier, list) and index < len(earlier) else None
        return Item(index, _nested(shape.items, item, parts[1:], value, place))
    siblings = earlier if isinstance(earlier, dict) else {}
    # A name that is already in the design, such as llama-3.1, needs no quotes.
    length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in siblings), 1)
    name = ".".join(parts[:length])
    child = shape and _child(shape, siblings, name)
    return {name: _nested(child, siblings.get(name), parts[length:], value, place)}


def _child(shape: Shape, siblings: dict[str, Any], name: str) -> Shape | None:
    """Like `Shape.child`, but also for a mapping that no source has given yet, whose kind is still open."""
    owners = (model for model in shape.every_model() if name in model.model_fields)
    return shape.child(siblings, name) or shape.named or next((Shape.of_field(m, name) for m in owners), None)
