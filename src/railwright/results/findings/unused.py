"""Settings that a design gives, but that have nothing to act on in the fabric that it builds."""

from collections.abc import Iterator

import numpy as np

from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.fabric.topologies.custom import Custom
from railwright.fabric.topologies.fat_tree import FatTreeSettings
from railwright.results.capacity import oversubscription
from railwright.results.records import Finding


def unused_settings(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    for key, reason in _unused(network, settings):
        message = f"networks.{network.name}.{key} has no effect: {reason}."
        yield Finding(rule="unused-setting", severity="info", message=message, fix="Remove it.")


def _unused(network: Network, settings: NetworkSettings) -> Iterator[tuple[str, str]]:
    graph, topology, tiers = network.final.graph, settings.topology, int(network.final.graph.tier.max())
    if not tiers and "switch" in settings.model_fields_set:
        yield "switch", "this topology has no switches, and only the buffer's size is used, by the packet engine"
    if isinstance(topology, Custom) and (speed := settings.link.speed) and not np.any(graph.cable_bps == speed):
        yield "link.speed", "the link table gives the speeds, and this is only the one for which queue sizes are given"
    if isinstance(topology, FatTreeSettings):
        if topology.oversubscription > 1 >= oversubscription(graph)[0]:
            yield "topology.oversubscription", "this cluster is too small to fill its leaves beyond their uplinks"
        if topology.pod_oversubscription > 1 and tiers < 3:
            yield "topology.pod_oversubscription", "the cluster fits in one pod"
        if topology.group_pods and tiers < 4:
            yield "topology.group_pods", "the fabric has fewer than four tiers"
        if topology.room_for and topology.room_for <= network.equipment.parts.servers.gpus:
            yield "topology.room_for", "the cluster already has that many GPUs"
