"""What a suggested change gained when it was tried."""

from railwright.results.records import WhatIf, WorkloadResult

NOTICEABLE = 1.001
WORTH_A_WARNING = 1.02
"""Speed-ups."""


def tried_change(result: WorkloadResult, name: str) -> WhatIf | None:
    return next((each for each in result.what_if if each.name == name), None)


def gain_text(result: WorkloadResult, name: str) -> str:
    tried = tried_change(result, name)
    if tried is None:
        return ""
    if tried.speedup < NOTICEABLE:
        return ", which gains nothing here"
    return f", which makes {result.measure[0]} {tried.speedup - 1:.1%} faster"
