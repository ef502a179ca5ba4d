"""A finding's fix in words, made from the settings that it advises, so that the two cannot differ."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from railwright.results.records import Remedy, Value, WhatIf, spelled

Part = str | Mapping[str, Value] | WhatIf
"""Words, keys with their new values, or a change that was simulated. A workload's hook may shorten its own keys."""
Fix = Sequence[Part]


class _Advice(TypedDict):
    fix: str
    remedies: tuple[Remedy, ...]


def advice(*parts: Part) -> _Advice:
    """For `Finding(..., **advice("Set ", {"cluster.gpus": 512}, ", or use larger switches."))`."""
    text = ""
    remedies: list[Remedy] = []
    for part in parts:
        if isinstance(part, str):
            text += part
        elif isinstance(part, WhatIf):
            text += part.change
            remedies += gainful(part)
        else:
            text += spelled(part)
            remedies.append(Remedy.of(part))
    return {"fix": text, "remedies": tuple(remedies)}


def gainful(tried: WhatIf | None) -> tuple[Remedy, ...]:
    """The change as a remedy, if it was simulated and helped."""
    return (Remedy(change=tried.change, set=dict(tried.set)),) if tried and tried.is_gain else ()
