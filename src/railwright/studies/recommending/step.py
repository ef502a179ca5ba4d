"""What both searches take for a real gain."""

from collections.abc import Sequence

from railwright.studies.trials.spread import gain

LEAST_STEP = 0.005
"""A smaller share of the time, or of the price, is below what the models tell apart."""


def is_step(before_s: Sequence[float], after_s: Sequence[float]) -> bool:
    """Whether the times, seed by seed, fall by more than both the least step and chance."""
    saved, margin = gain(before_s, after_s)
    return saved > max(margin, LEAST_STEP)
