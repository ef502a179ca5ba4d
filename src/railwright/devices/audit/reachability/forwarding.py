"""Every switch's forwarding entry for a group of hosts."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Bytes
from railwright.devices.audit.reachability._bgp import State
from railwright.devices.audit.reachability._paths import Action
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.routes import Static, Table
from railwright.devices.audit.reachability.topology import Attachment, is_gateway

_USED, _EQUAL = int(State.USED), int(State.OVER_MAX_PATHS)


class Target(NamedTuple):
    """Hosts to which all switches forward alike."""

    hosts: int
    peers: int
    attachments: list[Attachment]
    """Where their packets leave the fabric. Empty for the rest of the network."""
    nodes: tuple[int, ...]


class Forwarding(NamedTuple):
    """Every switch's entry for an address."""

    action: Bytes
    used: Bytes
    """With all the equal paths among which a switch picks only some, since which it picks is chance."""
    spare: Bytes
    """Those of them that are over its limit."""
    own: dict[int, Static | Attachment | None]
    """By node, its entry where that is not one that BGP has learned. None for an aggregate."""


def forwarding_to(graph: Graph, target: Target, tables: list[Table]) -> Forwarding:
    """The longest prefix wins, and for one prefix a connected route, a static one, BGP's, a floating one."""
    action, (used, spare) = np.zeros(graph.topology.nodes, np.uint8), np.zeros((2, len(graph.head)), np.uint8)
    own: dict[int, Static | Attachment | None] = {}
    forwarding = Forwarding(action, used, spare, own)
    for table in tables:
        destination, taken = table.destination, action != Action.UNROUTED
        for each in destination.connected:
            if not taken[each.node]:
                action[each.node] = Action.DELIVER if each.node in target.nodes else Action.DISCARD
                own[each.node] = each
        _add_statics(target, [each for each in destination.statics if not each.route.is_floating], forwarding)
        learned = (table.routed != 0) & (action == Action.UNROUTED)
        for node, origin in table.origins.items():
            learned[node] = False
            if origin.source == "aggregate" and action[node] == Action.UNROUTED:
                action[node], own[node] = Action.DISCARD, None
        chosen = table.state <= _EQUAL
        if taken.any() or own.keys() - table.origins.keys():
            chosen &= learned[graph.tail]
        used |= chosen
        spare |= chosen & (table.state != _USED)
        action[learned] = Action.FORWARD
        _add_statics(target, [each for each in destination.statics if each.route.is_floating], forwarding)
    if not target.attachments:
        action[graph.topology.hub] = Action.DELIVER
    action[graph.not_forwarding] = Action.DISCARD
    return forwarding


def _add_statics(target: Target, statics: list[Static], forwarding: Forwarding) -> None:
    action, used, _, own = forwarding
    taken = action != Action.UNROUTED
    for each in statics:
        if taken[each.node] or action[each.node] == Action.DISCARD:
            continue
        own[each.node] = each
        if each.edge is not None:
            action[each.node], used[each.edge] = Action.FORWARD, True
        else:
            # Only the rest of the network lies beyond a gateway, and none of it beyond the management port.
            is_delivered = not target.attachments and each.attachment is not None and is_gateway(each.attachment)
            action[each.node] = Action.DELIVER if is_delivered else Action.DISCARD
