"""A design before validation: its sources merged, their shorthand expanded, and the place of every key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NoReturn

from railwright.catalog import Entry
from railwright.design.hints import meant_word
from railwright.design.misplaced import home_of
from railwright.design.shapes import Shape
from railwright.design.sources import Source, plain
from railwright.errors import InputError, Key, MistypedError, nearest
from railwright.settings import Settings, kind_of
from railwright.wording import listed

_A_SLIP = 0.8
"""So alike that a name is more likely misspelt than misplaced."""


@dataclass(frozen=True)
class Item:
    """In a source, a change to one item of the earlier list."""

    index: int
    value: object


@dataclass(frozen=True)
class Draft:
    shape: Shape
    tree: dict[str, Any] = field(default_factory=dict)
    places: Mapping[Key, str | None] = field(default_factory=dict)

    def overlaid(self, source: Source) -> "Draft":
        overlay = _Overlay(self.shape, source, dict(self.places))
        if not isinstance(source.data, dict | None):
            overlay.refuse((), f"expected a mapping with keys such as {', '.join(self.shape.models[0].model_fields)}")
        tree = overlay.merge(self.shape, self.tree, source.data, ())
        overlay.places.setdefault((), source.name)
        return Draft(self.shape, tree, overlay.places)

    def locate(self, key: Key, cause: str, kind: type[InputError] = InputError) -> InputError:
        """An error at the place of the deepest part of the key that the user wrote."""
        written = key
        while written and written not in self.places:
            written = written[:-1]
        return kind(cause, place=self.places.get(written), key=key)


@dataclass
class _Overlay:
    """Lays one source over the earlier ones, and never changes their tree."""

    root: Shape
    source: Source
    places: dict[Key, str | None]

    def refuse(self, key: Key, cause: str) -> NoReturn:
        raise MistypedError(cause, place=self.source.place(key), key=key)

    def merge(self, shape: Shape, earlier: Any, value: Any, key: Key, default: object = None) -> Any:
        if isinstance(value, Item):
            return self._item(shape, plain(default) if earlier is None else earlier, value, key)
        if value is None and not shape.nullable and (shape.models or shape.named):
            value = {}  # a heading with everything below it commented out
        value = self._expanded(shape, value, key)
        if isinstance(value, dict) and shape.models:
            return self._settings(shape, earlier, value, key, default)
        if isinstance(value, dict) and shape.named:
            return self._named(shape.named, earlier, value, key)
        self._replace(earlier, key)
        if isinstance(value, list) and shape.items:
            return [self.merge(shape.items, None, item, (*key, index)) for index, item in enumerate(value)]
        return value

    def _expanded(self, shape: Shape, value: Any, key: Key) -> Any:
        """The value without shorthand at its top level, and with its path made absolute."""
        if shape.file:
            try:
                value = shape.file.anchor(value, self.source.folder)
            except InputError as error:
                self.refuse(key, error.cause)
        if isinstance(value, str):
            words = {word.lower(): word for word in shape.literals if isinstance(word, str)}
            if value.lower() in words:
                return words[value.lower()]
            if shape.entry:
                return {"base": value}
            if value.lower() in shape.kinds or (shape.kinds and not shape.scalar):
                return {"kind": value}
        only_a_list = shape.items and not (shape.scalar or shape.literals or shape.models)
        return [value] if only_a_list and not isinstance(value, list | None) else value

    def _settings(self, shape: Shape, earlier: Any, value: dict[str, Any], key: Key, default: object) -> dict[str, Any]:
        chosen = self._choice(shape, value, key)
        start = earlier if isinstance(earlier, dict) else _written(shape, default)
        # Keys that adjusted one kind or catalog entry were not meant for another.
        changed = any(start.get(name, ...) != choice for name, choice in chosen.items())
        if changed or not isinstance(earlier, dict):
            self._replace(earlier, key)
        merged = chosen.copy() if changed else dict(start)
        if not shape.table and len(shape.kinds) == 1:
            merged.setdefault("kind", *shape.kinds)
        if (model := shape.model_for(merged)) is None:
            self.refuse(key, f"kind is missing. Choose from {', '.join(shape.kinds)}.")
        for name, item in value.items():
            if name in model.model_retired_keys:
                merged[name] = item
                continue
            if name not in model.model_fields:
                self.refuse((*key, name), _unknown_key((*key, name), model, shape, self.root))
            if name in chosen:
                self._replace(None, (*key, name))
            else:
                fallback = model.model_fields[name].default
                merged[name] = self.merge(Shape.of_field(model, name), merged.get(name), item, (*key, name), fallback)
        return merged

    def _choice(self, shape: Shape, value: dict[str, Any], key: Key) -> dict[str, Any]:
        """The mapping's `kind` or `base`, if it has one, spelled as we do."""
        if shape.kinds and "kind" in value:
            kind = "" if value["kind"] is None else str(value["kind"]).strip()
            if kind.lower() not in shape.kinds:
                choices = [*shape.kinds, *(str(literal).lower() for literal in shape.literals)]
                self.refuse((*key, "kind"), f"unknown kind {kind!r}. {_meant_kind(kind, choices, shape)}")
            try:
                shape.kinds[kind.lower()]
            except InputError as error:  # It is a plugin's, which cannot be used.
                self.refuse((*key, "kind"), error.cause)
            return {"kind": kind.lower()}
        if shape.entry and "base" in value:
            base = value["base"]
            return {"base": base.lower() if isinstance(base, str) and base.lower() in shape.entry.names() else base}
        return {"base": None} if shape.entry and shape.entry.stands_alone(value) else {}

    def _named(self, shape: Shape, earlier: Any, value: dict[str, Any], key: Key) -> dict[str, Any]:
        if not isinstance(earlier, dict):
            self._replace(earlier, key)
        merged = dict(earlier) if isinstance(earlier, dict) else {}
        for name, item in value.items():
            if item is None and name in merged:
                self._replace(merged.pop(name), (*key, name))
            elif earlier and name not in merged and _lacks_kind(shape, item):
                advice = f"{nearest(name, merged)} A new one needs a kind: {', '.join(shape.kinds)}."
                self.refuse((*key, name), f"there is none of this name to change. {advice}")
            else:
                merged[name] = self.merge(shape, merged.get(name), item, (*key, name))
        return merged

    def _item(self, shape: Shape, earlier: Any, item: Item, key: Key) -> list[Any]:
        assert shape.items is not None
        items = list(earlier) if isinstance(earlier, list) else []
        if item.index > len(items):
            self.refuse((*key, item.index), f"the list has {len(items)} items, counted from 0")
        if item.index == len(items):
            items.append(None)
        items[item.index] = self.merge(shape.items, items[item.index], item.value, (*key, item.index))
        return items

    def _replace(self, earlier: object, key: Key) -> None:
        """Note that this source now gives the key, and forget where the earlier value's parts were."""
        if isinstance(earlier, dict | list):
            self.places = {other: place for other, place in self.places.items() if other[: len(key)] != key}
        self.places[key] = self.source.place(key)


