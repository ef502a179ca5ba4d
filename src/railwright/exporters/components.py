"""The connected parts of a graph."""

import numpy as np

from railwright.arrays import Ints


def components(nodes: int, ends: Ints) -> Ints:
    """Per node, the lowest node that cables with these ends join it to."""
    part = np.arange(nodes)
    while (apart := part[ends[:, 0]] != part[ends[:, 1]]).any():
        ends = ends[apart]
        np.minimum.at(part, part[ends].max(axis=1), part[ends].min(axis=1))
        while (part != part[part]).any():
            part = part[part]
    return part
