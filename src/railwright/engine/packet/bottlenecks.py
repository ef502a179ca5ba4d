"""The bottleneck of each operation of a packet run, inferred from what the links carried."""

from dataclasses import replace

import numpy as np

from railwright.arrays import Floats, Ints, sum_by
from railwright.engine.flow.operation_log import OperationLog
from railwright.engine.flow.routed_sets import RoutedSets, route_sets
from railwright.engine.flow.router import Router
from railwright.engine.packet.pause_origins import pause_origin
from railwright.engine.trace import NO_LINK, Bottlenecks, LinkCounters
from railwright.fabric.balancers import Flowlet, Spray
from railwright.fabric.network import Fabric
from railwright.schedule import Transfers

PORT_BONUS = 1.1  # A port that was nearly as busy as a link between switches is the likelier limit.


def possible_paths(fabric: Fabric, transfers: Transfers, log: OperationLog) -> tuple[Router, RoutedSets]:
    """The links that each set may have used. Flowlets, which the flow engine hashes, may take any."""
    free = {each: replace(each, balancer=Spray()) for each in fabric.scale_out if isinstance(each.balancer, Flowlet)}
    if fabric is log.router.fabric and not free:
        return log.router, log.sets
    roles = {role: free.get(network, network) for role, network in fabric.roles.items()}
    router = Router(replace(fabric, roles=roles), log.router.seed)
    return router, route_sets(router, transfers)


def bottlenecks_of(
    log: OperationLog, paths: tuple[Router, RoutedSets], moving_s: Floats, link_bytes: Floats, links: LinkCounters
) -> Bottlenecks:
    """An operation's limit is taken to be the busiest link that it may have used."""
    router, loads = paths[0], paths[1].loads
    fabric = router.fabric
    capacity = router.fabric.link_payload_bytes_per_s
    busy_s = link_bytes / capacity * np.where(fabric.link_at_port, PORT_BONUS, 1)
    bundle = router.bundles(link_bytes > 0)
    busy = np.flatnonzero(busy_s)
    by_load = busy[np.argsort(-busy_s[busy], kind="stable")[::-1]]
    busiest_alike = np.arange(fabric.links)
    busiest_alike[bundle[by_load]] = by_load

    used = busiest_alike[loads.link]
    order = np.lexsort((-used, busy_s[used], loads.owner))
    busiest = np.full(len(log.sets.max_share) + 1, NO_LINK)
    crossing = sum_by(used, np.ceil(loads.weight), fabric.links)
    busiest[loads.owner[order]] = used[order]

    link, moved = busiest[log.owner], log.wire_bytes()
    line_rate_s, idle_s = log.line_rate_s(), log.idle_s()
    within_s = np.maximum(moving_s - (idle_s - line_rate_s) / 2, line_rate_s)  # Without the way there.
    carried = _carried_bytes(capacity, links, link, within_s)
    flows = np.divide(carried, moved, out=np.zeros(len(moved)), where=moved > 0)
    flows = np.minimum(flows, np.append(crossing, 0)[link])
    victims = pause_origin(fabric, loads, bundle, links, len(busiest))[log.owner]
    return Bottlenecks(np.maximum(moving_s, 0), line_rate_s, link, flows, idle_s, victims)


def _carried_bytes(capacity: Floats, links: LinkCounters, link: Ints, within_s: Floats) -> Floats:
    """About how much each link sent within a span. While it is idle or paused, no flow fills it."""
    active_s = np.append(links.sent_bytes / capacity + links.paused_s, 0)[link]
    share = np.divide(within_s, active_s, out=np.zeros(len(link)), where=active_s > 0)
    return np.asarray(np.append(links.sent_bytes, 0)[link] * np.minimum(share, 1))
