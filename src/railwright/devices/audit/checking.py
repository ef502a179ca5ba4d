"""Runs the rules, and turns what they say into findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from railwright.devices.audit.facts import host_facts, switch_facts
from railwright.devices.audit.inventory import Host, Skipped, Switch
from railwright.devices.audit.lockouts import safe_commands
from railwright.devices.audit.record import DeviceFacts, DeviceFinding
from railwright.devices.audit.rules import RULES
from railwright.devices.audit.scene import Scene
from railwright.devices.audit.verdicts import Objection, Unknown

UNREADABLE = "unreadable"


def check(scene: Scene) -> tuple[list[DeviceFinding], list[DeviceFacts]]:
    findings = []
    reasons: dict[Switch | Host, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for name, rule in RULES.items():
        for verdict in rule.check(scene):
            if isinstance(verdict, Unknown):
                reasons[verdict.device][name][verdict.reason] = None
            else:
                findings.append(_finding(scene, name, verdict))

    def unknown(device: Switch | Host) -> dict[str, str]:
        return {name: "; ".join(each) for name, each in reasons[device].items()}

    facts = [switch_facts(scene, switch, unknown(switch)) for switch in scene.switches]
    return findings, facts + [host_facts(host, unknown(host)) for host in scene.hosts]


def unreadable(skipped: Sequence[Skipped]) -> Iterator[DeviceFinding]:
    """Or a broken backup would pass the audit."""
    for file, reason, _ in (each for each in skipped if each.broken):
        message, advice = f"This config was not audited. {reason}", "Save it again from the device."
        yield DeviceFinding(
            rule=UNREADABLE,
            severity="error",
            message=message,
            fix=advice,
            advice=advice,
            device=file,
            file=file,
            line=0,
        )


def _finding(scene: Scene, rule: str, objection: Objection) -> DeviceFinding:
    device, remedy = objection.device, objection.remedy
    if isinstance(remedy, Sequence):
        commands = list(remedy)
    else:
        assert isinstance(device, Switch)
        commands = safe_commands(scene, device, remedy)
    return DeviceFinding(
        rule=rule,
        severity=objection.severity,
        message=objection.message,
        fix="\n".join(commands) or objection.advice,
        advice=objection.advice,
        commands=commands,
        device=device.name,
        file=device.file,
        line=objection.line,
        topic=objection.topic,
    )
