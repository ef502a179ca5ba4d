"""A JSON Schema of the design file as people write it, with its shorthand, for editors."""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from railwright.catalog import Entry
from railwright.design.shapes import Shape
from railwright.settings import OnMeansDefaults, Settings, kind_of


def json_schema(model: type[Settings]) -> dict[str, Any]:
    return {"$schema": _Generator.schema_dialect, **model.model_json_schema(schema_generator=_Generator)}


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        result = super().model_schema(schema)
        model: Any = schema["cls"]
        # Any one file may be a part that is merged with others, so no key can be required of it.
        if required := result.pop("required", None):
            result["x-required"] = required
        docstrings = _docstrings(model)
        for name, field in model.model_fields.items():
            result["properties"][name] = _property(result["properties"][name], Shape.of_field(model, name), field)
            if description := field.description or docstrings.get(name):
                result["properties"][name]["description"] = " ".join(description.split())
        names = model.names() if issubclass(model, Entry) else [kind] if (kind := kind_of(model)) else []
        if names:
            result |= {"type": ["object", "string"], "anyOf": [{"type": "object"}, {"enum": names}]}
        if issubclass(model, Entry):
            result["properties"]["base"]["examples"] = names
        return result

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _docstrings(model: type) -> dict[str, str]:
    """The text under each field. Pydantic's `use_attribute_docstrings` would parse the source at every start."""
    found: dict[str, str] = {}
    for parent in reversed(model.__bases__):
        if issubclass(parent, Settings):
            found |= _docstrings(parent)
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    except OSError:  # A plugin may come without its source.
        return found
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = text
    return found


def _property(generated: JsonSchemaValue, shape: Shape, field: FieldInfo) -> JsonSchemaValue:
    schema = _without(generated, "default", "description")
    if shape.file and shape.models:
        schema = {"anyOf": [schema, {"type": "string", "format": "path"}]}
    if OnMeansDefaults in field.metadata:
        schema = {"anyOf": [*schema.get("anyOf", [schema]), {"const": True, "type": "boolean"}]}
    if shape.items and "items" in schema:
        schema = {"anyOf": [schema, schema["items"]]}
    if shape.named and "additionalProperties" in schema:
        schema["additionalProperties"] = {"anyOf": [schema["additionalProperties"], {"type": "null"}]}
    if "default" in generated and (default := _default(shape, field.default)) is not None:
        schema["default"] = default
    return schema


def _without(schema: JsonSchemaValue, *keys: str) -> JsonSchemaValue:
    """Also drops the bounds of quantities, which pydantic leaves under names that JSON Schema does not have."""
    kept = {key: value for key, value in schema.items() if key not in (*keys, "gt", "ge", "lt", "le")}
    return kept | ({"anyOf": [_without(choice) for choice in kept["anyOf"]]} if "anyOf" in kept else {})


def _default(shape: Shape, value: object) -> object:
    """As a user would write it."""
    if shape.entry and isinstance(value, Entry | str):
        return value if isinstance(value, str) else value.base
    if isinstance(value, Settings):
        return kind_of(type(value))
    return TypeAdapter(shape.annotation).dump_python(value, mode="json")