def _lacks_kind(shape: Shape, value: object) -> bool:
    return bool(shape.kinds) and isinstance(value, dict) and "kind" not in value


def _written(shape: Shape, default: object) -> dict[str, Any]:
    """A field's default, as the mapping that a user would write for it."""
    if shape.entry and isinstance(default, str):
        return {"base": default}
    if not isinstance(default, Settings):
        return {}
    if isinstance(default, Entry) and default.base and default == default.named(default.base):
        return {"base": default.base}
    kind = kind_of(type(default))
    return default.model_dump(mode="json", exclude_unset=True) | ({"kind": kind} if kind else {})


def _meant_kind(word: str, choices: list[str], shape: Shape) -> str:
    """It may be a choice within one of the kinds, as `incast` is a pattern of `flows`."""
    for kind, model in shape.kinds.items():
        for name in model.model_fields:
            inner = Shape.of_field(model, name)
            if word.lower() in inner.kinds or word.lower() in inner.literals:
                return f"Did you mean {{kind: {kind}, {name}: {word.lower()}}}?"
    return meant_word(word, choices)


def _unknown_key(key: Key, model: type[Settings], shape: Shape, root: Shape) -> str:
    name = str(key[-1])
    if name in model.model_derived_keys:
        return f"cannot be set: {model.model_derived_keys[name]}. Remove it."
    slips = get_close_matches(name, model.model_fields, cutoff=_A_SLIP)
    if owners := [kind for kind, other in shape.kinds.items() if name in other.model_fields]:
        meant = f". Did you mean {slips[0]}?" if slips else ""
        return f"this key belongs to kind {listed(owners, 'or')}, not {kind_of(model)}{meant}"
    if not slips and (home := home_of(root, key)):
        return f"unknown key here. Did you mean {home}?"
    return f"unknown key. {meant_word(name, model.model_fields)}"
