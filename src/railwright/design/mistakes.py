"""The other slips in design files, so that one run names them all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from railwright.design.sources import Source
from railwright.errors import InputError, Key, MistypedError

_MOST_RETRIES = 12


def other_mistakes(
    first: InputError, sources: Sequence[Source], load: Callable[[Sequence[Source]], object]
) -> Iterator[InputError]:
    """Loads again without each faulty key. An error that the removal may have caused is passed over."""
    error, removed = first, list[Key]()
    for _ in range(_MOST_RETRIES):
        key = max((_removable(source.data, error.key) for source in sources), key=len, default=())
        if not key or key[0] == "parts":  # Without a part, each mention of it would be an error.
            return
        removed.append(key)
        sources = [replace(source, data=_without(source.data, key)) for source in sources]
        try:
            load(sources)
            return
        except InputError as again:
            error = again
        if isinstance(error, MistypedError) and not any(_are_nested(key, error.key) for key in removed):
            yield error


def _removable(data: Any, key: Key) -> Key:
    """As much of the key as is written. A list goes whole, and so does a mapping whose kind or base is wrong."""
    written: Key = ()
    for name in key:
        if not isinstance(data, dict) or name not in data:
            break
        written, data = (*written, name), data[name]
    return written[:-1] if written[-1:] in (("kind",), ("base",)) else written


def _without(data: Any, key: Key) -> Any:
    if not isinstance(data, dict) or key[0] not in data:
        return data
    if len(key) == 1:
        return {name: value for name, value in data.items() if name != key[0]}
    return data | {key[0]: _without(data[key[0]], key[1:])}


def _are_nested(one: Key, other: Key) -> bool:
    return one[: len(other)] == other[: len(one)]
