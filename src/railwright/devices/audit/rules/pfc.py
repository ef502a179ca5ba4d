"""Which priorities pause, and what ends a pause that is stuck."""

from collections.abc import Iterator

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.rules import host_pauses
from railwright.devices.audit.verdicts import Verdict, Violation, grouped, line_of, ports_text, priorities_text
from railwright.devices.model import PRIORITIES, Port
from railwright.devices.remedies import SetLossless, SetWatchdog
from railwright.fabric.transports.roce import Pfc

_STOPS_ALL = "One congested queue then stops congestion feedback, routing and all other traffic on the link."
_DROPS = "A pause that the far end does not obey overflows the buffer, and RoCE resends all that followed each drop."


def all_priorities(context: AuditContext) -> Iterator[Violation]:
    consequence = "Congestion feedback and routing packets can then be paused too, and eight headrooms eat the buffer."
    for switch, ports in context.roce_ports.items():
        if chosen := tuple(port for port in ports if port.qos.lossless == PRIORITIES):
            message = f"PFC is on for all eight priorities on {ports_text(chosen)}. {consequence}"
            yield _pause_like_the_rest(context, switch, chosen, "lossless", message)
    yield from host_pauses.all_priorities(context, consequence)


def global_pause(context: AuditContext) -> Iterator[Violation]:
    for switch, ports in context.roce_ports.items():
        if chosen := tuple(port for port in ports if port.qos.global_pause):
            message = f"Link-level pause (802.3x) is on for {ports_text(chosen)}. {_STOPS_ALL}"
            yield _pause_like_the_rest(context, switch, chosen, "global_pause", message)
    yield from host_pauses.global_pause(context, _STOPS_ALL)


def _pause_like_the_rest(
    context: AuditContext, switch: Switch, ports: tuple[Port, ...], setting: str, message: str
) -> Violation:
    majority = context.majority_lossless[switch]
    kept = majority if majority and majority != PRIORITIES else context.roce_priorities(switch, ports[0].qos)
    kept = frozenset([context.priority(switch)]) if kept == PRIORITIES else kept
    advice = f"Pause only {priorities_text(kept)}."
    return Violation(switch, line_of(ports[0], setting), "error", message, advice, SetLossless(ports, kept), "pfc")


def mismatch(context: AuditContext) -> Iterator[Verdict]:
    for fabric in context.fabrics:
        majority = context.majority_lossless[fabric[0]]
        agreeing = sum(context.own_lossless[switch] == majority for switch in fabric)
        for switch in fabric:
            if context.own_lossless[switch] == majority:
                standard = "its other ports have"
            elif context.compared(switch) and 2 * agreeing <= len(fabric):
                standard = "the design has"
            else:
                standard = f"{agreeing} of the {len(fabric)} switches have"
            yield from _odd_ports(context, switch, majority, standard)
    yield from host_pauses.mismatch(context, _DROPS)


def _odd_ports(context: AuditContext, switch: Switch, majority: frozenset[int], standard: str) -> Iterator[Violation]:
    ports, links = context.roce_ports[switch], context.links[switch]
    without_pfc = {port.name for port in context.without_pfc(switch)}
    lossy_throughout = not any(port.qos.lossless for port in ports)

    def is_odd(port: Port) -> bool:
        far = links.get(port.name)
        faces_pfc = far is not None and bool(far.port.qos.lossless)
        needs_pfc = faces_pfc or lossy_throughout or port.name in without_pfc
        return port.qos.lossless != majority and (bool(port.qos.lossless) or needs_pfc)

    for lossless, chosen in grouped(filter(is_odd, ports), lambda port: port.qos.lossless).items():
        found = f"PFC is on for {priorities_text(lossless)}" if lossless else "PFC is off"
        wanted = f"it for {priorities_text(majority)}" if majority else "it off"
        effect = "Traffic on the extra ones is lossless only part of its way." if lossless > majority else _DROPS
        message = f"{found} on {ports_text(chosen)}, but {standard} {wanted}. {effect}"
        advice = "Pause the same priorities everywhere. If these are separate fabrics, audit each alone."
        line = line_of(chosen[0], "lossless")
        yield Violation(switch, line, "error", message, advice, SetLossless(chosen, majority), "pfc")


def watchdog_missing(context: AuditContext) -> Iterator[Violation]:
    for switch, ports in context.roce_ports.items():
        lossless = [port for port in ports if port.qos.lossless]
        if bare := tuple(port for port in lossless if port.qos.watchdog_s == 0):
            timeout_s = max(port.qos.watchdog_s or 0 for port in lossless) or float(Pfc().watchdog)
            state = "absent on" if len(bare) == len(lossless) else f"partial: of {len(lossless)} ports, it is off on"
            message = (
                f"The PFC watchdog is {state} {ports_text(bare)}. "
                "A NIC that keeps pausing, or a deadlock, stops lossless traffic across the fabric until someone acts."
            )
            advice, line = "Turn it on for every lossless port.", line_of(bare[0], "lossless")
            yield Violation(switch, line, "warning", message, advice, SetWatchdog(bare, timeout_s), "watchdog")
