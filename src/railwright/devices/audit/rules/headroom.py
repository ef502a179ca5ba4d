"""Whether a lossless port can hold what arrives between sending a pause and its taking effect."""

import math
from collections.abc import Iterator

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, grouped, line_of, ports_text
from railwright.devices.model import Port
from railwright.devices.pause_delay import least_headroom_bytes, worst_headroom_bytes
from railwright.devices.queueing import DEFAULT_MTU
from railwright.devices.remedies import SetHeadroom
from railwright.units import format_bytes, format_metres, format_speed


def short(context: AuditContext) -> Iterator[Verdict]:
    for switch, all_ports in context.roce_ports.items():
        # A priority that another rule would make lossy needs none.
        majority = context.majority_lossless[switch]
        lossless = [port for port in all_ports if port.qos.lossless and not port.qos.lossless > majority]
        if bare := tuple(port for port in lossless if port.qos.lacks_buffers):
            yield _without_profile(switch, bare)
            lossless = [port for port in lossless if not port.qos.lacks_buffers]
        shown = [port for port in lossless if port.qos.headroom_bytes is not None and port.speed_bps]
        if len(shown) < len(lossless):
            yield Unknown(switch, "the config does not show the headroom in bytes, or the ports' speed")
        elif any(port.cable_m is None for port in shown):
            yield Unknown(switch, "the config gives no cable lengths, so only the shortest were checked")
        for (given, speed_bps, mtu), ports in grouped(filter(_is_short, shown), _kind).items():
            cable_m = max(port.cable_m or 0 for port in ports)
            least, worst = least_headroom_bytes(speed_bps, cable_m, mtu), worst_headroom_bytes(speed_bps, cable_m, mtu)
            link = format_speed(speed_bps) + (f" over {format_metres(cable_m)}" if cable_m else "")
            if given < least:
                effect = f"The cable and one packet alone hold {format_bytes(least)}, so a pause loses packets."
            else:
                effect = (
                    f"A far end that answers as late as IEEE 802.3 allows needs {format_bytes(worst)}, or drops follow."
                )
            message = f"Headroom is {format_bytes(given)} on {ports_text(ports)}, at {link}. {effect}"
            remedy = SetHeadroom(ports, math.ceil(worst / 1024) * 1024, cable_m)
            advice, line = (
                f"Set aside at least {format_bytes(remedy.headroom_bytes)}.",
                line_of(ports[0], "headroom_bytes"),
            )
            yield Violation(switch, line, "error" if given < least else "warning", message, advice, remedy, "headroom")


def _without_profile(switch: Switch, ports: tuple[Port, ...]) -> Violation:
    message = (
        f"No buffer profile gives headroom to {ports_text(ports)}, as one does to the other lossless ports. "
        "What arrives during a pause is dropped."
    )
    line = ports[0].qos.lines.get("lacks_buffers") or line_of(ports[0], "headroom_bytes")
    advice = "Give each a lossless profile for its speed and cable."
    cable_m = max(port.cable_m or 0 for port in ports)
    if not all(port.speed_bps for port in ports):
        return Violation(switch, line, "error", message, advice, topic="headroom")
    worst = max(worst_headroom_bytes(speed_bps, cable_m, mtu) for _, speed_bps, mtu in map(_kind, ports))
    remedy = SetHeadroom(ports, math.ceil(worst / 1024) * 1024, cable_m)
    return Violation(switch, line, "error", message, advice, remedy, "headroom")


def _kind(port: Port) -> tuple[int, float, int]:
    return port.qos.headroom_bytes or 0, port.speed_bps or 0, port.mtu or DEFAULT_MTU


def _is_short(port: Port) -> bool:
    given, speed_bps, mtu = _kind(port)
    return given < worst_headroom_bytes(speed_bps, port.cable_m or 0, mtu)
