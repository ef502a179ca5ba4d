"""The tiers and the separate parts of a fabric that is known only by its links."""

import re

import numpy as np

from railwright.arrays import Flags, Ints
from railwright.fabric.routing.shortest import hops_from


def natural(name: str) -> list[tuple[int, str]]:
    """A key that orders h2 before h10, in any letter case."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else (0, part) for at, part in enumerate(parts)]


def tiers_of(is_host: Flags, ends: Ints) -> Ints:
    """Each node's distance from the hosts, or -1. A spine stays one though a few hosts hang on it."""
    nodes = len(is_host)
    both_ways = np.concatenate((ends, ends[:, ::-1]))
    hosts = np.bincount(both_ways[is_host[both_ways[:, 1]], 0], minlength=nodes) * ~is_host
    near, far = np.unique(both_ways[~is_host[both_ways].any(axis=1)], axis=0).T
    fuller = np.bincount(near[hosts[far] >= 2 * np.maximum(hosts[near], 1)], minlength=nodes)
    rest = np.bincount(near[hosts[far] > 0], minlength=nodes) - fuller
    is_spine = (fuller >= 2) & (fuller > rest)
    on_spine = (is_spine[ends] & is_host[ends[:, ::-1]]).any(axis=1)
    return hops_from(np.flatnonzero(is_host), nodes, ends[~on_spine])


def parts_of(nodes: int, ends: Ints) -> Ints:
    """For each node, the lowest that links join it to."""
    part = np.arange(nodes)
    while True:
        one, other = part[ends].T
        if np.array_equal(one, other):
            return part
        np.minimum.at(part, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(further := part[part], part):
            part = further
