"""Changes that no test environment saw first: here, differences from the simulated design."""

from collections.abc import Iterator

from railwright.devices.audit.drift import Comparison, Difference
from railwright.devices.audit.scene import Scene
from railwright.devices.audit.verdicts import Objection, Unknown, Verdict, ports_text
from railwright.devices.remedies import MapDscp, Remedy, SetEcn, SetHeadroom, SetLossless, SetMtu, SetWatchdog
from railwright.errors import nearest

_NAMES_SEARCHED = 200


def changes(scene: Scene) -> Iterator[Verdict]:
    drift = scene.drift
    unseen = drift.unseen[:_NAMES_SEARCHED] if drift else []
    for switch in scene.switches:
        if drift is None:
            yield Unknown(switch, "no design with Ethernet switches was given to compare with")
        elif switch not in drift.of_switch:
            advice = "Add it to the design, or give its name in site.names."
            advice += f" {nearest(switch.name, unseen)}" if unseen else ""
            line, message = switch.config.line_of("hostname"), "The design has no switch of this name."
            yield Objection(switch, line, "warning" if switch in scene.roce_ports else "info", message, advice)
        else:
            for difference in drift.of_switch[switch].differences:
                topic, what, found, intended, line, ports = difference
                where = f"On {ports_text(ports)}, {what}" if ports else what[0].upper() + what[1:]
                message = f"{where} is {found}, but the design has {intended}."
                advice = "Restore the exported setting, or put this in the design and simulate it first."
                remedy = _restoring(difference, drift.of_switch[switch])
                yield Objection(switch, line, "warning", message, advice, remedy or (), topic)


def _restoring(difference: Difference, comparison: Comparison) -> Remedy | None:
    ports, config = difference.ports, comparison.intended
    designed = [comparison.designed[port.name] for port in ports if port.name in comparison.designed]
    if not designed:
        return None
    qos, priority = designed[0].qos, config.roce_priority or 0
    match difference.topic:
        case "pfc" if not qos.global_pause and "alpha" not in difference.what:
            return SetLossless(ports, qos.lossless)
        case "watchdog" if qos.watchdog_s:
            return SetWatchdog(ports, qos.watchdog_s)
        case "headroom" if qos.headroom_bytes:
            longest = max(designed, key=lambda port: port.qos.headroom_bytes or 0)
            return SetHeadroom(ports, longest.qos.headroom_bytes or 0, longest.cable_m or 0)
        case "ecn" if priority in qos.ecn:
            return SetEcn(ports, priority, qos.ecn[priority])
        case "dscp" if difference.what.endswith(f"DSCP {config.cnp_dscp}"):
            return MapDscp(ports, config.cnp_dscp or 0, config.cnp_priority or 0)
        case "dscp":
            return MapDscp(ports, config.roce_dscp or 0, priority)
        case "mtu" if designed[0].mtu:
            return SetMtu(ports, designed[0].mtu)
    return None
