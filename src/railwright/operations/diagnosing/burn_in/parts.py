"""What each test of a burn-in depends on, and the fewest parts that account for the slow ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from statistics import median
from typing import Literal, NamedTuple, get_args

from railwright.operations.diagnosing.burn_in.plan import PlannedTest, Stage
from railwright.operations.diagnosing.burn_in.wiring import Leaf, Wiring

PartKind = Literal["gpus", "nic", "nics", "server", "leaf", "busy-leaf", "uplinks", "switches", "rail", "network"]
"""From the smallest to the largest."""

CLEARLY_FASTER = 0.05
"""A share of the expected bandwidth. A passing test clears a part only if it beats the part's slow tests by this."""
_PROBES: dict[PartKind, tuple[Stage, ...]] = {
    "gpus": ("server",),
    "server": ("server", "rail"),
    "busy-leaf": ("leaf",),
    "uplinks": ("spine",),
    "switches": ("spine",),
}
"""The stages that a part's fault is sure to slow; by default `rail`. In others it may hide behind a narrower link."""
_LATER = {"busy-leaf": 1, "uplinks": 2, "switches": 2}
"""One slow NIC under each leaf slows every spine test. So these parts are blamed only for what no other explains."""


class Part(NamedTuple):
    kind: PartKind
    which: Leaf = ()
    """The number of a server, a rank or a rail, or the nodes of switches."""


class Blamed(NamedTuple):
    parts: list[Part]
    """Several, if the tests cannot tell them apart. The likeliest comes first."""
    tests: list[int]
    """The slow ones that it accounts for."""


def parts_of(test: PlannedTest, wiring: Wiring) -> Iterator[Part]:
    for server in {wiring.server(rank) for rank in test.ranks}:
        yield Part("gpus" if test.stage == "server" else "nics", (server,))
        yield Part("server", (server,))
    if test.stage == "server":
        return
    yield Part("network")
    yield from (Part("nic", (rank,)) for rank in test.ranks)
    yield from {Part("rail", (wiring.rail(rank),)) for rank in test.ranks}
    leaves = sorted({wiring.leaf_of[rank] for rank in test.ranks} - {()})
    yield from (Part("leaf", leaf) for leaf in leaves)
    if test.stage != "rail":
        yield from (Part("busy-leaf", leaf) for leaf in leaves)
    if len(leaves) == 2:
        yield from (Part("uplinks", leaf) for leaf in leaves)
        yield from (Part("switches", switches) for switches in wiring.between(*leaves))


def blame(
    tests: list[PlannedTest], wiring: Wiring, efficiency: Mapping[int, float], threshold: float
) -> tuple[list[Blamed], list[int]]:
    """The parts at fault, and the slow tests that none explains. A test that failed has an efficiency of 0."""
    left = {at for at, value in efficiency.items() if value < threshold}
    if not left:
        return [], []
    users: dict[Part, list[int]] = defaultdict(list)
    for at in efficiency:
        for part in parts_of(tests[at], wiring):
            users[part].append(at)

    def is_suspect(part: Part, used_by: list[int]) -> bool:
        for stage in _PROBES.get(part.kind, ("rail",)):
            probes = [efficiency[at] for at in used_by if tests[at].stage == stage]
            slow = [value for value in probes if value < threshold]
            if 2 * len(slow) < len(probes) or not slow or max(probes) >= max(threshold, median(slow) + CLEARLY_FASTER):
                return False
        return True

    suspects = {part: left.intersection(used_by) for part, used_by in users.items() if is_suspect(part, used_by)}
    return list(_cover(suspects, left)), sorted(left)


def _cover(suspects: dict[Part, set[int]], left: set[int]) -> Iterator[Blamed]:
    """Greedy set cover. Removes the tests that it explains from `left`."""

    def entry(part: Part) -> tuple[int, int, int, Part]:
        return _LATER.get(part.kind, 0), -len(suspects[part] & left), get_args(PartKind).index(part.kind), part

    in_test = defaultdict(list)
    for part, slow in suspects.items():
        for test in slow:
            in_test[test].append(part)
    queue = sorted(map(entry, suspects))
    while queue:
        queued = heappop(queue)
        best = queued[-1]
        if not (explained := suspects[best] & left):
            continue
        if entry(best) != queued:  # Others have taken some of its tests.
            heappush(queue, entry(best))
            continue
        alike = sorted(part for part in in_test[min(explained)] if part != best and explained <= suspects[part])
        yield Blamed([best, *alike], sorted(explained))
        left -= explained
