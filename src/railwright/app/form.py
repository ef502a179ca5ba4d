"""The main choices of a design as the fields of a form. What each may be comes from the settings' own types."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from railwright.design import Design
from railwright.design.assignments import key_part
from railwright.design.draft import Draft
from railwright.design.shapes import Shape
from railwright.settings import Settings

_BACKEND = ("networks", "backend")
_GROUPS: dict[str, dict[tuple[str, ...], str]] = {
    "Cluster": {("cluster", "gpus"): "GPUs", ("cluster", "server"): "Server"},
    "Network": {
        (*_BACKEND, "topology"): "Topology",
        (*_BACKEND, "topology", "oversubscription"): "Oversubscription",
        (*_BACKEND, "topology", "dims"): "Sides",
        (*_BACKEND, "switch"): "Switch",
        (*_BACKEND, "link", "speed"): "Link speed",
        (*_BACKEND, "link", "optics"): "Optics",
        (*_BACKEND, "topology", "planes"): "Planes",
        (*_BACKEND, "transport"): "Transport",
        (*_BACKEND, "load_balancing"): "Load balancing",
    },
}
_OF_A_WORKLOAD: dict[tuple[str, ...], str] = {
    (): "Kind",
    ("model",): "Model",
    ("op",): "Collective",
    ("pattern",): "Pattern",
    ("size",): "Size",
    ("sizes",): "Sizes",
    ("parallel", "tp"): "Tensor parallel",
    ("parallel", "pp"): "Pipeline parallel",
    ("parallel", "ep"): "Expert parallel",
    ("global_batch",): "Global batch",
    ("requests", "rate"): "Requests a second",
}
"""A kind shows those that it has."""
MOST_WORKLOADS = 4


class FormField(NamedTuple):
    group: str
    label: str
    key: str
    value: str
    """As it is written. Empty if it is left to the default."""
    default: str
    choices: list[str]
    """Empty for free text."""


def form_fields(draft: Draft, design: Design | None) -> Iterator[FormField]:
    """Without a valid design the defaults are not known."""
    groups = dict(_GROUPS)
    workloads = draft.tree.get("workloads")
    for name in list(workloads if workloads and isinstance(workloads, dict) else ["job"])[:MOST_WORKLOADS]:
        groups[f"Workload {name}"] = {("workloads", name, *path): label for path, label in _OF_A_WORKLOAD.items()}
    filled = design.to_dict() if design else {}
    for group, labels in groups.items():
        for path, label in labels.items():
            if (shape := _shape_at(draft, path)) is not None:
                value, default = (_word(_at(tree, path)) for tree in (draft.tree, filled))
                yield FormField(group, label, ".".join(map(key_part, path)), value, default, _choices(shape))


def _shape_at(draft: Draft, path: tuple[str, ...]) -> Shape | None:
    """None if the design, with the kinds that it chose, has no such key."""
    shape, default = draft.shape, None
    for depth, name in enumerate(path):
        written = _at(draft.tree, path[:depth])
        if shape.named:
            shape = shape.named
            continue
        model = shape.model_for(written or {}) or (type(default) if isinstance(default, Settings) else None)
        if model is None or name not in model.model_fields:
            return None
        shape, default = Shape.of_field(model, name), model.model_fields[name].default
    return shape


def _at(tree: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        tree = tree.get(name) if isinstance(tree, dict) else None
    return tree


def _word(value: object) -> str:
    if isinstance(value, dict):
        return str(value.get("kind") or value.get("base") or value.get("name") or "your own")
    if isinstance(value, list):
        return f"[{', '.join(map(_word, value))}]"
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _choices(shape: Shape) -> list[str]:
    if shape.entry:
        return shape.entry.names()
    return [] if shape.scalar and not shape.kinds else [*shape.kinds, *map(str, shape.literals)]
