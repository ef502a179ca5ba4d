"""From a draft to validated settings, or to the one message that helps most."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from railwright.design.draft import Draft
from railwright.design.hints import meant_number, meant_word
from railwright.design.shapes import Shape
from railwright.errors import InputError, Key, MistypedError
from railwright.settings import Settings
from railwright.wording import counted

_Root = TypeVar("_Root", bound=Settings)

_BOUNDS = {
    "greater_than": "more than",
    "greater_than_equal": "at least",
    "less_than": "less than",
    "less_than_equal": "at most",
}
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "path": "the path of a file",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping",
    "model": "a mapping",
}


def validate(model: type[_Root], draft: Draft) -> _Root:
    try:
        return model.model_validate(draft.tree)
    except ValidationError as failure:
        errors = failure.errors()
        is_one_value = not isinstance(errors[0]["input"], dict)
        raise draft.locate(*_explain(draft, errors), MistypedError if is_one_value else InputError) from None
    except InputError as error:
        if error.place:
            raise
        raise draft.locate(*_trace(draft.shape, draft.tree, error), type(error)) from None


def _trace(shape: Shape, value: Any, error: InputError) -> tuple[Key, str]:
    """Pydantic passes an InputError on without its location, so find the deepest part that raises it again."""
    for name, child_shape in _children(shape, value):
        try:
            with suppress(ValidationError):
                TypeAdapter(child_shape.annotation).validate_python(value[name])
        except InputError as again:
            if str(again) == str(error):
                key, cause = _trace(child_shape, value[name], again)
                return (name, *key), cause
    return error.key, error.cause


def _children(shape: Shape, value: object) -> Iterator[tuple[str | int, Shape]]:
    if not isinstance(value, dict | list):
        return
    names = range(len(value)) if isinstance(value, list) else value
    for name in names:
        if child := shape.child(value, name):
            yield name, child


def _explain(draft: Draft, errors: list[ErrorDetails]) -> tuple[Key, str]:
    followed = [(*_follow(draft, error["loc"]), error) for error in errors]
    # Each alternative of a union reports its own error. The deepest is from the one that the user meant.
    first = followed[0][0]
    related = [found for found in followed if found[0][: len(first)] == first]
    key, shape, error = max(related, key=lambda found: (len(found[0]), not _is_wrong_type(found[2])))
    if error["type"] == "missing":
        return key, "this key is required"
    if not _is_wrong_type(error):
        return key, _broken_rule(error)
    given = error["input"]
    if isinstance(given, str) and shape.literals and not (shape.scalar or shape.models):
        return key, f"unknown choice {given!r}. {meant_word(given, map(_show, shape.literals))}"
    kinds = [found[2]["type"].split("_")[0] for found in related if found[0] == key]
    forms = ["a name"] if shape.entry or shape.kinds else []
    forms += [*(_EXPECTED[kind] for kind in kinds if kind in _EXPECTED), *map(_show, shape.literals)]
    cause = f"expected {' or '.join(dict.fromkeys(forms))}, not {_show(given)}"
    if forms == ["a mapping"] and shape.models:
        cause += f". Its keys are {', '.join(shape.models[0].model_fields)}."
    if isinstance(given, list) and shape.named:
        cause += ". Write each as `NAME:` with its keys below, and no dash."
    is_numeric = isinstance(given, str) and not {"int", "float"}.isdisjoint(kinds)
    if is_numeric and (meant := meant_number(given, is_whole="float" not in kinds)):
        cause += f". {meant}"
    return key, cause


def _follow(draft: Draft, location: Key) -> tuple[Key, Shape]:
    """The keys in an error's location, without the labels that pydantic adds for the alternatives of unions."""
    key: Key = ()
    shape = draft.shape
    value: Any = draft.tree
    for part in location:
        if child := shape.child(value, part):
            key, shape = (*key, part), child
            if isinstance(value, list):
                value = value[part] if isinstance(part, int) and part < len(value) else None
            else:
                value = value.get(part) if isinstance(value, dict) else None
    return key, shape


def _is_wrong_type(error: ErrorDetails) -> bool:
    kind = error["type"]
    return kind == "literal_error" or (kind.split("_")[0] in _EXPECTED and not kind.endswith(("short", "long", "size")))


def _broken_rule(error: ErrorDetails) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind in _BOUNDS:
        (bound,) = context.values()
        return f"must be {_BOUNDS[kind]} {_show(bound)}, not {_show(error['input'])}"
    if kind == "too_short":
        wanted, found = counted(context["min_length"], "item"), context["actual_length"]
        return f"needs a list of at least {wanted}, written like [a, b], and has {found}"
    if kind == "too_long":
        return f"has {context['actual_length']:,} items, and the limit is {context['max_length']:,}"
    if "error" in context:
        return str(context["error"])
    return error["msg"][0].lower() + error["msg"][1:]


def _show(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return "an empty value" if value is None else str(value).lower()
    if isinstance(value, int | float) and abs(value) < 2**64 and value == int(value):
        return f"{int(value):,}"
    return str(value)[:60]
