"""From a load balancer's settings to its compiled form."""

from typing import assert_never

from railwright.engine.packet.balancers._adaptive import ShortestQueue
from railwright.engine.packet.balancers._base import Balancer
from railwright.engine.packet.balancers._destination import ByDestination
from railwright.engine.packet.balancers._flowlet import Flowlets
from railwright.engine.packet.balancers._multipath import Multipath
from railwright.engine.packet.balancers._reps import Reps
from railwright.engine.packet.balancers._spray import EntropySpray, RoundRobin
from railwright.fabric.network import Network
from railwright.fabric.routing.destinations import destination_strides


def balancer_for(network: Network, groups: slice) -> Balancer:
    settings, graph = network.balancer, network.graph
    match settings.kind:
        case "ecmp":
            return Balancer()
        case "destination":
            return ByDestination(destination_strides(graph), groups.start)
        case "flowlet":
            return Flowlets(round(settings.gap * 1e12), graph.hosts, graph.nodes - graph.hosts)
        case "spray":
            return EntropySpray(settings.entropy) if settings.entropy else RoundRobin(groups.stop)
        case "reps":
            return Reps(settings.entropy)
        case "multipath":
            return Multipath(settings.paths)
        case "adaptive":
            # A detour crosses one more link, which it must first make up for.
            return ShortestQueue(detour_bias=round(network.link_transit_s.max() * 1e12))
    assert_never(settings)
