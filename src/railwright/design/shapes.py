"""What a type annotation lets a design file say. This is all that the loader knows about any key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from railwright.catalog import Entry
from railwright.settings import KindTable, NamesFile, Settings, kind_of


@dataclass
class Shape:
    """The alternatives of an annotation, sorted by the form that each takes in YAML."""

    annotation: Any
    models: list[type[Settings]] = field(default_factory=list)
    named: "Shape | None" = None
    """The values of a mapping whose keys are the user's own names."""
    items: "Shape | None" = None
    literals: list[object] = field(default_factory=list)
    scalar: bool = False
    """Whether it takes text or numbers other than its literals."""
    nullable: bool = False
    file: NamesFile | None = None
    table: KindTable | None = None
    """If there is one, `models` holds only the base class of its kinds."""

    @classmethod
    def of(cls, annotation: Any) -> "Shape":
        shape = cls(annotation)
        shape._add(annotation)
        return shape

    @classmethod
    @cache
    def of_field(cls, model: type[Settings], name: str) -> "Shape":
        return cls.of(model.model_fields[name].rebuild_annotation())

    @cached_property
    def kinds(self) -> Mapping[str, type[Settings]]:
        return self.table or {kind: model for model in self.models if (kind := kind_of(model))}

    def every_model(self) -> Iterator[type[Settings]]:
        """With all kinds of the table, each loaded when its turn comes."""
        yield from self.table.values() if self.table else self.models

    @cached_property
    def entry(self) -> type[Entry] | None:
        return next((model for model in self.models if issubclass(model, Entry)), None)

    def model_for(self, value: object) -> type[Settings] | None:
        """The class that will validate a mapping whose shorthand is expanded."""
        if not isinstance(value, dict) or not self.models:
            return None
        if not self.kinds:
            return self.models[0]
        return self.kinds.get(str(value["kind"])) if "kind" in value else None

    def child(self, value: object, key: str | int) -> "Shape | None":
        """The shape of `value[key]`, or None if there can be no such key."""
        if isinstance(key, int):
            return self.items
        if model := self.model_for(value):
            return Shape.of_field(model, key) if key in model.model_fields else None
        return self.named if isinstance(value, dict) and key in value else None

    def _add(self, annotation: Any) -> None:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            self.file = next((mark for mark in arguments[1:] if isinstance(mark, NamesFile)), self.file)
            self.table = next((mark for mark in arguments[1:] if isinstance(mark, KindTable)), self.table)
            self._add(arguments[0])
        elif origin in (Union, UnionType):
            for alternative in arguments:
                self._add(alternative)
        elif origin is Literal:
            self.literals += arguments
        elif origin in (dict, Mapping):
            self.named = Shape.of(arguments[1])
        elif origin in (list, tuple, Sequence):
            self.items = Shape.of(arguments[0])
        elif annotation is NoneType:
            self.nullable = True
        elif isinstance(annotation, type) and issubclass(annotation, Settings):
            self.models.append(annotation)
        else:
            self.scalar = True
