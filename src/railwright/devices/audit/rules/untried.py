"""Changes that no test environment saw first: here, differences from the simulated design."""

from collections.abc import Iterator

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.errors import nearest

_NAMES_SEARCHED = 200


def changes(context: AuditContext) -> Iterator[Verdict]:
    drift = context.drift
    unseen = drift.unseen[:_NAMES_SEARCHED] if drift else []
    for switch in context.switches:
        if drift is None:
            yield Unknown(switch, "no design with Ethernet switches was given to compare with")
        elif switch not in drift.of_switch:
            advice = "Add it to the design, or give its name in site.names."
            advice += f" {nearest(switch.name, unseen)}" if unseen else ""
            line, message = switch.config.line_of("hostname"), "The design has no switch of this name."
            yield Violation(switch, line, "warning" if switch in context.roce_ports else "info", message, advice)
        else:
            for topic, sentence, line, remedy in drift.of_switch[switch].differences:
                advice = "Restore the exported setting, or put this in the design and simulate it first."
                yield Violation(switch, line, "warning", sentence, advice, remedy or (), topic)
