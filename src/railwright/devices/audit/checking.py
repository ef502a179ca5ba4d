"""Runs the rules, and turns what they say into findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from railwright.devices.audit.baseline import Known
from railwright.devices.audit.facts import host_facts, switch_facts
from railwright.devices.audit.inventory import Host, Skipped, Switch
from railwright.devices.audit.lockouts import safe_commands
from railwright.devices.audit.record import DeviceFacts, DeviceFinding
from railwright.devices.audit.rules import RULES
from railwright.devices.audit.scene import Scene
from railwright.devices.audit.verdicts import Objection, Unknown, Verdict

UNREADABLE = "unreadable"


def check(scene: Scene) -> tuple[list[DeviceFinding], list[DeviceFacts]]:
    findings = []
    reasons: dict[Switch | Host, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    known = Known(_verdicts(scene.before), scene.change.earlier) if scene.before and scene.change else None
    for rule, verdict in _verdicts(scene):
        if isinstance(verdict, Unknown):
            reasons[verdict.device][rule][verdict.reason] = None
        else:
            findings.append(_finding(scene, rule, verdict, is_new=not (known and known.covers(rule, verdict))))

    def unknown(device: Switch | Host) -> dict[str, str]:
        return {name: "; ".join(each) for name, each in reasons[device].items()}

    facts = [switch_facts(scene, switch, unknown(switch)) for switch in scene.switches]
    return findings, facts + [host_facts(host, unknown(host)) for host in scene.hosts]


def _verdicts(scene: Scene) -> Iterator[tuple[str, Verdict]]:
    return ((name, verdict) for name, rule in RULES.items() for verdict in rule.check(scene))


def unreadable(skipped: Sequence[Skipped], before: Sequence[Skipped]) -> Iterator[DeviceFinding]:
    """Or a broken backup would pass the audit."""
    # What was not read may have changed in any way, unless it is the same to the byte.
    unchanged = {(PurePath(each.file).name, each.digest) for each in before if each.digest}
    for file, reason, _, digest in (each for each in skipped if each.broken):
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
            is_new=(PurePath(file).name, digest) not in unchanged,
        )


def _finding(scene: Scene, rule: str, objection: Objection, is_new: bool) -> DeviceFinding:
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
        hosts=list(objection.hosts),
        is_new=is_new,
    )
