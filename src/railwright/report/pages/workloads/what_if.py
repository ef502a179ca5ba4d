"""Changes to the design, and what each gained when it was simulated."""

from collections.abc import Iterator

from railwright.caller import assignment
from railwright.results.findings.gains import NOTICEABLE
from railwright.results.page.blocks import Block, Change, Changes
from railwright.results.records import WorkloadResult


def blocks(result: WorkloadResult) -> Iterator[Block]:
    changes = [
        Change(_gain(tried.speedup), tried.change, [assignment(key, value) for key, value in tried.set.items()])
        for tried in result.what_if
    ]
    if changes:
        note = f"Each change was simulated on its own. The gain is in the speed of {result.measure[0]}."
        yield Changes(changes, title="What to change", note=note)


def _gain(speedup: float) -> str:
    return "no gain" if 1 / NOTICEABLE < speedup < NOTICEABLE else f"{speedup - 1:+.1%}"
