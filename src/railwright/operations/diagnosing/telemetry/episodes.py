"""When something went wrong, in counters that also count a little while all is well."""

import numpy as np

from railwright.arrays import Flags, Floats

MANY_TIMES = 10
FAINT = 1e-3
"""Of the worst rate."""
_QUIET_INTERVALS = 2


def raised(counts: Floats, lengths_s: Floats) -> Flags:
    """The intervals that matter. Left out are a steady background, faint counts and stray ones."""
    rates = counts / lengths_s
    when = rates > FAINT * rates.max()
    if (above := when & (rates > MANY_TIMES * np.quantile(rates, 0.1))).any():
        when = above
    if len(at := np.flatnonzero(when)):
        episode = np.cumsum(np.diff(at, prepend=at[0]) > _QUIET_INTERVALS)
        totals = np.bincount(episode, counts[at])
        when[at] = MANY_TIMES * totals[episode] >= totals.max()
    return np.asarray(when)
