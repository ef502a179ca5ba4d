"""Whether senders hear of congestion before it pauses a link."""

from collections.abc import Iterator
from functools import partial

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.rules import host_pauses
from railwright.devices.audit.verdicts import (
    Unknown,
    Verdict,
    Violation,
    ecn_line,
    grouped,
    ports_text,
    priorities_text,
)
from railwright.devices.model import Ecn, Port
from railwright.devices.remedies import SetEcn
from railwright.fabric.transports.roce import ECN_KMAX_S, ECN_KMIN_S, ECN_PMAX
from railwright.units import format_bytes

_DEFAULT_BPS = 400e9


def missing(context: AuditContext) -> Iterator[Violation]:
    for switch, ports in context.roce_ports.items():
        bare = (port for port in ports if _priorities(context, switch, port).isdisjoint(port.qos.ecn))
        for priorities, chosen in grouped(bare, partial(_priorities, context, switch)).items():
            lossless = chosen[0].qos.lossless or chosen[0].qos.global_pause
            result = "pauses links, which holds up other flows too" if lossless else "ends in drops"
            message = (
                f"ECN is off for {priorities_text(priorities)} on {ports_text(chosen)}. "
                f"DCQCN senders never slow down, so congestion {result}."
            )
            priority = context.priority(switch) if context.priority(switch) in priorities else min(priorities)
            advice = "Mark RoCE's queue, or waive this if the hosts do not use ECN."
            remedy = _marking(context, switch, chosen, priority)
            yield Violation(switch, ecn_line(chosen[0], priority), "warning", message, advice, remedy, "ecn")
    yield from host_pauses.dcqcn_off(context)


def _priorities(context: AuditContext, switch: Switch, port: Port) -> frozenset[int]:
    return context.roce_priorities(switch, port.qos)


def after_pfc(context: AuditContext) -> Iterator[Verdict]:
    """Headroom is not the pause threshold. That follows from the pool and alpha, which few configs show."""
    for switch, ports in context.roce_ports.items():
        late: dict[tuple[int, float], list[Port]] = {}
        unknown = ""
        for port in ports:
            qos, pause_bytes = port.qos, _pause_bytes(context, switch, port)
            for priority in context.roce_priorities(switch, qos) & qos.lossless & qos.ecn.keys():
                ecn = qos.ecn[priority]
                if ecn.unit != "bytes" or ecn.kmin is None:
                    unknown = "the ECN thresholds are not in bytes"
                elif pause_bytes is None:
                    unknown = "the config does not show the depth at which a port pauses"
                elif ecn.kmin >= pause_bytes:
                    late.setdefault((priority, ecn.kmin), []).append(port)
        if unknown:
            yield Unknown(switch, unknown)
        for (priority, kmin), (first, *others) in late.items():
            chosen, pause_bytes = (first, *others), _pause_bytes(context, switch, first)
            message = (
                f"ECN begins at {format_bytes(kmin)} for priority {priority} on {ports_text(chosen)}, and one "
                f"congested port pauses at about {format_bytes(pause_bytes or 0)}. With few senders, "
                "pauses spread before any is told to slow down."
            )
            remedy, line = _marking(context, switch, chosen, priority), ecn_line(first, priority)
            yield Violation(switch, line, "warning", message, "Mark well below the pause threshold.", remedy, "ecn")


def _pause_bytes(context: AuditContext, switch: Switch, port: Port) -> int | None:
    """Where the config shows no pool, a design's switch has one."""
    comparison = context.compared(switch)
    if port.qos.pause_bytes is not None or not comparison or port.name not in comparison.designed:
        return port.qos.pause_bytes
    pool, alpha = comparison.intended.buffer_bytes, port.qos.pause_alpha
    return round(pool * alpha / (1 + alpha)) if pool and alpha else comparison.designed[port.name].qos.pause_bytes


def _marking(context: AuditContext, switch: Switch, ports: tuple[Port, ...], priority: int) -> SetEcn:
    """The exported thresholds, or else those that a design would get by default, within half the pause threshold."""
    pause_bytes = min(_pause_bytes(context, switch, port) or float("inf") for port in ports)
    if comparison := context.compared(switch):
        for port in comparison.expected.ports:
            ecn = port.qos.ecn.get(priority)
            if ecn and ports[0].speed_bps in (None, port.speed_bps) and (ecn.kmin or 0) < pause_bytes:
                return SetEcn(ports, priority, ecn)
    kmax = min(ECN_KMAX_S * (ports[0].speed_bps or _DEFAULT_BPS) / 8, pause_bytes / 2)
    ecn = Ecn(kmin=round(kmax * ECN_KMIN_S / ECN_KMAX_S), kmax=round(kmax), pmax=ECN_PMAX)
    return SetEcn(ports, priority, ecn)
