"""What set the pace of each operation of a packet run, judged from what its links carried."""

from dataclasses import replace

import numpy as np

from railwright.arrays import Floats, sum_by
from railwright.engine.flow.ledger import Ledger
from railwright.engine.flow.lowering import Lowered, lower
from railwright.engine.flow.router import Router
from railwright.engine.packet.blocking import pause_origin
from railwright.engine.trace import NO_LINK, Bottlenecks, LinkCounters
from railwright.fabric.balancers import Flowlet, Spray
from railwright.fabric.network import Fabric
from railwright.schedule import Transfers

PORT_BONUS = 1.1  # A port that was nearly as busy as a link between switches is the likelier limit.


def possible_paths(fabric: Fabric, transfers: Transfers, ledger: Ledger) -> tuple[Router, Lowered]:
    """The links that each set may have used. Flowlets, which the flow engine hashes, may take any."""
    free = {each: replace(each, balancer=Spray()) for each in fabric.scale_out if isinstance(each.balancer, Flowlet)}
    if fabric is ledger.router.fabric and not free:
        return ledger.router, ledger.sets
    roles = {role: free.get(network, network) for role, network in fabric.roles.items()}
    router = Router(replace(fabric, roles=roles), ledger.router.seed)
    return router, lower(router, transfers)


def bottlenecks_of(
    ledger: Ledger, paths: tuple[Router, Lowered], moving_s: Floats, link_bytes: Floats, links: LinkCounters
) -> Bottlenecks:
    """An operation's limit is taken to be the busiest link that it may have used."""
    router, loads = paths[0], paths[1].loads
    fabric, capacity = router.fabric, router.fabric.link_payload_bytes_per_s
    busy_s = link_bytes / capacity * np.where(fabric.link_at_port, PORT_BONUS, 1)
    bundle = router.bundles(link_bytes > 0)
    by_load = np.argsort(-busy_s, kind="stable")[::-1]
    busiest_alike = np.arange(fabric.links)
    busiest_alike[bundle[by_load]] = by_load

    used = busiest_alike[loads.link]
    order = np.lexsort((-used, busy_s[used], loads.owner))
    busiest, crossing = np.full(len(ledger.sets.unit) + 1, NO_LINK), sum_by(used, np.ceil(loads.weight), fabric.links)
    busiest[loads.owner[order]] = used[order]

    link, moved = busiest[ledger.owner], ledger.wire_bytes()
    flows = np.divide(np.append(capacity, 0)[link] * moving_s, moved, out=np.zeros(len(moved)), where=moved > 0)
    flows = np.minimum(flows, np.append(crossing, 0)[link])
    victims = pause_origin(fabric, loads, bundle, links, len(busiest))[ledger.owner]
    return Bottlenecks(np.maximum(moving_s, 0), ledger.line_rate_s(), link, flows, ledger.idle_s(), victims)
