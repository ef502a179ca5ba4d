"""The base of everything that a design file can set."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    TypeAdapter,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticKnownError, core_schema

from railwright.errors import MistypedError
from railwright.files import absolute, require_file

OnMeansDefaults = BeforeValidator(lambda value: {} if value is True else value)


class Settings(BaseModel):
    """Frozen and validated. The docstring under a field is its description in the schema and in the docs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    model_retired_keys: ClassVar[frozenset[str]] = frozenset()
    """Keys of earlier releases, which the loader migrates before validation."""
    model_derived_keys: ClassVar[dict[str, str]] = {}
    """Keys that users expect here but cannot set, each with the reason."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, data: Any) -> Any:
        # Pydantic would read `gpus: true` as 1, and its strict mode would also refuse `gpus: 1e3`.
        if not isinstance(data, dict):
            return data
        for name, value in data.items():
            items = value if isinstance(value, list | tuple) else [value]
            for flag in (item for item in items if isinstance(item, bool) and name in cls.model_fields):
                annotation, metadata = cls.model_fields[name].annotation, cls.model_fields[name].metadata
                if not (_admits(annotation, flag) or (flag and OnMeansDefaults in metadata)):
                    raise MistypedError(f"cannot be {str(flag).lower()}: {_instead_of(flag, annotation)}", key=(name,))
        return data


def _instead_of(flag: bool, annotation: object) -> str:
    if _admits(annotation, not flag):
        return "leave it out or give a value"
    cause, parts = "it is not an on/off setting", get_args(annotation)
    if words := [word for part in parts for word in (part, *get_args(part)) if isinstance(word, str)]:
        return f"{cause}. Choose from {', '.join(words)}."
    if type(None) in parts and any(isinstance(part, type) and issubclass(part, Settings) for part in parts):
        return f"{cause}. " + ("Give its keys, or {} for the defaults." if flag else "Leave it out.")
    return cause


def _admits(annotation: object, flag: bool) -> bool:
    return annotation is bool or annotation is flag or any(_admits(part, flag) for part in get_args(annotation))


def kind_of(model: type[Settings]) -> str | None:
    """The value of `kind` that selects this class."""
    kind = model.model_fields.get("kind")
    words = get_args(kind.annotation) if kind else ()
    return words[0] if len(words) == 1 else None


@dataclass(frozen=True)
class Matching:
    """Marks text that must match a pattern. Other text is refused with the rule in words, and is not quoted."""

    pattern: str
    rule: str

    def __get_pydantic_core_schema__(self, _text: object, _handler: object) -> CoreSchema:
        text = core_schema.str_schema(pattern=self.pattern)
        return core_schema.custom_error_schema(text, "mismatch", custom_error_message=f"must be {self.rule}")


class ByKind:
    """Marks a union of settings, among which the key `kind` chooses.

    Pydantic's own discriminated union would build the validators of all kinds at every start.
    """

    @staticmethod
    def __get_pydantic_core_schema__(union: object, _handler: object) -> CoreSchema:
        kinds = {kind: model for model in get_args(union) if (kind := kind_of(model))}
        return core_schema.no_info_plain_validator_function(partial(_by_kind, kinds), metadata={"union": union})

    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(TypeAdapter(schema["metadata"]["union"]).core_schema)


class KindTable(Mapping[str, type[Settings]]):
    """Like `ByKind`, for a base class whose kinds are loaded by name, and to which plugins may add.

    Iterating loads all kinds and yields those that can be used. Looking up another raises `InputError`.
    """

    __hash__ = object.__hash__  # `Annotated` hashes and compares its marks.
    __eq__ = object.__eq__

    @abstractmethod
    def plugin_of(self, name: str) -> str | None: ...

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __get_pydantic_core_schema__(self, _base: object, _handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(partial(_by_kind, self))

    def __get_pydantic_json_schema__(self, _schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(TypeAdapter(reduce(or_, self.values())).core_schema)
        for name, choice in zip(self, schema["anyOf"], strict=True):
            if plugin := self.plugin_of(name):
                choice["x-plugin"] = plugin
        return schema


def _by_kind(kinds: Mapping[str, type[Settings]], value: object) -> Settings:
    kind = value.get("kind") if isinstance(value, dict) else getattr(value, "kind", None)
    if not isinstance(kind, str) or kind not in kinds:
        raise PydanticKnownError("model_type", {"class_name": " or ".join(kinds)})
    return kinds[kind].model_validate(value)


@dataclass(frozen=True)
class NamesFile:
    """Marks a type whose values may hold a path.

    The loader calls `anchor(value, folder)` with the folder of the design file that gave the value.
    """

    anchor: Callable[[Any, Path], object]


def paths_in(dumped: object) -> Iterator[Path]:
    """Those in what `model_dump` gives."""
    if isinstance(dumped, Path):
        yield dumped
    elif isinstance(dumped, dict | list | tuple):
        for value in dumped.values() if isinstance(dumped, dict) else dumped:
            yield from paths_in(value)


def _anchor_path(value: object, folder: Path) -> object:
    return str(absolute(value, folder)) if isinstance(value, str) else value


IN_DESIGN_FOLDER = NamesFile(_anchor_path)
InputFile = Annotated[Path, AfterValidator(require_file), IN_DESIGN_FOLDER]
