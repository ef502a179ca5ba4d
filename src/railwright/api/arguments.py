"""What callers pass to the public functions. A parameter's name means the same in all of them."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from itertools import islice
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np

from railwright.errors import InputError, unexpected
from railwright.files.paths import given_path

MAX_NAMES = 100_000

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise unexpected("text", value)
    return str(value)


def _names(value: object) -> list[str]:
    if value is None or isinstance(value, str):
        return [] if value is None else [str(value)]
    try:
        names = list(islice(value, MAX_NAMES + 1)) if isinstance(value, Iterable) else [value]
    except TypeError:  # an array without dimensions
        names = [value]
    if len(names) > MAX_NAMES or not all(isinstance(name, str) for name in names):
        raise unexpected(f"a name, or a list of up to {MAX_NAMES:,}", value)
    return list(map(str, names))


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and bool(-(2**63) < value < 2**63)


def _count(value: Any) -> int:
    if not _is_number(value) or value % 1:
        raise unexpected("a whole number", value)
    return int(value)


def _amount(value: Any) -> object:
    if isinstance(value, str) or _is_number(value):
        return value
    raise unexpected("a number or text", value)


def _flag(value: object) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise unexpected("True or False", value)
    return bool(value)


def _function(value: Any) -> object:
    if not callable(value):
        raise unexpected("a function of a task's name and the share of it that is done", value)
    return value


def _paths(value: Any) -> object:
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    if value is None:
        return ()
    if isinstance(value, np.ndarray):
        value = np.atleast_1d(value)
    return tuple(map(given_path, value if is_several else [value]))


def _designs(value: Any) -> object:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or hasattr(value, "model_fields_set"):
        raise InputError('give the designs as a list, as in compare(["a.yaml", "b.yaml"])')
    return list(islice(np.atleast_1d(value) if isinstance(value, np.ndarray) else value, MAX_NAMES))


_CHECKS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("objective", "network", "scheduler", "target"), _text),
    **dict.fromkeys(("workloads", "only", "also", "without"), _names),
    **dict.fromkeys(("seeds", "trials", "jobs", "threads"), _count),
    **dict.fromkeys(("budget", "power"), _amount),
    **dict.fromkeys(("layout", "exhaustive", "simulate", "per_flow"), _flag),
    **dict.fromkeys(("path", "folder", "out"), given_path),
    "paths": _paths,
    "baseline": _paths,
    "designs": _designs,
    "progress": _function,
    **dict.fromkeys(("self", "design", "vary"), lambda value: value),  # `load` and `Grid` judge these.
}


def checked(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """NumPy's values and generators become plain ones, and a value of the wrong type is refused by its name."""
    signature = inspect.signature(function)
    checks = {name: _CHECKS[name] for name in signature.parameters}

    @wraps(function)
    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            if value is not signature.parameters[name].default:
                try:
                    bound.arguments[name] = checks[name](value)
                except InputError as error:
                    raise InputError(error.cause, place=name) from None
        return function(*bound.args, **bound.kwargs)

    return call
