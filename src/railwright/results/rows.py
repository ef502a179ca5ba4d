"""The results of workloads as the rows of a table."""

from collections.abc import Iterator, Mapping
from typing import Any


def workload_rows(workloads: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """One for each workload of a JSON document, or for each message size of a collective."""
    return [
        {"workload": name} | dict(_flat(fields)) | point
        for name, fields in workloads.items()
        for point in fields.get("points", [{}])
    ]


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys are joined with dots, and lists are left out."""
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            yield prefix + key, value
