"""Settings of a design that are exported as they are, and will do harm. The rules have the names of the audit's."""

from collections.abc import Iterator

import numpy as np

from railwright.analysis.plan import Blueprint
from railwright.analysis.records import Finding, Severity
from railwright.devices.intended import routed_networks
from railwright.devices.model import PRIORITIES
from railwright.devices.queueing import Queueing
from railwright.fabric.headroom import headroom_bytes
from railwright.fabric.network import Network
from railwright.fabric.transports import Roce
from railwright.units import format_bytes

_Fault = tuple[str, Severity, str, str]
"""The rule, its severity, the rest of a sentence about the network, and the change to its transport."""


def design_faults(blueprint: Blueprint) -> list[Finding]:
    return [
        Finding(
            rule=rule,
            severity=severity,
            message=f"The {network.name} network {what}",
            fix=f"Under networks.{network.name}.transport, {change}.",
        )
        for network in routed_networks(blueprint.fabric)
        if isinstance(network.transport, Roce)
        for rule, severity, what, change in _faults(network, Queueing(network, blueprint.design.site.dscp))
    ]


def _faults(network: Network, queueing: Queueing) -> Iterator[_Fault]:
    roce, graph = queueing.transport, network.graph
    assert isinstance(roce, Roce)
    if not roce.ecn and roce.congestion_control.kind != "rtt":
        yield "ecn-missing", "warning", "marks no packets, so senders never slow down.", "set ecn: true"
    if not (pfc := roce.pfc):
        return
    if pfc.scope == "port":
        yield "global-pause", "error", "pauses whole links, which stops BGP and feedback too.", "remove pfc.scope"
    elif set(pfc.priorities or ()) == PRIORITIES:
        yield "pfc-all-priorities", "error", "can pause all 8 priorities, even feedback.", "remove pfc.priorities"
    elif roce.priority not in (pfc.priorities or ()):
        yield "dscp-mismatch", "error", f"has RoCE on priority {roce.priority}, without PFC.", "remove pfc.priorities"
    if not pfc.watchdog:
        yield "pfc-watchdog-missing", "warning", "never breaks a pause that is stuck.", "remove pfc.watchdog"

    links = np.flatnonzero(graph.link_src >= graph.hosts).tolist()
    ports = list(zip((queueing.of_link[link] for link in links), headroom_bytes(network)[links].tolist(), strict=True))
    short, needed = max((needed - (qos.headroom_bytes or 0), needed) for qos, needed in ports)
    if short > 0:
        what = f"has {format_bytes(needed - short)} of headroom where a cable needs {format_bytes(needed)}."
        yield "headroom-short", "error", what, "remove pfc.headroom"
    if (pool := queueing.pool_bytes[graph.hosts :].min()) <= 0:
        what = f"needs {format_bytes(-pool)} more headroom than a switch has buffer."
        yield "headroom-short", "error", what, "make fewer priorities lossless or set pfc: false, or use deeper buffers"
    elif roce.ecn:
        late, pause = max(
            ((qos.ecn[roce.priority].kmin or 0) - (qos.pause_bytes or 0), qos.pause_bytes) for qos, _ in ports
        )
        if late >= 0 and pause:
            what = f"begins to mark at {format_bytes(pause + late)}, but pauses at {format_bytes(pause)}."
            yield "ecn-after-pfc", "warning", what, "lower ecn.kmin and ecn.kmax"
