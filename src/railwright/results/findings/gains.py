"""Changes that might help a workload, and what each gained when it was simulated."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from railwright.results.records import WhatIf, WorkloadResult

NOTICEABLE = 1.001
WORTH_A_WARNING = 1.02
"""Speed-ups."""


@dataclass(frozen=True)
class Suggestion:
    name: str
    words: str
    _: KW_ONLY
    own: Mapping[str, str | int] = field(default_factory=dict)
    """New values for the workload's own keys, such as `parallel.tp`."""
    design: Mapping[str, str | int] = field(default_factory=dict)
    """The same for other keys, by their whole path."""
    only_balancing: bool = False
    """Whether links, routes and jobs stay as they are."""


def tried_change(result: WorkloadResult, name: str) -> WhatIf | None:
    return next((each for each in result.what_if if each.name == name), None)


def gain_text(result: WorkloadResult, name: str) -> str:
    tried = tried_change(result, name)
    if tried is None:
        return ""
    if tried.speedup < NOTICEABLE:
        return ", which gains nothing here"
    return f", which makes {result.measure[0]} {tried.speedup - 1:.1%} faster"
