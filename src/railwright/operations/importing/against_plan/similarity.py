"""Pairing the members of two sets by what they have in common."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

Features = frozenset[tuple[Hashable, int]]


def features_of(values: Iterable[Hashable]) -> Features:
    return frozenset(Counter(values).items())


def pair_up(found: dict[int, Features], free: dict[int, Features], hints: dict[int, int]) -> dict[int, int]:
    """Pairs each of `found` with the most similar of `free`. Ties go to its hint, and then to the earliest."""
    # A pool holds the free members that have identical features. Reversed, so that `popitem` gives the earliest.
    kinds: defaultdict[Features, dict[int, None]] = defaultdict(dict)
    for each, features in reversed(free.items()):
        kinds[features][each] = None
    pools = list(reversed(kinds.values()))
    having = defaultdict(list)
    for pool, features in enumerate(reversed(kinds)):
        for feature, count in features:
            having[feature].append((pool, count))

    @cache
    def ranked(features: Features) -> list[tuple[float, int]]:
        """Each pool that has at least half of these features, with the share that it lacks. The closest is first."""
        common: Counter[int] = Counter()
        for feature, count in features:
            for pool, planned in having.get(feature, ()):
                common[pool] += min(count, planned)
        total = sum(count for _, count in features)
        return sorted((1 - shared / total, pool) for pool, shared in common.items() if 2 * shared >= total)

    pairs = {}
    waiting = sorted((each for each in found if ranked(found[each])), key=lambda each: ranked(found[each])[0][0])
    for each in waiting:
        choices = ranked(found[each])
        for lacks, pool in choices:
            if lacks == choices[0][0] and hints[each] in pools[pool]:
                pairs[each] = hints[each]
                del pools[pool][hints[each]]
    for each in waiting:
        if each in pairs:
            continue
        if open_pool := next((pools[pool] for _, pool in ranked(found[each]) if pools[pool]), None):
            pairs[each] = open_pool.popitem()[0]
    return pairs
