"""Whether the label that hosts put on RoCE leads it to the lossless priority."""

from collections.abc import Iterator

from railwright.devices.audit.context import AuditContext, commonest, kinds_of_dscp, lossless_dscps
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.rules import host_classes
from railwright.devices.audit.rules.host_classes import LOSSY
from railwright.devices.audit.verdicts import (
    Unknown,
    Verdict,
    Violation,
    dscp_line,
    grouped,
    line_of,
    ports_text,
)
from railwright.devices.model import Port
from railwright.devices.remedies import MapDscp
from railwright.devices.systems.ranges import condense


def mismatch(context: AuditContext) -> Iterator[Verdict]:
    """Where the switches agree and only hosts differ from them, the hosts are at fault."""
    accepted = {switch: _accepted(ports) for switch, ports in context.roce_ports.items()}
    accepted_by_most: set[int] = set()
    for fabric in context.fabrics:
        sets = [accepted[switch] for switch in fabric if accepted[switch]]
        majority = commonest(sets, lambda each: context.dscp in each) if sets else frozenset()
        accepted_by_most |= majority
        trusts_switches = context.dscp_source == "hosts" or (context.dscp_source is None and len(fabric) > 1)
        dscp = _pick(context, majority) if majority and trusts_switches else context.dscp
        certain = context.dscp_source is not None or dscp in majority
        for switch in fabric:
            yield from _on_switch(context, switch, dscp, certain)
    wanted = frozenset({context.dscp} if context.dscp_source == "site" else accepted_by_most)
    yield from host_classes.check(context, wanted, _pick(context, wanted) if wanted else context.site.dscp.roce)


def _pick(context: AuditContext, choices: frozenset[int]) -> int:
    return next(dscp for dscp in (context.dscp, context.site.dscp.roce, min(choices)) if dscp in choices)


def _accepted(ports: tuple[Port, ...]) -> frozenset[int]:
    """The labels that most of a switch's lossless ports keep lossless."""
    kinds = kinds_of_dscp(port for port in ports if port.qos.lossless)
    return max(kinds, key=kinds.__getitem__, default=frozenset())


def _on_switch(context: AuditContext, switch: Switch, dscp: int, certain: bool) -> Iterator[Verdict]:
    def fate(port: Port) -> str | None:
        qos = port.qos
        if qos.trust in ("cos", "none"):
            return "DSCP is not trusted" + (", only CoS, which a routed hop loses," if qos.trust == "cos" else "")
        if qos.dscp_priority is None or qos.dscp_priority.get(dscp) in context.corrected_lossless(switch, qos):
            return None
        priority = qos.dscp_priority.get(dscp)
        return f"DSCP {dscp} goes to " + ("a lossy queue" if priority is None else f"priority {priority}, not RoCE's,")

    ports = [port for port in context.roce_ports[switch] if port.qos.lossless]
    if any(port.qos.dscp_priority is None and fate(port) is None for port in ports):
        yield Unknown(switch, "the config does not show where DSCP values go")
    for found, chosen in grouped(ports, fate).items():
        if found is None:
            continue
        qos = chosen[0].qos
        lossless = context.corrected_lossless(switch, qos)
        priority = context.priority(switch) if context.priority(switch) in lossless else min(lossless)
        others = f" Only DSCP {condense(lossless_dscps(qos))} is lossless." if lossless_dscps(qos) else ""
        message = f"{found} on {ports_text(chosen)}.{others} " + (
            LOSSY if certain else f"If hosts send {dscp}, {LOSSY}"
        )
        advice = f"Send DSCP {dscp} to priority {priority}"
        advice += "." if certain else ", or give the hosts' label as site.dscp.roce in the design."
        line = line_of(chosen[0], "trust") if qos.trust in ("cos", "none") else dscp_line(chosen[0], dscp)
        remedy = MapDscp(chosen, dscp, priority)
        yield Violation(switch, line, "error" if certain else "warning", message, advice, remedy, "dscp")
