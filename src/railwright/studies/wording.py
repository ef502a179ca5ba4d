"""Settings in words."""

import json
import re
from collections.abc import Sequence


def value_text(value: object) -> str:
    """As the value of a KEY=VALUE assignment."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {value_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(value_text, value)) + "]"
    if isinstance(value, str) and re.fullmatch(r"[^,\[\]{}#\"']+", value) and ": " not in value:
        return value
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def short_names(paths: Sequence[Sequence[str]], joiner: str = ".") -> list[str]:
    """The shortest end of each path that no other path has."""

    def shortest(path: Sequence[str]) -> str:
        least = 2 if path[-1] in ("kind", "base") else 1
        for length in range(least, len(path)):
            if all(other == path or other[-length:] != path[-length:] for other in paths):
                return joiner.join(path[-length:])
        return joiner.join(path)

    return [shortest(path) for path in paths]
