"""The key reference of docs/design-file.md, from the JSON Schema.

`python -m railwright.design.reference docs/design-file.md` writes it again.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from railwright.design.design import Design
from railwright.design.schema import json_schema
from railwright.files import write_text

MARKER = "<!-- Generated from here on: python -m railwright.design.reference docs/design-file.md -->"

_TYPES = {"integer": "whole number", "number": "number", "boolean": "true or false", "string": "text"}

_Schema = dict[str, Any]


def with_reference(page: str) -> str:
    """The page, with everything below its marker generated afresh."""
    return f"{page.partition(MARKER)[0]}{MARKER}\n\n{_Reference(json_schema(Design))}"


class _Reference:
    """One table for each class of settings, in the order in which a reader meets them."""

    def __init__(self, schema: _Schema) -> None:
        self._definitions: dict[str, _Schema] = schema["$defs"]
        self._headings: dict[str, str] = {}
        self._sections = ["### Top level", ""]
        self._sections[1] = self._table(schema, "")  # this appends the sections that it links to

    def __str__(self) -> str:
        return "\n\n".join(self._sections) + "\n"

    def _table(self, schema: _Schema, path: str) -> str:
        rows = ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        is_entry = "base" in schema["properties"]
        for name, field in schema["properties"].items():
            if name == "kind":
                continue
            forms = ", ".join(dict.fromkeys(self._forms(field, f"{path}.{name}".lstrip("."))))
            default = _code(field["default"]) if "default" in field else ""
            if name in schema.get("x-required", ()):
                default = "from `base`" if is_entry else "required"
            elif is_entry and default:
                default = f"from `base`, else {default}"
            meaning = field.get("description", "").replace("|", r"\|")
            rows.append(f"| `{name}` | {forms} | {default} | {meaning} |")
        return "\n".join(rows) if len(rows) > 2 else "It has no keys of its own."

    def _forms(self, schema: _Schema, path: str) -> Iterator[str]:
        if "$ref" in schema:
            yield self._link(schema["$ref"].rpartition("/")[2], path)
        elif "anyOf" in schema:
            # A list also takes one bare item, which the page explains once for all lists.
            items = [choice.get("items") for choice in schema["anyOf"]]
            for choice in schema["anyOf"]:
                if choice not in items and "x-plugin" not in choice:
                    yield from self._forms(choice, path)
        elif "const" in schema or "enum" in schema:
            yield from map(_code, schema.get("enum") or [schema["const"]])
        elif "format" in schema:
            yield schema["format"].replace("-", " ").replace("ipv4network", "ipv4 network").replace("ipv4", "IPv4")
        elif schema["type"] == "array":
            item = schema.get("items") or schema["prefixItems"][0]
            yield f"list of {' or '.join(self._forms(item, f'{path}.N'))}"
        elif schema["type"] == "object":
            (value,) = schema.get("patternProperties", {}).values() or [schema["additionalProperties"]]
            yield f"by name: {', '.join(self._forms(value, f'{path}.NAME'))}"
        elif schema["type"] != "null":
            yield _TYPES[schema["type"]] + _range(schema)

    def _link(self, name: str, path: str) -> str:
        schema = self._definitions[name]
        kind = schema["properties"].get("kind", {}).get("const")
        if name not in self._headings:
            self._headings[name] = f"{path}: {kind}" if kind else path
            position = len(self._sections)
            self._sections.append("")
            parts = [f"### `{self._headings[name]}`", " ".join(schema.get("description", "").split())]
            if names := schema["properties"].get("base", {}).get("examples"):
                parts[1] += f" In the catalog: {', '.join(map(_code, names))}."
            self._sections[position] = "\n\n".join(filter(None, [*parts, self._table(schema, path)]))
        anchor = self._headings[name].lower().replace(".", "").replace(":", "").replace(" ", "-")
        label = _code(kind) if kind else "name or mapping" if "base" in schema["properties"] else "mapping"
        return f"[{label}](#{anchor})"


def _code(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _range(schema: _Schema) -> str:
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    bounds = [f"{sign} {schema[key]:,}" for key, sign in signs.items() if key in schema]
    return f" {' and '.join(bounds)}" if bounds else ""


if __name__ == "__main__":
    page_path = Path(sys.argv[1])
    write_text(page_path, with_reference(page_path.read_text(encoding="utf-8")))
