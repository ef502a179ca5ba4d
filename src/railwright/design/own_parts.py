"""Lets a design name its own parts wherever it could name the catalog's."""

from dataclasses import replace
from typing import Any

from railwright.design.draft import Draft
from railwright.design.shapes import Shape


def with_own_parts(draft: Draft) -> Draft:
    """Each mention of such a part is replaced by its figures."""
    own = draft.tree["parts"]

    def filled(shape: Shape | None, value: Any) -> Any:
        if shape is None or not isinstance(value, dict):
            return value
        value = {key: filled(shape.child(value, key), item) for key, item in value.items()}
        if shape.entry:
            for name, figures in own.get(shape.entry.section, {}).items():
                if name.lower() == str(value.get("base")).lower():
                    return {"name": name} | figures | value | {"base": figures.get("base")}
        return value

    return replace(draft, tree=filled(draft.shape, draft.tree) | {"parts": own})
