"""Many senders converging on one port."""

import numpy as np

from railwright.arrays import sum_by
from railwright.engine.trace import NO_LINK, Trace
from railwright.fabric.network import Fabric
from railwright.results.records import Incast
from railwright.schedule import COMPUTE, Pattern, Schedule

HEAVY = 8
"""What the senders could send, in multiples of one sender's line rate."""


def heaviest_incast(fabric: Fabric, schedule: Schedule, trace: Trace) -> Incast | None:
    """Looks early in the life of the flow that shared its receiver's port with the most others."""
    bottlenecks, transfers = trace.bottlenecks, schedule.transfers
    # Odd links run down from a switch, and the scale-up network's come first.
    first_link = fabric.scale_up.graph.links if fabric.scale_up else NO_LINK + 1
    last_hop = (bottlenecks.link >= first_link) & (bottlenecks.link % 2 == 1) & fabric.link_at_port[bottlenecks.link]
    crowd = np.where(last_hop, bottlenecks.flows, 0)
    if not len(crowd) or crowd[worst := int(np.argmax(crowd))] < HEAVY - 0.5:
        return None

    moment_s, sets = trace.delivered_s[worst] - 0.9 * bottlenecks.moving_s[worst], schedule.operations.transfer_set
    moving = (trace.start_s <= moment_s) & (moment_s <= trace.delivered_s) & (sets != COMPUTE)
    active = (np.bincount(sets[moving], minlength=len(transfers)) > 0) & (transfers.pattern == Pattern.TOGETHER)
    rows = np.repeat(active, transfers.rows)
    src, dst = transfers.src[rows], transfers.dst[rows]
    network, link = fabric.locate(int(bottlenecks.link[worst]))
    receivers = np.flatnonzero(network.host_of_rank == network.graph.link_dst[link])
    arriving = np.isin(dst, receivers)
    # A sender with many flows, as in an all-to-all, gives each only a part of its rate.
    offered = sum_by(src[arriving], 1 / np.bincount(src)[src[arriving]])
    if offered.sum() < HEAVY:
        return None
    return Incast(network.graph.link_name(link), network.name, int(np.count_nonzero(offered)))
