"""Destination-based tables for fat trees (d-mod-k): at each tier, the next digit of the address picks the link."""

import numpy as np

from railwright.arrays import Ints
from railwright.fabric.graph import Graph


def destination_strides(graph: Graph) -> Ints:
    """Per group of routes: address // stride % size is a destination's link. 0 at hosts, which hash instead.

    All that one tier sends over a link shares its lower digits, so the stride is the product of the fan-outs below.
    """
    groups = graph.routes.groups
    tier = graph.tier.astype(np.int64)
    link = groups.values[groups.first[:-1]]
    here = tier[graph.link_src[link]]
    there = tier[graph.link_dst[link]]
    fan_out = np.ones(tier.max() + 2, np.int64)
    climbs = (here > 0) & (there > here)
    np.maximum.at(fan_out, here[climbs] + 1, groups.lengths[climbs])
    strides = np.minimum(np.cumprod(fan_out, dtype=float), 2**30)[np.minimum(here, there)]
    return np.where(here > 0, strides, 0).astype(np.int32)
