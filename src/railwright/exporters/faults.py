"""Settings of a design that are exported as they are, and will do harm. The audit's rules find them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from railwright.design.site import Site
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Inventory, Switch
from railwright.devices.audit.rules import RULES
from railwright.devices.audit.verdicts import Violation
from railwright.devices.intended import Switches
from railwright.devices.model import DeviceConfig
from railwright.devices.systems import SYSTEMS
from railwright.fabric.transports import Roce
from railwright.results.records import Finding, Severity, by_severity
from railwright.units import format_bytes

_CHANGES = {
    "pfc-all-priorities": "remove pfc.priorities",
    "global-pause": "remove pfc.scope",
    "pfc-watchdog-missing": "remove pfc.watchdog",
    "ecn-missing": "set ecn: true",
    "ecn-after-pfc": "lower ecn.kmin and ecn.kmax",
    "dscp-mismatch": "remove pfc.priorities",
    "headroom-short": "remove pfc.headroom",
}
"""By rule, what fixes a transport."""
_LESS_HEADROOM = "make fewer priorities lossless or set pfc: false, or use deeper buffers"


def design_faults(site: Site, networks: Sequence[Switches]) -> list[Finding]:
    return [
        finding
        for switches in networks
        if isinstance(roce := switches.network.transport, Roce)
        for finding in (*_audited(site, switches, roce), *_crowding(switches))
    ]


def _audited(site: Site, switches: Switches, roce: Roce) -> Iterator[Finding]:
    """A network has one transport, so the switches with the least pool and the fullest cable show its faults."""
    graph, pool_bytes = switches.network.graph, switches.queueing.pool_bytes
    least_pool = graph.hosts + int(np.argmin(pool_bytes[graph.hosts :]))
    fullest_cable = int(graph.cable_ends[np.argmax(graph.cable_bps * graph.cable_length_m), 1])
    configs = switches.configs({least_pool, max(fullest_cable, graph.hosts)})
    context = AuditContext(Inventory(list(map(_as_audited, configs))), site)
    context.dscp_source = "site"
    excused = {"ecn-missing": roce.congestion_control.kind == "rtt", "ecn-after-pfc": pool_bytes[least_pool] <= 0}
    for rule, change in _CHANGES.items():
        found = [
            _finding(switches, rule, each.severity, f"{each.device.name}: {each.message}", change)
            for each in RULES[rule].check(context)
            if isinstance(each, Violation) and not excused.get(rule)
        ]
        yield from by_severity(found)[:1]


def _as_audited(config: DeviceConfig) -> Switch:
    """Any system will do, since no remedy is written."""
    ports = tuple(replace(port, name=f"port {port.name}") for port in config.ports)
    return Switch(str(config.hostname), "", replace(config, ports=ports), next(iter(SYSTEMS.values())))


def _crowding(switches: Switches) -> Iterator[Finding]:
    """No config shows how large its switch's buffer is, so the audit cannot tell this."""
    first, queueing = switches.network.graph.hosts, switches.queueing
    if (pool_bytes := queueing.pool_bytes[first:].min()) <= 0:
        message = f"Headroom takes {format_bytes(-pool_bytes)} more than a switch has buffer."
        yield _finding(switches, "headroom-short", "error", message, _LESS_HEADROOM)
    elif cramped := np.count_nonzero(queueing.cramped[first:]):
        message = (
            f"On {cramped:,} of the switches, headroom for the smallest packets would take over half the buffer. "
            "Theirs holds full packets, so a burst of small ones may be dropped."
        )
        yield _finding(switches, "headroom-short", "warning", message, _LESS_HEADROOM)


def _finding(switches: Switches, rule: str, severity: Severity, message: str, change: str) -> Finding:
    fix = f"Under networks.{switches.network.name}.transport, {change}."
    return Finding(rule=rule, severity=severity, message=message, fix=fix)
