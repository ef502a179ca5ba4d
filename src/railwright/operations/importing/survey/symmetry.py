"""Finds missing uplinks by comparing each switch with the others of its pod."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from railwright.fabric.topologies.structure import natural
from railwright.operations.importing.result import FabricFinding, finding, most_common
from railwright.operations.importing.survey.structure import Survey
from railwright.wording import counted, inflected, listed

_NAMED_PEERS = 4


def missing_uplinks(survey: Survey) -> Iterator[FabricFinding]:
    tier = survey.tier.tolist()
    for level in range(1, max(tier)):
        switches = np.flatnonzero(survey.tier == level).tolist()
        uplinks = {each: Counter(n for n in survey.neighbours[each] if tier[n] > level) for each in switches}
        short: list[tuple[int, str]] = []
        expected = 0
        for pod in pods_of(uplinks):
            pattern, total = _typical_uplinks([uplinks[each] for each in pod])
            below = {each: len(survey.neighbours[each]) - uplinks[each].total() for each in pod}
            few = most_common(below.values()) / 3
            for each in pod:
                has = uplinks[each].total()
                # Such as a leaf for the fabric's managers, which has few uplinks because it has few hosts.
                built_small = 2 * has < total and below[each] <= max(has, few)
                if has < total and not built_small:
                    short.append((total - has, _shortfall(survey, each, uplinks[each], pattern, total)))
                expected += has if built_small else max(has, total)
        if short:
            role = survey.role(switches[0])
            missing = sum(count for count, _ in short)
            yield finding(
                "missing-uplinks",
                "warning",
                f"By symmetry, {missing:,} of {expected:,} {role} uplinks {inflected(missing, 'is', 'are')} missing, "
                f"at {counted(len(short), 'switch', 'switches')}",
                [text for _, text in sorted(short, key=lambda each: (-each[0], natural(each[1])))],
                "Check those cables and their ports. A job that spans such a switch waits for its thinner uplinks.",
            )


def pods_of(uplinks: dict[int, Counter[int]]) -> list[list[int]]:
    """Switches that lead up to mostly the same switches. One stray cable does not join two pods."""
    alike = defaultdict(list)
    for switch, above in uplinks.items():
        if above:
            alike[frozenset(above)].append(switch)
    pods: list[list[int]] = []
    pod_of: dict[int, int] = {}
    for kind in sorted(alike, key=lambda kind: (-len(alike[kind]), -len(kind))):
        votes = Counter(pod_of[upper] for upper in kind if upper in pod_of)
        pod, shared = votes.most_common(1)[0] if votes else (0, 0)
        if 2 * shared < len(kind):
            pod = len(pods)
            pods.append([])
        pods[pod] += alike[kind]
        for upper in kind:
            pod_of.setdefault(upper, pod)
    return pods


def _typical_uplinks(pod: list[Counter[int]]) -> tuple[Counter[int], int]:
    """The typical uplinks to each switch above, and in all. They disagree where uplinks do not divide evenly."""
    counts = defaultdict(list)
    for uplinks in pod:
        for upper, count in uplinks.items():
            counts[upper].append(count)
    pattern = Counter({upper: most_common(each) for upper, each in counts.items() if 2 * len(each) >= len(pod)})
    totals = [uplinks.total() for uplinks in pod]
    return pattern, max(most_common(totals), pattern.total() if pattern in pod else 0)


def _shortfall(survey: Survey, switch: int, has: Counter[int], pattern: Counter[int], total: int) -> str:
    lacks = sorted((survey.names[upper], count) for upper, count in (pattern - has).items())
    where = listed((f"{count} to {name}" for name, count in lacks), most=_NAMED_PEERS)
    text = f"{survey.names[switch]} has {has.total()} of {total}"
    return f"{text}, lacking {where}" if lacks and pattern.total() == total else text
