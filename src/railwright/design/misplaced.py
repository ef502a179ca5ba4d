"""Where a key belongs that was written at the wrong depth."""

from collections.abc import Iterator
from itertools import takewhile

from railwright.design.shapes import Shape
from railwright.errors import Key

_ANY_NAME = "NAME"
_DEEPEST = 5


def home_of(root: Shape, key: Key) -> str | None:
    """The path of a key with the same last name: of those that begin most alike, the shortest."""
    above = key[:-1]

    def shared(path: tuple[str, ...]) -> int:
        alike = (ours in (theirs, _ANY_NAME) for ours, theirs in zip(path[:-1], above, strict=False))
        return sum(takewhile(bool, alike))

    homes = (path for path in _paths(root, ()) if path[-1] == key[-1] and path[0] != "parts")
    elsewhere = [path for path in homes if not shared(path) == len(above) == len(path) - 1]
    if any(isinstance(part, int) for part in above):  # What is written in a list's item is about that item.
        elsewhere = [path for path in elsewhere if shared(path)]
    if not elsewhere:
        return None
    home = min(elsewhere, key=lambda path: (-shared(path), len(path)))
    return ".".join(map(str, (*above[: shared(home)], *home[shared(home) :])))


def _paths(shape: Shape, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    children = [(name, Shape.of_field(model, name)) for model in shape.every_model() for name in model.model_fields]
    for name, child in [*children, *([(_ANY_NAME, shape.named)] if shape.named else ())]:
        yield (*above, name)
        if len(above) + 1 < _DEEPEST:
            yield from _paths(child, (*above, name))
